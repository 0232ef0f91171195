import { Badge, Group, Text } from "@mantine/core";
import type { ReactNode } from "react";
import { Link } from "react-router";
import type { OutputOf } from "../../lib/app/api/registry.ts";
import { type NeedKind, needInWords } from "../../lib/features/attention/vocabulary.ts";
import { words } from "../parts/format.ts";
import { When } from "../parts/values.tsx";
import { requestPath } from "../requests/status.tsx";
import { useMayIn } from "../session/session.ts";

export type Need = OutputOf<"attention">["stores"][number]["needs"][number];

/** `time` introduces the need's moment, if it has one. */
const LOOKS: Record<NeedKind, { color: string; time?: string }> = {
  denied: { color: "red" },
  lost: { color: "red" },
  overdue: { color: "red", time: "Was due" },
  blocked: { color: "red", time: "Asked for" },
  damaged: { color: "red" },
  tasks: { color: "yellow", time: "Since" },
  waiting: { color: "yellow", time: "Since" },
  closing: { color: "yellow", time: "Its 30 days end" },
  held: { color: "blue", time: "Since" },
  "known-losses": { color: "yellow" },
  closed: { color: "gray", time: "Its 30 days ended" },
};

/** Each need links to where it is met. Status is open to every role, and has the closure's banner too. */
export function NeedBadges({ store, needs }: { store: string; needs: readonly Need[] }): ReactNode {
  const may = useMayIn(store);
  const pathOf = ({ kind, request }: Need): string => {
    if (request && may("getRequest")) return requestPath({ store, id: request });
    const isClosure = kind === "closing" || kind === "closed";
    return `/stores/${store}/${isClosure && may("retentionSettings") ? "retention" : "status"}`;
  };
  return (
    <Group gap={6}>
      {needs.map((need) => (
        <Badge
          key={need.kind}
          component={Link}
          to={pathOf(need)}
          color={LOOKS[need.kind].color}
          style={{ cursor: "pointer" }}
        >
          {needInWords(need)}
        </Badge>
      ))}
    </Group>
  );
}

export function NeedDetail({ need: { kind, at, code } }: { need: Need }): ReactNode {
  if (at === undefined) return kind === "denied" && code && words(code);
  return (
    <Text span>
      {LOOKS[kind].time} <When at={at} />
    </Text>
  );
}
