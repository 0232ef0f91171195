import { Badge, Group } from "@mantine/core";
import type { ReactNode } from "react";
import type { OutputOf } from "../../lib/app/api/registry.ts";
import { words } from "../parts/format.ts";

export type DocumentRecord = OutputOf<"getDocument">;

const COLORS: Partial<Record<DocumentRecord["state"], string>> = { open: "blue", completed: "green" };

export function Standing({
  state,
  redaction,
  exempt,
}: Pick<DocumentRecord, "state" | "redaction" | "exempt">): ReactNode {
  return (
    <Group gap={6} wrap="nowrap">
      <Badge color={COLORS[state] ?? "gray"}>{words(state)}</Badge>
      {redaction && <Badge color="yellow">Redacted</Badge>}
      {exempt && <Badge color="gray">Never expires</Badge>}
    </Group>
  );
}
