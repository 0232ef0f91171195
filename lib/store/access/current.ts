import type { SaveEntry } from "../../storage/catalog/save-order.ts";
import type { IdHistory, ImageReader, Shown } from "../../storage/image/image-reader.ts";
import { FEW_IDS } from "../../storage/image/newest-single.ts";
import { supersededHandle, tombstonesOf } from "../../storage/journal/tombstones.ts";

/** Tells the revisions that a later one has replaced, where that later one has been forgotten or deleted. */
export async function supersededTest({
  ctx,
  head,
  handles,
}: ImageReader): Promise<(entry: Shown<SaveEntry>) => boolean> {
  const isTombstoned = await tombstonesOf(ctx, head);
  // Few ids have lost a revision, and asking that first spares the others a keyed hash.
  return (entry) =>
    entry.precedesDeleted ?? (isTombstoned(entry.nameHandle) && isTombstoned(supersededHandle(handles, entry)));
}

/** An id's history, and the revision that was saved last. If that one is gone, no older one takes its place. */
export async function currentOf(image: ImageReader, id: string): Promise<IdHistory & { current: Shown | undefined }> {
  const [history, isSuperseded] = await Promise.all([image.historyOf(id), supersededTest(image)]);
  const last = history.shown.at(-1);
  return Object.assign(history, { current: last && !isSuperseded(last) ? last : undefined });
}

/** Each id's current revision, if it has one. */
export async function currentEntries(image: ImageReader, ids: readonly string[]): Promise<(Shown | undefined)[]> {
  if (ids.length > FEW_IDS) await image.tail.listAll();
  return Promise.all(ids.map(async (id) => (await currentOf(image, id)).current));
}
