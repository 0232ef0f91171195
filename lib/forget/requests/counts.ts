// The console uses this too, so nothing here may import Node's modules.
import type { Counts, Result } from "./request.ts";

export type RemovedItems = Pick<Counts, "revisions" | "selections" | "streams" | "unreadable">;

export function itemsIn({ revisions, selections, streams, unreadable = 0 }: RemovedItems): number {
  return revisions + selections + streams + unreadable;
}

/** How many revisions of unknown people a request's last pass left. Any of them may be about someone whom it named. */
export function unattributedLeftBy({ results }: { readonly results: readonly { readonly counts: Counts }[] }): number {
  return results.at(-1)?.counts.unattributed ?? 0;
}

/** Whether destinations have anything to drop. An unreadable object may have been an artifact. */
export function removesArtifacts({ revisions, unreadable = 0 }: RemovedItems): boolean {
  return revisions + unreadable > 0;
}

/** Whether a pass gave destinations anything to do: keys to drop, or people to erase. */
export function callsDestinations({ counts, announced = 0 }: Pick<Result, "counts" | "announced">): boolean {
  return removesArtifacts(counts) || announced > 0;
}
