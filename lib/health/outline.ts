import type { Context } from "../core/context.ts";
import { readDescriptor } from "../image/descriptor.ts";
import { imageAt, packKey, poolRoot, shardKey } from "../image/layout.ts";
import { unlessDamaged } from "../image/load-inventory.ts";
import type { Bucket, Image } from "../journal/entry.ts";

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
