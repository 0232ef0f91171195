import pMap from "p-map";
import type { Context } from "../../kernel/ports/context.ts";
import type { ListedObject } from "../../kernel/ports/object-store.ts";
import { allObjects, openBase } from "../base/base-objects.ts";
import { unlessDamaged } from "../catalog/entry.ts";
import type { Image, JournalEntry, ManagedBackup } from "../journal/entry.ts";
import { isOutdatedBackup } from "../journal/entry.ts";
import type { Bucket } from "../layout.ts";
import { imageAt, poolKindOf, poolRoot } from "../layout.ts";
import { notedDamage } from "./damage-notes.ts";
import { damagedObjectsOf } from "./damaged-objects.ts";

interface OutlineOptions {
  readonly withIndex?: boolean;
  /** Lists the bucket's pool. Several images can share one listing, which is the dear part. */
  readonly listPool?: () => Promise<ListedObject[]>;
}

/** Whether every object that an image's descriptor and trees name is stored at its size. That takes no catalog leaf. */
export async function isOutlineWhole(
  ctx: Context,
  store: string,
  bucket: Bucket,
  image: Image,
  { withIndex = true, listPool = () => ctx[bucket].list(poolRoot(store)) }: OutlineOptions = {},
): Promise<boolean> {
  const base = await unlessDamaged(openBase(ctx, bucket, store, image));
  const objects = base && (await unlessDamaged(allObjects(ctx, base)));
  if (!base || !objects) return false;
  const { site, descriptor } = base;
  const listed = (await Promise.all([site.objects.list(`${site.prefix}base/`), listPool()])).flat();
  const sizes = new Map(listed.map(({ key, size }) => [key, size]));
  const shards = descriptor.isFormer ? descriptor.runs.flatMap(({ catalog }) => catalog) : [];
  return (
    objects.every(({ key, size }) => sizes.get(key) === size || (!withIndex && poolKindOf(key) === "index")) &&
    shards.every(({ key, offset = 0, size }) => (sizes.get(key) ?? 0) >= offset + size)
  );
}

/** Whether an earlier look has noted damage to a backup, or to an object that it shares with another. */
export async function isNotedAsDamaged(ctx: Context, store: string, { image }: ManagedBackup): Promise<boolean> {
  const { isIncomplete, changed } = await notedDamage(ctx, imageAt(ctx, "backups", store, image.name));
  return isIncomplete || changed.length > 0 || (await damagedObjectsOf(ctx, store, "backups", image)).size > 0;
}

/** Whether its outline or an earlier look shows damage. It reads no catalog leaf. */
export async function isKnownDamaged(ctx: Context, store: string, backup: ManagedBackup): Promise<boolean> {
  return (await isNotedAsDamaged(ctx, store, backup)) || !(await isOutlineWhole(ctx, store, "backups", backup.image));
}

/**
 * The names of the backups that are known to be damaged, from at most one listing. A Forget waits for the backup that
 * replaces outdated ones, so they are judged by the notes alone.
 */
export async function findDamagedBackups(ctx: Context, head: JournalEntry): Promise<string[]> {
  const { store, backups } = head;
  let listing: Promise<ListedObject[]> | undefined;
  const listPool = (): Promise<ListedObject[]> => (listing ??= ctx.backups.list(poolRoot(store)));
  const isDamaged = async (backup: ManagedBackup): Promise<boolean> =>
    (await isNotedAsDamaged(ctx, store, backup)) ||
    (!isOutdatedBackup(head, backup) && !(await isOutlineWhole(ctx, store, "backups", backup.image, { listPool })));
  return (await pMap(backups, async (backup) => ((await isDamaged(backup)) ? backup.image.name : []))).flat();
}
