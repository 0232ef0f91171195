import type { Context } from "../../kernel/ports/context.ts";
import type { KeyFilter } from "../../kernel/ports/object-store.ts";
import type { CacheItem } from "../catalog/cache.ts";
import { cached, evictWhere, remember } from "../catalog/cache.ts";
import { Catalog } from "../catalog/catalog.ts";
import type { Bucket } from "../layout.ts";
import { CatalogLeaf } from "./catalog-leaf.ts";
import type { CatalogSpan, PinnedObject, TreeSpan } from "./descriptor.ts";
import { verifiedBytes } from "./descriptor.ts";
import { blocksOfShard } from "./former-catalog.ts";
import type { PlanReads } from "./plan-reads.ts";

/** Reads the pinned objects of one bucket. Whatever it gives has matched its digest. */
export class PinnedReader {
  readonly ctx: Context;
  readonly bucket: Bucket;
  readonly #caches: boolean;
  readonly #reads: PlanReads | undefined;

  /**
   * With `afresh` it neither uses nor fills the cache, and so meets any damage that is there now. It takes whole
   * objects from `reads`, and adds to it those that it fetches.
   */
  constructor(
    ctx: Context,
    bucket: Bucket,
    { afresh = false, reads }: { afresh?: boolean; reads?: PlanReads | undefined } = {},
  ) {
    this.ctx = ctx;
    this.bucket = bucket;
    this.#caches = !afresh;
    this.#reads = reads;
  }

  cacheKey(key: string, offset = 0): string {
    return `${this.bucket}:${key}@${offset}`;
  }

  /** An object, or with `offset` a range of one. */
  async read<T>(
    object: PinnedObject & { readonly offset?: number | undefined },
    decode: (bytes: Buffer) => T,
  ): Promise<T> {
    const { key, offset, size, sha256 } = object;
    const load = async (): Promise<CacheItem<T>> => {
      const range = offset === undefined ? undefined : { offset, length: size };
      const reads = range ? undefined : this.#reads;
      const bytes = verifiedBytes(
        key,
        reads?.objects.get(key) ?? (await this.ctx[this.bucket].get(key, range)),
        sha256,
      );
      reads?.addObject(key, bytes);
      return { value: decode(bytes), bytes: range ? size : 2 * size };
    };
    return this.#caches ? cached(this.ctx, this.cacheKey(key, offset), load) : (await load()).value;
  }

  children<Span extends TreeSpan>(node: Span): Promise<Span[]> {
    return this.read(node, (bytes) => (node.isFormer ? blocksOfShard(node, bytes) : JSON.parse(bytes.toString())));
  }

  /** Call once a node has been written and read back, so that it need not be read again. */
  rememberNode({ key, size }: PinnedObject, bytes: Buffer): void {
    remember(this.ctx, this.cacheKey(key), { value: JSON.parse(bytes.toString()), bytes: 2 * size });
  }

  leaf(span: CatalogSpan): Promise<CatalogLeaf> {
    return this.read(span, (bytes) => new CatalogLeaf(bytes));
  }

  /** The rows of a leaf of any version, without their edges. */
  async rows(span: CatalogSpan): Promise<Catalog> {
    if (!span.isFormer) return (await this.leaf(span)).rows;
    return this.read(span, (bytes) => new Catalog(span.rows).appendBlock(bytes));
  }
}

/** Drops objects that have been deleted from this process's cache. */
export function evictPinned(ctx: Context, bucket: Bucket, isGone: KeyFilter): void {
  evictWhere(ctx, (key) => key.startsWith(`${bucket}:`) && isGone(key.slice(bucket.length + 1, key.lastIndexOf("@"))));
}
