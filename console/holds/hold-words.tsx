import { Text } from "@mantine/core";
import type { ReactNode } from "react";
import type { Hold } from "../../lib/client/methods/holds.ts";
import { Name } from "../parts/values.tsx";
import { labelOf } from "../preview/groups.ts";

export const SCOPES: Record<Hold["scope"], string> = {
  subject: "A person",
  id: "An artifact",
  store: "The whole store",
};

export function targetOf({ target }: Hold): ReactNode {
  return target && <Name>{labelOf({ kind: "revision", name: target })}</Name>;
}

/** What a hold is on, in a list of those that keep one person's data. */
export function scopeForPerson({ scope, onThisPerson }: Hold): string {
  if (scope !== "subject") return SCOPES[scope];
  return onThisPerson ? "This person" : "Someone who shares data with them";
}

export function referenceOf({ reference, referenceKept }: Hold): ReactNode {
  if (reference === undefined) return undefined;
  return (
    <div>
      <Name>{reference}</Name>
      <Text size="xs" c="dimmed">
        {referenceKept ? "Kept for good" : "Deleted on release"}
      </Text>
    </div>
  );
}
