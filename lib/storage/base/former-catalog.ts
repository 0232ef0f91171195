import { at } from "../../kernel/common/collections.ts";
import { sha256 } from "../../kernel/common/digest.ts";
import type { Context } from "../../kernel/ports/context.ts";
import { takingTurns } from "../../kernel/ports/turns.ts";
import type { Catalog } from "../catalog/catalog.ts";
import { type Site, shardKey } from "../layout.ts";
import { type CatalogSpan, type PinnedRange, verifiedBytes } from "./descriptor.ts";

export const BLOCKS_PER_SHARD = 128;

/** A shard is its blocks followed by their index. The span that describes it pins that index. */
export async function encodeShard<Run>(
  runs: readonly Run[],
  blockOf: (run: Run) => Promise<Catalog>,
): Promise<{ bytes: Buffer; span: CatalogSpan }> {
  const parts: Buffer[] = [];
  const index: CatalogSpan[] = [];
  let offset = 0;
  let rows = 0;
  for (const run of runs) {
    const block = await blockOf(run);
    const bytes = block.encodeBlock();
    let newest = 0;
    for (let row = 0; row < block.length; row++) newest = Math.max(newest, block.savedAt(row));
    const range = { offset, length: bytes.length, sha256: sha256(bytes) };
    index.push({ first: block.sortKey(0), rows: block.length, newest, ...range });
    parts.push(bytes);
    offset += bytes.length;
    rows += block.length;
  }
  const json = Buffer.from(JSON.stringify(index));
  const newest = Math.max(...index.map((block) => block.newest ?? 0));
  const span = { first: at(index, 0).first, rows, newest, offset, length: json.length, sha256: sha256(json) };
  return { bytes: Buffer.concat([...parts, json]), span };
}

export function parseIndex(bytes: Buffer): CatalogSpan[] {
  return JSON.parse(bytes.toString());
}

export async function readShardRange(site: Site, shard: number, range: PinnedRange): Promise<Buffer> {
  const key = shardKey(site, shard);
  return verifiedBytes(key, await site.objects.get(key, range), range.sha256);
}

/** A verified block, or the number of rows that cannot be read in its place. */
export type BlockOrLoss = Buffer | { readonly key: string; readonly lostRows: number };

/** Every block in order. Damage costs only the blocks that it touches. */
export async function* readBlocks(
  ctx: Context,
  site: Site,
  shards: readonly CatalogSpan[],
): AsyncGenerator<BlockOrLoss> {
  const fetch = (shard: number): Promise<Buffer | undefined> | undefined => {
    const pending = shard < shards.length ? site.objects.get(shardKey(site, shard)) : undefined;
    // A read-ahead that is never awaited must not end the process.
    pending?.catch(() => {});
    return pending;
  };
  const worked = takingTurns(ctx.clock);
  let ahead = fetch(0);
  for (const [shard, span] of shards.entries()) {
    const bytes = await ahead;
    ahead = fetch(shard + 1);
    const intact = ({ offset, length, sha256: digest }: PinnedRange): Buffer | undefined => {
      const part = bytes?.subarray(offset, offset + length);
      return part && sha256(part) === digest ? part : undefined;
    };
    const key = shardKey(site, shard);
    const index = intact(span);
    if (!index) yield { key, lostRows: span.rows };
    for (const block of index ? parseIndex(index) : []) {
      yield intact(block) ?? { key, lostRows: block.rows };
      await worked(block.rows);
    }
  }
}
