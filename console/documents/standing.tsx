import { Badge, Group } from "@mantine/core";
import type { ReactNode } from "react";
import type { OutputOf } from "../../lib/app/api/registry.ts";
import { words } from "../parts/format.ts";

export type DocumentRecord = OutputOf<"getDocument">;

export type DocumentTrail = OutputOf<"getTrail">;

const COLORS: Partial<Record<DocumentRecord["state"], string>> = { open: "blue", completed: "green" };

export function Standing({
  state,
  redaction,
  exempt,
  pending,
}: Pick<DocumentTrail, "state" | "redaction" | "exempt" | "pending">): ReactNode {
  return (
    <Group gap={6}>
      <Badge color={COLORS[state] ?? "gray"}>{words(state)}</Badge>
      {redaction && <Badge color="yellow">Redacted</Badge>}
      {pending?.[0] && <Badge color="yellow">Redaction pending</Badge>}
      {exempt && <Badge color="gray">Never expires</Badge>}
    </Group>
  );
}
