// The console uses this too, so nothing here may import Node's modules.
import type { Counts } from "./request.ts";

export type RemovedItems = Pick<Counts, "revisions" | "selections" | "streams" | "unreadable">;

export function itemsIn({ revisions, selections, streams, unreadable = 0 }: RemovedItems): number {
  return revisions + selections + streams + unreadable;
}

/** Whether destinations have anything to drop. An unreadable object may have been an artifact. */
export function removesArtifacts({ revisions, unreadable = 0 }: RemovedItems): boolean {
  return revisions + unreadable > 0;
}
