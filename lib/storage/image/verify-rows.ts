import pMap from "p-map";
import { at, runsOf, sum } from "../../kernel/common/collections.ts";
import { borrow, giveBack } from "../../kernel/common/scratch.ts";
import type { Context } from "../../kernel/ports/context.ts";
import { FIELD } from "../catalog/catalog.ts";
import { recordSize } from "../catalog/entry.ts";
import { fetchRecords } from "../catalog/fetch-records.ts";
import type { Inventory } from "../catalog/inventory.ts";
import { type BlobAddress, blobOf, isBlobIntact, isIntact } from "../catalog/records.ts";

/** The order in which the rows' bytes lie, so that neighbours share a request. */
export function inStoredOrder(inventory: Inventory, rows: number[]): number[] {
  const difference = (field: number, a: number, b: number): number =>
    inventory.number(a, field) - inventory.number(b, field);
  return rows.sort((a, b) => difference(FIELD.container, a, b) || difference(FIELD.offset, a, b));
}

/** The packs and large payloads in which the rows lie. */
export function objectsOf(inventory: Inventory, rows: Iterable<number>): BlobAddress[] {
  const objects = new Map<string, BlobAddress>();
  for (const row of rows) {
    const { site, key, pack } = inventory.container(row);
    if (pack && !objects.has(key)) objects.set(key, { ...pack, bucket: site.bucket, key });
    const blob = inventory.isExternal(row) ? blobOf(inventory.locate(row)) : undefined;
    if (blob) objects.set(blob.key, blob);
  }
  return [...objects.values()];
}

/** Reads every byte of the rows, and returns those that do not match their digests. */
export async function findDamagedRows(ctx: Context, inventory: Inventory, rows: number[]): Promise<number[]> {
  const check = async (run: number[]): Promise<number[]> => {
    const entries = run.map((row) => inventory.locate(row));
    const memory = borrow(sum(entries, recordSize));
    const records = await fetchRecords(ctx, entries, memory);
    const damaged: number[] = [];
    for (const [index, entry] of entries.entries()) {
      const blob = blobOf(entry);
      const intact = isIntact(entry, at(records, index)) && (!blob || (await isBlobIntact(ctx, blob)));
      if (!intact) damaged.push(at(run, index));
    }
    giveBack(memory);
    return damaged;
  };
  const weight = (row: number): number => inventory.number(row, FIELD.documentSize) + inventory.number(row, FIELD.size);
  const runs = runsOf(inStoredOrder(inventory, rows), ctx.tuning.packBytes, weight);
  return (await pMap(runs, check, { concurrency: 3 })).flat();
}
