import { groupBy, runsOf } from "../../kernel/common/collections.ts";
import type { Context } from "../../kernel/ports/context.ts";
import { FIELD } from "../catalog/catalog.ts";
import type { Inventory } from "../catalog/inventory.ts";
import { isBlobIntact } from "../catalog/records.ts";
import type { Site } from "../layout.ts";
import { noteReading } from "./damage-notes.ts";
import { findDamagedRows } from "./verify-rows.ts";

/** One call reads for about this long, which leaves room within a gateway's 29 seconds. */
const READING_MILLISECONDS = 10_000;

export const readingDeadline = (ctx: Context): number => ctx.clock.now() + READING_MILLISECONDS;

/** Caches belong to a context, so a copy of it sees what is stored now, and not what the process read earlier. */
export const withoutCaches = (ctx: Context): Context => ({ ...ctx });

/** By key and then by place, an order that later writes do not disturb. */
export function inKeyOrder(inventory: Inventory, rows: number[]): number[] {
  const offsetOf = (row: number): number => inventory.number(row, FIELD.offset);
  return [...groupBy(rows, (row) => inventory.container(row).key)]
    .sort(([a], [b]) => (a < b ? -1 : 1))
    .flatMap(([, together]) => together.sort((a, b) => offsetOf(a) - offsetOf(b)));
}

/**
 * Finds stubs whose leftover document bytes have changed. Only the pack's digest covers those bytes, so they are blamed
 * when a pack fails its digest although each of its rows checks out.
 */
async function stubsWithChangedDocuments(
  ctx: Context,
  inventory: Inventory,
  rows: readonly number[],
): Promise<number[]> {
  const stubs = rows.filter((row) => inventory.isStub(row) && inventory.number(row, FIELD.documentSize) > 0);
  const changed: number[] = [];
  for (const [container, together] of groupBy(stubs, (row) => inventory.container(row))) {
    const { site, key, pack } = container;
    if (!pack || (await isBlobIntact(ctx, { ...pack, bucket: site.bucket, key }))) continue;
    const packed = inventory.rowsWhere((row) => !inventory.lost.has(row) && inventory.container(row) === container);
    if ((await findDamagedRows(ctx, inventory, packed)).length === 0) changed.push(...together);
  }
  return changed;
}

export interface ReadProgress {
  /** How many of the rows were read, from the first on. At least one, if there are any. */
  readonly count: number;
  readonly damaged: number[];
}

/** Reads and hashes every byte of an image's rows until the deadline, and notes what it finds for `doctor`. */
export async function readUntil(
  ctx: Context,
  site: Site,
  inventory: Inventory,
  rows: readonly number[],
  deadline: number,
): Promise<ReadProgress> {
  const weight = (row: number): number => inventory.number(row, FIELD.documentSize) + inventory.number(row, FIELD.size);
  const damaged: number[] = [];
  let count = 0;
  for (const run of runsOf(rows, 4 * ctx.tuning.packBytes, weight)) {
    for (const row of await findDamagedRows(ctx, inventory, run)) damaged.push(row);
    damaged.push(...(await stubsWithChangedDocuments(ctx, inventory, run)));
    count += run.length;
    if (ctx.clock.now() >= deadline) break;
  }
  if (count > 0) await noteReading(ctx, site, inventory, rows.slice(0, count), damaged);
  return { count, damaged };
}
