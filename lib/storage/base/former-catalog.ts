import { pMapIterable } from "p-map";
import { sum } from "../../kernel/common/collections.ts";
import { sha256 } from "../../kernel/common/digest.ts";
import type { Context } from "../../kernel/ports/context.ts";
import { takingTurns } from "../../kernel/ports/turns.ts";
import type { Inventory, Pack } from "../catalog/inventory.ts";
import type { Site } from "../layout.ts";
import { packKey, shardKey } from "../layout.ts";
import type { CatalogSpan, Descriptor, PinnedRange, Run, TreeSpan } from "./descriptor.ts";
import { packId, packOf } from "./pack-table.ts";

// Reads a base of versions 1 to 3. It has one catalog, in *shards*: objects that hold blocks of rows and then a list of
// those blocks. Its edges are row numbers, and it has no index.

type FormerSpan = PinnedRange & Pick<CatalogSpan, "first" | "rows" | "newest">;

interface FormerDescriptor {
  readonly packs: readonly (Pack & { readonly key?: string })[];
  readonly shards: readonly FormerSpan[];
}

function catalogSpanOf(key: string, height: number, { length, ...span }: FormerSpan): CatalogSpan {
  return { ...span, key, height, size: length, ordinal: 0, isFormer: true };
}

/** The same base as one run, whose shards are the nodes of its catalog. */
export function fromFormerDescriptor(site: Site, { packs, shards }: FormerDescriptor): Descriptor {
  const rows = sum(shards, (shard) => shard.rows);
  const run: Run = {
    name: "",
    rows,
    builtRows: rows,
    packedBytes: sum(packs, ({ size }) => size),
    largePayloadBytes: 0,
    isGrouped: false,
    catalog: shards.map((shard, number) => catalogSpanOf(shardKey(site, number), 1, shard)),
    table: packs.map((pack, number) => ({
      ...pack,
      key: pack.key ?? packKey(site, number),
      id: packId(number),
      height: 0,
    })),
    index: [],
    isFormer: true,
  };
  return { runs: rows > 0 ? [run] : [], isPlain: false, isFormer: true };
}

export function blocksOfShard({ key }: TreeSpan, list: Buffer): CatalogSpan[] {
  return (JSON.parse(list.toString()) as FormerSpan[]).map((block) => catalogSpanOf(key, 0, block));
}

/** Loads every row. It must come first, because the edges are row numbers. Damage costs only the blocks that it touches. */
export async function loadFormerRun(ctx: Context, inventory: Inventory, site: Site, run: Run): Promise<void> {
  inventory.reserve(Math.ceil(run.rows * 1.06));
  for (const pack of run.table) inventory.containers.push({ site, key: pack.key, pack: packOf(pack) });
  const worked = takingTurns(ctx.clock);
  const fetch = async (shard: CatalogSpan): Promise<[CatalogSpan, Buffer | undefined]> => [
    shard,
    await site.objects.get(shard.key),
  ];
  for await (const [shard, bytes] of pMapIterable(run.catalog, fetch, { concurrency: 2 })) {
    const intact = ({ offset = 0, size, sha256: digest }: CatalogSpan): Buffer | undefined => {
      const part = bytes?.subarray(offset, offset + size);
      return part && sha256(part) === digest ? part : undefined;
    };
    const list = intact(shard);
    if (!list) inventory.addLostRows(shard.key, shard.rows);
    for (const span of list ? blocksOfShard(shard, list) : []) {
      const block = intact(span);
      if (block) inventory.appendBlock(block);
      else inventory.addLostRows(shard.key, span.rows);
      await worked(span.rows);
    }
  }
}
