import pMap from "p-map";
import { at, groupBy, runsOf, sum } from "../../kernel/common/collections.ts";
import { compareUtf8 } from "../../kernel/graft/text.ts";
import { takingTurns } from "../../kernel/ports/turns.ts";
import { CATALOG_SHAPE, LeafBuilder } from "../../storage/base/catalog-leaf.ts";
import type { CatalogSpan, PinnedObject, TableSpan } from "../../storage/base/descriptor.ts";
import type { IndexedRows } from "../../storage/base/index-keys.ts";
import type { ByteSpan } from "../../storage/base/pack-table.ts";
import { packId, packOf, payloadId } from "../../storage/base/pack-table.ts";
import { FIELD, ROW_BYTES } from "../../storage/catalog/catalog.ts";
import type { Inventory } from "../../storage/catalog/inventory.ts";
import type { BlobAddress } from "../../storage/catalog/records.ts";
import { blobOf } from "../../storage/catalog/records.ts";
import type { PoolKind } from "../../storage/layout.ts";
import { isAttributionRow } from "../../store/person-records/attribution-record.ts";
import type { Blueprint } from "../planner/blueprint.ts";
import type { DraftRun } from "./candidate.ts";
import { ownersOf } from "./owners.ts";
import type { PackPlan } from "./pack-layout.ts";
import { isUnchanged, layOutPacks } from "./pack-layout.ts";
import { DIGEST_PENDING, type PoolWriter } from "./pool-writer.ts";
import { writeIndex } from "./write-index.ts";

/** Where rows that are in stored order lie, with neighbours joined. */
function spansOf(inventory: Inventory, rows: readonly number[]): ByteSpan[] {
  const spans: [start: number, end: number][] = [];
  for (const row of rows) {
    const start = inventory.number(row, FIELD.offset);
    const end = start + inventory.recordSize(row);
    const last = spans.at(-1);
    if (last && start <= last[1]) last[1] = Math.max(last[1], end);
    else spans.push([start, end]);
  }
  return spans;
}

/** Takes an object over, or else plans its copy. */
function adopt(pool: PoolWriter, kind: PoolKind, from: BlobAddress, { isRead }: { isRead: boolean }): PinnedObject {
  const isTakenOver = pool.canTakeOver(from);
  if (isTakenOver && isRead) pool.check(from);
  return { key: isTakenOver ? from.key : pool.copy(kind, from), ...packOf(from) };
}

/** Plans the making of each pack, and gives its entry in the table. */
function planPacks(pool: PoolWriter, { inventory, readsAll }: Blueprint, plans: readonly PackPlan[]): TableSpan[] {
  const assembled: { key: string; plan: PackPlan }[] = [];
  const objectFor = (plan: PackPlan): PinnedObject => {
    const { source, rows, size } = plan;
    const from = source && { ...source.pack, bucket: source.site.bucket, key: source.key };
    if (from)
      return isUnchanged(plan)
        ? adopt(pool, "pack", from, { isRead: readsAll })
        : pool.trim(from, spansOf(inventory, rows));
    const key = pool.nextKey("pack");
    assembled.push({ key, plan });
    return { key, size, sha256: DIGEST_PENDING };
  };
  const entries = plans.map((plan, number) => ({ ...objectFor(plan), id: packId(number), height: 0 }));
  // Neighbouring packs draw on the same sources, so one task reads for several.
  for (const together of runsOf(assembled, pool.candidate.ctx.tuning.packBytes, ({ plan }) => plan.size)) {
    const packs = together.map(({ key, plan }) => ({ key, rows: plan.rows.length }));
    const rows = together.flatMap(({ plan }) => plan.rows);
    pool.tasks.push({ task: { kind: "assemble", packs }, size: sum(together, ({ plan }) => plan.size), rows });
  }
  return entries;
}

/** The same for the large payloads. A run keeps each once, however many of its rows have it. */
function planPayloads(pool: PoolWriter, { inventory, readsAll }: Blueprint, rows: readonly number[]): TableSpan[] {
  const copies = rows.flatMap((row) => {
    const from = inventory.isExternal(row) ? blobOf(inventory.locate(row)) : undefined;
    return from ? { from, isStub: inventory.isStub(row) } : [];
  });
  return Array.from(
    groupBy(copies, ({ from }) => from.sha256),
    ([content, same]) => {
      const { from, isStub } = same.find((each) => !each.isStub && pool.canTakeOver(each.from)) ?? at(same, 0);
      // No other copy is let go on the strength of one that has not been read. A stub's remains can be a whole pack.
      const isRead = readsAll || same.some((other) => other.from.key !== from.key);
      const object = isStub
        ? { key: pool.copy("payload", from), ...packOf(from) }
        : adopt(pool, "payload", from, { isRead });
      return { ...object, id: payloadId(inventory.handles, content), height: 0 };
    },
  );
}

/** Where a record lies is known before a byte of it moves, so the catalog is written first. */
async function writeCatalog(
  pool: PoolWriter,
  { inventory, rows: sorted, ownerOf }: IndexedRows,
  packs: readonly PackPlan[],
): Promise<readonly CatalogSpan[]> {
  const { clock, tuning } = pool.candidate.ctx;
  const worked = takingTurns(clock);
  const packOfRow = new Uint32Array(inventory.length);
  const offsetOfRow = new Uint32Array(inventory.length);
  for (const [pack, plan] of packs.entries()) {
    const unchanged = isUnchanged(plan);
    let offset = 0;
    for (const row of plan.rows) {
      packOfRow[row] = pack;
      offsetOfRow[row] = unchanged ? inventory.number(row, FIELD.offset) : offset;
      offset += inventory.recordSize(row);
    }
    await worked(plan.rows.length);
  }
  const writeLeaf = async (rows: number[], number: number): Promise<CatalogSpan> => {
    await worked(rows.length);
    const builder = new LeafBuilder(rows.length);
    let ordinal = number * tuning.catalogBlockRows;
    for (const row of rows) {
      builder.add(inventory, row, {
        ordinal: ordinal++,
        owner: ownerOf(row),
        pack: at(packOfRow, row),
        offset: at(offsetOfRow, row),
      });
      for (const need of inventory.needs(row)) builder.addNeed(inventory.bytes, need * ROW_BYTES + FIELD.handle);
    }
    const { bytes, summary } = builder.encode();
    return { ...(await pool.put("leaf", bytes)), height: 0, ...summary };
  };
  return pool.putTree(
    "node",
    CATALOG_SHAPE,
    await pMap(runsOf(sorted, tuning.catalogBlockRows), writeLeaf, { concurrency: pool.limit.concurrency }),
  );
}

/** Writes the catalog and the index of a new run with these rows, and plans its packs and large payloads. */
export async function writeRun(pool: PoolWriter, blueprint: Blueprint, rows: number[]): Promise<DraftRun> {
  const { inventory } = blueprint;
  const { ctx, name } = pool.candidate;
  const ownerOf = ownersOf(inventory);
  const { packs: plans, isGrouped } = await layOutPacks(ctx, blueprint, rows, ownerOf);
  rows.sort((a, b) => inventory.compare(a, b));
  await takingTurns(ctx.clock)(rows.length);
  const packs = planPacks(pool, blueprint, plans);
  const payloads = planPayloads(pool, blueprint, rows).sort((a, b) => compareUtf8(a.id, b.id));
  const indexed = { inventory, rows, ownerOf, isLink: (row: number): boolean => isAttributionRow(inventory, row) };
  const [catalog, index] = await Promise.all([writeCatalog(pool, indexed, plans), writeIndex(pool, indexed)]);
  return {
    name,
    rows: rows.length,
    builtRows: rows.length,
    packedBytes: sum(packs, ({ size }) => size),
    largePayloadBytes: sum(payloads, ({ size }) => size),
    isGrouped,
    catalog,
    index,
    table: [],
    objects: [...packs, ...payloads],
  };
}
