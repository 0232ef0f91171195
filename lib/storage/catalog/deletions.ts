import type { Handle } from "../journal/handles.ts";
import type { SaveEntry } from "./save-order.ts";
import { positionOf } from "./save-order.ts";

/** What one delete says of one id, or of one selection. */
export interface Deletion {
  readonly name: Handle;
  readonly revisions: readonly Handle[];
  /**
   * Given if the whole id was deleted: the time of its latest position. A save that raced with the delete and stands no
   * later than this came before it, and so is deleted too.
   */
  readonly through?: number | undefined;
}

/** A deletion as it was read from the marker with this key. */
export interface MarkedDeletion extends Omit<Deletion, "revisions"> {
  readonly key: string;
  readonly revisions: ReadonlySet<Handle>;
}

/** `save` must be the latest of its revision. */
export function isDeletedBy(deletions: readonly MarkedDeletion[], save: SaveEntry): boolean {
  return deletions.some(
    ({ revisions, through = -Infinity }) => revisions.has(save.handle) || positionOf(save).savedAt <= through,
  );
}
