import pMap from "p-map";
import type { Context } from "../../kernel/ports/context.ts";
import { PARTITIONS } from "../../kernel/ports/partitions.ts";
import { raiseFlag } from "../attention-flags.ts";
import type { Image } from "../journal/entry.ts";
import type { Bucket } from "../layout.ts";
import { keysInUse } from "./walk-images.ts";

// A damaged object passes from one image to the next unread, and several backups can share it. So it is noted under its
// own key, and the note counts against every image that uses it.

/** "changed": it is missing or fails its digest. "mismatched": it is as it was written, but disagrees with the catalog. */
export type ObjectFault = "changed" | "mismatched";

/** Enough to tell that a store is damaged. A deep check lists the rest. */
export const MAX_DAMAGED_OBJECTS = 1000;

/** By key. Some may no longer be in use. */
export async function notedObjects(ctx: Context, store: string, bucket: Bucket): Promise<Map<string, ObjectFault>> {
  const rows = await ctx.work.query(PARTITIONS.damagedObjects(store, bucket));
  return new Map(rows.map(({ key, value }) => [key, JSON.parse(value)]));
}

/** Notes what a reading found, for each object: a fault, or `undefined` if it matched its digest. */
export async function noteObjects(
  ctx: Context,
  store: string,
  bucket: Bucket,
  findings: ReadonlyMap<string, ObjectFault | undefined>,
): Promise<void> {
  const partition = PARTITIONS.damagedObjects(store, bucket);
  const noted = await notedObjects(ctx, store, bucket);
  const mended = [...findings].filter(([key, fault]) => !fault && noted.get(key) === "changed");
  const faulty = [...findings].filter(([key, fault]) => fault && noted.get(key) !== fault);
  // One is noted however many there are, because the others may all be out of use.
  const added = faulty.slice(0, Math.max(MAX_DAMAGED_OBJECTS - noted.size, 1));
  if (added.length > 0) await raiseFlag(ctx, store, "damage");
  await pMap(mended, ([key]) => ctx.work.delete(partition, key), { concurrency: 16 });
  await pMap(added, ([key, fault]) => ctx.work.put({ partition, key, value: JSON.stringify(fault) }), {
    concurrency: 16,
  });
}

/** The noted objects that an image uses. With no notes, that takes one request. */
export async function damagedObjectsOf(
  ctx: Context,
  store: string,
  bucket: Bucket,
  image: Image,
): Promise<Map<string, ObjectFault>> {
  const noted = await notedObjects(ctx, store, bucket);
  const { used } = await keysInUse(ctx, store, bucket, noted.keys(), image);
  return new Map([...noted].filter(([key]) => used.has(key)));
}

/** Drops the notes of objects that a repair has replaced, and gives the number that are left. */
export async function dropOutdatedNotes(ctx: Context, store: string, bucket: Bucket): Promise<number> {
  const noted = await notedObjects(ctx, store, bucket);
  const { used, isCertain } = await keysInUse(ctx, store, bucket, noted.keys());
  const outdated = isCertain ? [...noted.keys()].filter((key) => !used.has(key)) : [];
  await pMap(outdated, (key) => ctx.work.delete(PARTITIONS.damagedObjects(store, bucket), key), { concurrency: 16 });
  return noted.size - outdated.length;
}
