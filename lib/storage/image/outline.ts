import type { Context } from "../../kernel/ports/context.ts";
import { readDescriptor } from "../base/descriptor.ts";
import type { Image, ManagedBackup } from "../journal/entry.ts";
import type { Bucket } from "../layout.ts";
import { imageAt, packKey, poolRoot, shardKey } from "../layout.ts";
import { notedDamage } from "./damage-notes.ts";
import { unlessDamaged } from "./load-inventory.ts";

/**
 * Whether an image has its descriptor, and each pack and catalog shard at its size. That takes no catalog, so it is
 * quick for a store of any size, but it cannot know of large payloads.
 */
export async function isOutlineWhole(ctx: Context, store: string, bucket: Bucket, image: Image): Promise<boolean> {
  const site = imageAt(ctx, bucket, store, image.name);
  const descriptor = await unlessDamaged(readDescriptor(site, image.descriptor));
  if (!descriptor) return false;
  const folders = [`${site.prefix}base/catalog/`, image.packs ? poolRoot(store) : `${site.prefix}base/packs/`];
  const listed = (await Promise.all(folders.map((folder) => site.objects.list(folder)))).flat();
  const sizes = new Map(listed.map(({ key, size }) => [key, size]));
  return (
    descriptor.packs.every(({ key, size }, number) => sizes.get(key ?? packKey(site, number)) === size) &&
    descriptor.shards.every(({ offset, length }, number) => (sizes.get(shardKey(site, number)) ?? 0) >= offset + length)
  );
}

/** Whether a backup lacks an object, or an earlier check has noted damage in it. It reads no catalog. */
export async function isKnownDamaged(ctx: Context, store: string, { image }: ManagedBackup): Promise<boolean> {
  const [{ isIncomplete, changed }, isWhole] = await Promise.all([
    notedDamage(ctx, imageAt(ctx, "backups", store, image.name)),
    isOutlineWhole(ctx, store, "backups", image),
  ]);
  return isIncomplete || changed.length > 0 || !isWhole;
}
