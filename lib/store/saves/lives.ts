import pMap from "p-map";
import { groupBy, partitionPoint } from "../../kernel/common/collections.ts";
import { type ForgetgateError, refused } from "../../kernel/errors/errors.ts";
import type { MarkedDeletion } from "../../storage/catalog/deletions.ts";
import { deletedThrough } from "../../storage/catalog/deletions.ts";
import { unlessDamaged } from "../../storage/catalog/entry.ts";
import { inSaveOrder, positionOf } from "../../storage/catalog/save-order.ts";
import type { ImageReader } from "../../storage/image/image-reader.ts";
import { TAIL_CONCURRENCY } from "../../storage/image/tail.ts";
import { awaitingRemoval, Causes } from "../../storage/journal/deletes.ts";
import type { Handle } from "../../storage/journal/handles.ts";
import { tombstonesOf } from "../../storage/journal/tombstones.ts";
import { forgotten } from "../access/references.ts";
import type { MeasuredItem, Prepared } from "./prepare.ts";
import { referenceOf } from "./prepare.ts";

/** Which of an item's earlier lives may be followed by a new one. */
export type Revival = "never" | "deleted" | "forgotten";

/** What the store has removed, or is about to. */
export interface Removed {
  has(save: Prepared): boolean;
  /** For one that it has: false if it was only deleted, or has expired. */
  wasForgotten(save: Prepared): boolean;
}

/** The racing saves that a delete took without naming them. Any replacement makes that final, so none may be reused. */
async function overtakenSaves(
  { handles, tail }: ImageReader,
  items: readonly MeasuredItem[],
  deletions: readonly MarkedDeletion[],
): Promise<Handle[]> {
  const byName = groupBy(deletions, ({ name }) => name);
  const ofId = async (id: string): Promise<Handle[]> => {
    const name = handles("id", id);
    const own = byName.get(name);
    if (!own) return [];
    const through = deletedThrough(own);
    const saves = inSaveOrder((await unlessDamaged(tail.savesOf(id, name))) ?? []);
    return saves.filter((save) => positionOf(save).savedAt <= through).map(({ handle }) => handle);
  };
  return (await pMap(new Set(items.map(({ id }) => id)), ofId, { concurrency: TAIL_CONCURRENCY })).flat();
}

export async function removedAmong(image: ImageReader, items: readonly MeasuredItem[]): Promise<Removed> {
  const { ctx, head, handles } = image;
  const [isTombstoned, deletedEarlier, deletions] = await Promise.all([
    tombstonesOf(ctx, head),
    awaitingRemoval(ctx, head),
    image.tail.readableDeletions(items.map(({ id }) => handles("id", id))),
  ]);
  const marked = new Set(deletions.flatMap(({ revisions }) => [...revisions]));
  if (deletions.length > 0) for (const handle of await overtakenSaves(image, items, deletions)) marked.add(handle);
  const isEmpty = head.tombstones.length + deletedEarlier.size + marked.size === 0;
  const causes = new Causes(handles, isTombstoned);
  return {
    has({ digest }) {
      if (isEmpty) return false;
      const handle = handles("object", digest);
      return isTombstoned(handle) || deletedEarlier.has(handle) || marked.has(handle);
    },
    wasForgotten({ digest, revision }) {
      const handle = handles("object", digest);
      return isTombstoned(handle) && !causes.wasOnlyDeleted(handle, handles("id", revision.id));
    },
  };
}

function forgottenContent(save: Prepared): ForgetgateError {
  return refused("forgotten", `Revision ${save.digest} of "${save.revision.id}" was forgotten, and cannot come back.`, {
    next: "To save the same content as a new revision, give the option evenIfForgotten (--even-if-forgotten).",
  });
}

/** The first life of an item that has not been removed. Lives are used in order, so it is found by doubling and halving. */
export function nextLife(removed: Removed, revival: Revival, inLife: (life: number) => Prepared): Prepared {
  const first = inLife(0);
  if (!removed.has(first)) return first;
  if (revival === "never") throw forgotten(referenceOf(first));
  let bound = 1;
  while (removed.has(inLife(bound))) bound *= 2;
  const life = partitionPoint(bound, (each) => removed.has(inLife(each)));
  const previous = inLife(life - 1);
  if (revival === "deleted" && removed.wasForgotten(previous)) throw forgottenContent(previous);
  return inLife(life);
}
