import type { JournalEntry } from "../../storage/journal/entry.ts";

/**
 * A place among a store's removals. A Forget raises the generation, and a deletion pass raises `lastPurge`. Neither ever
 * falls. Journal entries, results and destinations all have one.
 */
export type RemovalMark = Pick<JournalEntry, "generation" | "lastPurge">;

export function isBefore(mark: RemovalMark, other: RemovalMark): boolean {
  return mark.generation < other.generation || (mark.lastPurge ?? 0) < (other.lastPurge ?? 0);
}

export const markAt = ({ generation, lastPurge }: RemovalMark): RemovalMark => ({ generation, lastPurge });
