import { at, partitionPoint } from "../core/collections.ts";
import type { Context } from "../core/context.ts";
import type { Digest } from "../core/digest.ts";
import type { Handles } from "../journal/handles.ts";
import { cached } from "./cache.ts";
import { Catalog, compareKeys, FIELD, type SortKey } from "./catalog.ts";
import { type Descriptor, type Pack, readDescriptor, type Span } from "./descriptor.ts";
import type { Located } from "./entry.ts";
import { baseBlobKey, descriptorKey, packKey, type Site, shardKey } from "./layout.ts";
import { parseIndex, readShardRange } from "./shards.ts";

/** The last span that starts at or before the key, or the first. */
function spanFor(spans: readonly Span[], key: SortKey): number {
  return Math.max(partitionPoint(spans.length, (index) => compareKeys(at(spans, index).first, key) <= 0) - 1, 0);
}

/** Lookups in a sealed base: the descriptor, one shard index and one block, at any size. */
export class BaseReader {
  readonly #ctx: Context;
  readonly #handles: Handles;
  readonly #site: Site;
  readonly #pin: Digest;

  constructor(ctx: Context, handles: Handles, site: Site, descriptor: Digest) {
    this.#ctx = ctx;
    this.#handles = handles;
    this.#site = site;
    this.#pin = descriptor;
  }

  descriptor(): Promise<Descriptor> {
    return cached(this.#ctx, descriptorKey(this.#site), async () => {
      const value = await readDescriptor(this.#site, this.#pin);
      return { value, bytes: 200 * (value.packs.length + value.shards.length) };
    });
  }

  async find(key: SortKey): Promise<Located | undefined> {
    for await (const entry of this.scan(key, (candidate) => compareKeys(candidate, key) <= 0)) return entry;
    return undefined;
  }

  /** The entries from a key on, in order, for as long as they are `within`. */
  async *scan(from: SortKey, within: (key: SortKey) => boolean): AsyncGenerator<Located> {
    const isPast = ({ first }: Span): boolean => compareKeys(first, from) > 0 && !within(first);
    const { shards, packs } = await this.descriptor();
    for (let shard = spanFor(shards, from); shard < shards.length && !isPast(at(shards, shard)); shard++) {
      const blocks = await this.#read(shard, at(shards, shard), parseIndex);
      for (let number = spanFor(blocks, from); number < blocks.length; number++) {
        const span = at(blocks, number);
        if (isPast(span)) return;
        const block = await this.#read(shard, span, (bytes) => new Catalog(span.rows).appendBlock(bytes));
        const start = partitionPoint(block.length, (row) => compareKeys(block.sortKey(row), from) < 0);
        for (let row = start; row < block.length; row++) {
          if (!within(block.sortKey(row))) return;
          yield this.#locate(block, row, packs);
        }
      }
    }
  }

  #read<T>(shard: number, span: Span, decode: (bytes: Buffer) => T): Promise<T> {
    return cached(this.#ctx, `${shardKey(this.#site, shard)}@${span.offset}`, async () => ({
      value: decode(await readShardRange(this.#site, shard, span)),
      bytes: 2 * span.length,
    }));
  }

  #locate(block: Catalog, row: number, packs: readonly Pack[]): Located {
    const pack = block.number(row, FIELD.container);
    const entry = block.entry(row);
    return Object.assign(entry, {
      bucket: this.#site.bucket,
      key: at(packs, pack).key ?? packKey(this.#site, pack),
      offset: block.number(row, FIELD.offset),
      blob: entry.external ? baseBlobKey(this.#site, this.#handles("content", entry.content)) : undefined,
    });
  }
}
