import type { Handle } from "../journal/handles.ts";
import type { SaveEntry } from "./save-order.ts";
import { positionOf, SAVE_TIME_STEP } from "./save-order.ts";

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

/** The latest position that a delete of the whole id has seen. */
export const deletedThrough = (deletions: readonly MarkedDeletion[]): number =>
  deletions.reduce((latest, { through = -Infinity }) => Math.max(latest, through), -Infinity);

/** Where a conditional save stands that follows a delete: after all that is deleted, and before any later plain save. */
export const timeAfterDelete = (through: number): number => through + SAVE_TIME_STEP / 2;

/**
 * A save that repeats a revision can land after the delete that names it, and would then hide what was saved since. If a
 * conditional save has followed that delete without seeing it, this puts it back before the delete.
 */
export function withLateRepeatsPutBack<Saved extends SaveEntry>(
  saves: readonly Saved[],
  deletions: readonly MarkedDeletion[],
): readonly Saved[] {
  if (deletions.length === 0) return saves;
  const conditionalTimes = new Set(saves.map(({ position }) => position?.savedAt));
  const followed = deletions.filter(
    ({ through }) => through !== undefined && conditionalTimes.has(timeAfterDelete(through)),
  );
  if (followed.length === 0) return saves;
  const savedAt = deletedThrough(followed);
  const earlier = deletions.filter(({ through = Infinity }) => through <= savedAt);
  return saves.map((save) => {
    if (positionOf(save).savedAt <= savedAt || !isDeletedBy(earlier, save)) return save;
    return { ...save, position: { savedAt, digest: save.digest, depth: 0, writer: "" } };
  });
}
