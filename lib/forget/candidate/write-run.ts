import pMap from "p-map";
import { at, runsOf } from "../../kernel/common/collections.ts";
import { takingTurns } from "../../kernel/ports/turns.ts";
import type { CatalogSpan } from "../../storage/base/descriptor.ts";
import { BLOCKS_PER_SHARD, encodeShard } from "../../storage/base/former-catalog.ts";
import { Catalog, FIELD } from "../../storage/catalog/catalog.ts";
import type { Inventory } from "../../storage/catalog/inventory.ts";
import type { Lease } from "../../storage/journal/lease.ts";
import { shardKey } from "../../storage/layout.ts";
import type { Candidate } from "./candidate.ts";
import { isUnchanged, type PackPlan } from "./pack-layout.ts";

/**
 * Writes the candidate's catalog. The layout already fixes where each record will lie, so no pack has to be copied
 * first.
 */
export async function writeCatalog(
  { ctx, site }: Candidate,
  inventory: Inventory,
  sorted: readonly number[],
  packs: readonly PackPlan[],
  lease: Lease,
): Promise<CatalogSpan[]> {
  const worked = takingTurns(ctx.clock);
  const newRow = new Uint32Array(inventory.length);
  const packOf = new Uint32Array(inventory.length);
  const offsetOf = new Uint32Array(inventory.length);
  for (let position = 0; position < sorted.length; position++) newRow[at(sorted, position)] = position;
  for (const [pack, plan] of packs.entries()) {
    const unchanged = isUnchanged(plan);
    let offset = 0;
    for (const row of plan.rows) {
      packOf[row] = pack;
      offsetOf[row] = unchanged ? inventory.number(row, FIELD.offset) : offset;
      offset += inventory.recordSize(row);
    }
    await worked(plan.rows.length);
  }
  const newRowOf = (row: number): number => at(newRow, row);
  const fill = async (block: Catalog, rows: readonly number[]): Promise<Catalog> => {
    await worked(rows.length);
    block.clear();
    for (const row of rows) {
      const position = block.length;
      block.copyRow(position, inventory, row);
      block.setNumber(position, FIELD.container, at(packOf, row));
      block.setNumber(position, FIELD.offset, at(offsetOf, row));
      block.copyNeeds(position, inventory, row, newRowOf);
    }
    return block;
  };
  const { catalogBlockRows } = ctx.tuning;
  const writeShard = async (rows: number[], shard: number): Promise<CatalogSpan> => {
    const block = new Catalog();
    const { bytes, span } = await encodeShard(runsOf(rows, catalogBlockRows), (run) => fill(block, run));
    await site.objects.put(shardKey(site, shard), bytes, { ifAbsent: true, signal: lease() });
    return span;
  };
  return pMap(runsOf(sorted, catalogBlockRows * BLOCKS_PER_SHARD), writeShard, { concurrency: 3 });
}
