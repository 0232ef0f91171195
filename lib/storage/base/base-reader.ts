import pMap from "p-map";
import { at, partitionPoint } from "../../kernel/common/collections.ts";
import type { Digest } from "../../kernel/common/digest.ts";
import { hasCode } from "../../kernel/errors/errors.ts";
import type { Context } from "../../kernel/ports/context.ts";
import { cached } from "../catalog/cache.ts";
import { Catalog, compareKeys, FIELD, type SortKey } from "../catalog/catalog.ts";
import type { Located } from "../catalog/entry.ts";
import type { NewestSaves } from "../catalog/save-order.ts";
import type { Handles } from "../journal/handles.ts";
import { baseBlobKey, descriptorKey, packKey, type Site, shardKey } from "../layout.ts";
import { type CatalogSpan, type Descriptor, type Pack, readDescriptor } from "./descriptor.ts";
import { parseIndex, readShardRange } from "./former-catalog.ts";

/** Sorts after any digest. */
const AFTER_DIGESTS = "g";

/** The last span that starts at or before the key, or the first. */
function spanFor(spans: readonly CatalogSpan[], key: SortKey): number {
  return Math.max(partitionPoint(spans.length, (index) => compareKeys(at(spans, index).first, key) <= 0) - 1, 0);
}

/**
 * Visits the spans that may hold a newer save of one of the ids. The newest go first, which usually rules out the rest.
 */
async function visitSpans(
  spans: readonly CatalogSpan[],
  ids: Iterable<string>,
  newest: NewestSaves,
  visit: (number: number, ids: string[]) => Promise<void>,
): Promise<void> {
  const timeOf = (number: number): number => at(spans, number).newest ?? Number.MAX_VALUE;
  if (!spans.some((_, number) => newest.wouldCount(timeOf(number)))) return;
  const idsIn = new Map<number, string[]>();
  for (const id of ids) {
    const last = spanFor(spans, ["revision", id, AFTER_DIGESTS]);
    for (let number = spanFor(spans, ["revision", id, ""]); number <= last; number++) {
      if (!idsIn.get(number)?.push(id)) idsIn.set(number, [id]);
    }
  }
  const visitIfNewer = async ([number, candidates]: [number, string[]]): Promise<void> => {
    const wanted = candidates.filter((id) => newest.wouldCount(timeOf(number), id));
    if (wanted.length === 0) return;
    await visit(number, wanted).catch((error) => {
      if (!hasCode(error, "damaged")) throw error;
      // Use the span's latest time for a damaged block, so that the damage does not stop its ids from being saved.
      for (const id of wanted) newest.note(id, at(spans, number).newest ?? 0);
    });
  };
  const newestFirst = [...idsIn].sort(([a], [b]) => timeOf(b) - timeOf(a));
  await pMap(newestFirst, visitIfNewer, { concurrency: 4 });
}

/** Finds records in a sealed base. At any size, a lookup reads only the descriptor, one shard index and one block. */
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
    const isPast = ({ first }: CatalogSpan): boolean => compareKeys(first, from) > 0 && !within(first);
    const { shards, packs } = await this.descriptor();
    for (let shard = spanFor(shards, from); shard < shards.length && !isPast(at(shards, shard)); shard++) {
      const blocks = await this.#read(shard, at(shards, shard), parseIndex);
      for (let number = spanFor(blocks, from); number < blocks.length; number++) {
        const span = at(blocks, number);
        if (isPast(span)) return;
        const block = await this.#block(shard, span);
        const start = partitionPoint(block.length, (row) => compareKeys(block.sortKey(row), from) < 0);
        for (let row = start; row < block.length; row++) {
          if (!within(block.sortKey(row))) return;
          yield this.#locate(block, row, packs);
        }
      }
    }
  }

  /**
   * Adds the ids' save times to `newest`. It skips blocks older than the saver's clock: all of them, if clocks agree.
   */
  async noteSaves(newest: NewestSaves): Promise<void> {
    const { shards } = await this.descriptor();
    await visitSpans(shards, newest.ids, newest, async (shard, idsInShard) => {
      const blocks = await this.#read(shard, at(shards, shard), parseIndex);
      await visitSpans(blocks, idsInShard, newest, async (number) => {
        const block = await this.#block(shard, at(blocks, number));
        for (let row = 0; row < block.length; row++) {
          const time = block.savedAt(row);
          if (newest.wouldCount(time) && block.kind(row) === "revision") newest.note(block.name(row), time);
        }
      });
    });
  }

  #block(shard: number, span: CatalogSpan): Promise<Catalog> {
    return this.#read(shard, span, (bytes) => new Catalog(span.rows).appendBlock(bytes));
  }

  #read<T>(shard: number, span: CatalogSpan, decode: (bytes: Buffer) => T): Promise<T> {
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
