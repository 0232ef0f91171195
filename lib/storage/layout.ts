import type { Context } from "../kernel/ports/context.ts";
import type { ObjectStore } from "../kernel/ports/object-store.ts";

// The keys of everything in the content and backups buckets. An *image* is one copy of a store: a sealed *base* (packs
// of records, a catalog and a descriptor), and a *tail* with one object for each write made since.

export const IMAGES_ROOT = "images/";

/** Where an image, or a staged import, lies. */
export interface Site {
  readonly bucket: Bucket;
  readonly objects: ObjectStore;
  readonly prefix: string;
}

export interface ObjectAddress {
  readonly bucket: Bucket;
  readonly key: string;
}

export const imagesRoot = (store: string): string => `${IMAGES_ROOT}${store}/`;

/** The objects that a store's images hand on to one another. The backups bucket has a pool of its own. */
export const poolRoot = (store: string): string => `packs/${store}/`;
/** `maker` is the image that wrote it. */
export const poolKey = (store: string, maker: string, name: string): string => `${poolRoot(store)}${maker}/${name}`;

/** The names of a pool's objects are a number after one of these. */
export const POOL_NAMES = {
  pack: "",
  payload: "payload-",
  leaf: "catalog-",
  node: "tree-",
  tableNode: "table-",
  index: "index-",
} as const;
export type PoolKind = keyof typeof POOL_NAMES;

export function poolKindOf(key: string): PoolKind | undefined {
  const prefix = /^packs\/[^/]+\/[^/]+\/([a-z]+-)?\d+$/.exec(key);
  return prefix
    ? (Object.keys(POOL_NAMES) as PoolKind[]).find((kind) => POOL_NAMES[kind] === (prefix[1] ?? ""))
    : undefined;
}

export function hasPoolKind(key: string, ...kinds: readonly PoolKind[]): boolean {
  const kind = poolKindOf(key);
  return kind !== undefined && kinds.includes(kind);
}

export const stagingRoot = (store: string): string => `incoming/${store}/`;

export function imageAt(ctx: Context, bucket: Bucket, store: string, image: string): Site {
  return { bucket, objects: ctx[bucket], prefix: `${imagesRoot(store)}${image}/` };
}

/** A staged import has the packs and blobs of a base, and parts in place of its catalog. */
export function stagingAt(ctx: Context, store: string, name: string): Site {
  return { bucket: "content", objects: ctx.content, prefix: `${stagingRoot(store)}${name}/` };
}

export const descriptorKey = (site: Site): string => `${site.prefix}base/descriptor.json`;
/** For a pack outside the pool. */
export const packKey = (site: Site, pack: number): string => `${site.prefix}base/packs/${pack}`;
export const shardKey = (site: Site, shard: number): string => `${site.prefix}base/catalog/${shard}`;
export const blobsRoot = (site: Site): string => `${site.prefix}base/blobs/`;
export const baseBlobKey = (site: Site, contentHandle: string): string => blobsRoot(site) + contentHandle;
export const partKey = (site: Site, part: number): string => `${site.prefix}parts/${part}`;
export const tailRoot = (site: Site): string => `${site.prefix}tail/`;
/** Within an image. A log lists here the bytes that no record accounts for, so that they show as a damaged write. */
export const UNREADABLE_FOLDER = "tail/unreadable/";
/**
 * Where a recent write keeps a large payload. It is outside the tail, because it counts only once a tail object names
 * it.
 */
export const uploadKey = (site: Site, upload: string): string => `${site.prefix}uploads/${upload}`;
/** Lists the tail objects that the last preview or plan saw. */
export const seenKey = (site: Site): string => `${site.prefix}seen`;
/** What the plans of a request have read of the image. */
export const readsKey = (site: Site, request: string): string => `${site.prefix}reads/${request}`;
/** The pages of the exports that have been started from the image. */
export const exportsRoot = (site: Site): string => `${site.prefix}exports/`;
/** The plan of the replacement that built the image. */
export const workRoot = (site: Site): string => `${site.prefix}work/`;

/** A request's free text, search terms and identifiers lie here, outside every image, until it ends. */
export const notesRoot = (store: string): string => `notes/${store}/`;
export const noteFolder = (store: string, request: string): string => `${notesRoot(store)}${request}/`;

/** The names of staff, for the whole installation. No backup copies them. */
export const STAFF_ROOT = "staff/";

export type Bucket = "content" | "backups";
