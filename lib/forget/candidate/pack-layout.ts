import pMap from "p-map";
import { at, runsOf, sum } from "../../kernel/common/collections.ts";
import { sortByKey } from "../../kernel/common/radix-sort.ts";
import type { Context, Tuning } from "../../kernel/ports/context.ts";
import { takingTurns } from "../../kernel/ports/turns.ts";
import { OWNER_BITS } from "../../storage/base/index-keys.ts";
import { smallPackBytes } from "../../storage/base/merge-policy.ts";
import { FIELD } from "../../storage/catalog/catalog.ts";
import type { Container, Inventory, Pack } from "../../storage/catalog/inventory.ts";
import { inStoredOrder } from "../../storage/image/verify-rows.ts";
import type { Blueprint } from "../planner/blueprint.ts";

/** Records that cannot all be regrouped at once are regrouped within this many of the largest packs' worth. */
const WINDOW_PACKS = 4;
/** Regrouping may read this many times as much as copying the records in order would. */
const MOST_READ_FACTOR = 6;
/** A request takes about as long as reading this share of the largest pack. */
const REQUEST_SHARE = 1 / 64;
/** A run gets larger packs once it would have more than this many. */
const USUAL_PACKS = 2048;
/** As many as can be dealt out in one turn. */
const QUICK_ROWS = 2 ** 16;

export interface PackPlan {
  readonly size: number;
  /** In the order in which they will lie, unless the pack has nothing to drop and so stays as it is. */
  readonly rows: readonly number[];
  /** The one pack that it comes from, if the digest of that can vouch for all its records. */
  readonly source?: (Container & { readonly pack: Pack }) | undefined;
}

/** The size of the packs in a regrouped run of this many bytes. */
export function packBytesFor(tuning: Tuning, runBytes: number): number {
  return Math.min(Math.max(smallPackBytes(tuning), runBytes / USUAL_PACKS), tuning.packBytes);
}

export const isUnchanged = ({ source, size }: PackPlan): boolean => source?.pack.size === size;

/** About how many bytes must be read to assemble the rows in this order, one task's worth at a time. */
function readingCost({ packBytes }: Tuning, inventory: Inventory, rows: readonly number[]): number {
  return sum(
    runsOf(rows, packBytes, (row) => inventory.recordSize(row)),
    (task) => {
      const spans = new Map<number, [start: number, end: number]>();
      for (const row of task) {
        const [container, start] = [inventory.number(row, FIELD.container), inventory.number(row, FIELD.offset)];
        const span = spans.get(container) ?? [start, start];
        span[0] = Math.min(span[0], start);
        span[1] = Math.max(span[1], start + inventory.recordSize(row));
        spans.set(container, span);
      }
      return sum(spans.values(), ([start, end]) => end - start + packBytes * REQUEST_SHARE);
    },
  );
}

/** Orders rows by owner. Where that would read a large, unordered source too often, it orders a window at a time. */
async function groupByOwner(
  { tuning, clock }: Context,
  inventory: Inventory,
  rows: number[],
  ownerOf: (row: number) => number,
): Promise<number[]> {
  const worked = takingTurns(clock);
  const byOwner = async (some: readonly number[]): Promise<number[]> => {
    const pairs = new Uint32Array(2 * some.length);
    for (let index = 0; index < some.length; index++) {
      pairs[2 * index] = at(some, index);
      pairs[2 * index + 1] = ownerOf(at(some, index));
      if (index % QUICK_ROWS === QUICK_ROWS - 1) await worked(QUICK_ROWS);
    }
    const sorted = await sortByKey(pairs, OWNER_BITS, worked);
    return some.map((_, index) => at(sorted, 2 * index));
  };
  const windows = runsOf(rows, WINDOW_PACKS * tuning.packBytes, (row) => inventory.recordSize(row));
  const all = await byOwner(rows);
  if (
    windows.length <= 1 ||
    readingCost(tuning, inventory, all) <= MOST_READ_FACTOR * readingCost(tuning, inventory, rows)
  )
    return all;
  return (await pMap(windows, byOwner, { concurrency: 1 })).flat();
}

interface Share {
  readonly container: Container;
  readonly rows: number[];
  size: number;
}

/** What each container keeps, for those that keep anything. */
async function sharesOf({ clock }: Context, inventory: Inventory, kept: readonly number[]): Promise<Share[]> {
  const shares = inventory.containers.map((container): Share => ({ container, rows: [], size: 0 }));
  const worked = takingTurns(clock, QUICK_ROWS);
  for (let start = 0; start < kept.length; start += QUICK_ROWS) {
    const slice = kept.slice(start, start + QUICK_ROWS);
    for (const row of slice) {
      const share = at(shares, inventory.number(row, FIELD.container));
      share.rows.push(row);
      share.size += inventory.recordSize(row);
    }
    await worked(slice.length);
  }
  return shares.filter(({ rows }) => rows.length > 0);
}

/**
 * Decides which packs the rows of a new run go in. It reads and writes nothing. Runs that are merged are regrouped by
 * owner. Any other pack that is not small keeps to itself, since that costs least.
 */
export async function layOutPacks(
  ctx: Context,
  { inventory, isSuspect, base }: Blueprint,
  kept: readonly number[],
  ownerOf: (row: number) => number,
): Promise<{ packs: PackPlan[]; isGrouped: boolean }> {
  const smallest = smallPackBytes(ctx.tuning);
  const shares = await sharesOf(ctx, inventory, kept);
  const staysApart = ({ container: { pack, run }, size }: Share): boolean =>
    pack !== undefined && !(base && run !== undefined) && (size >= smallest / 2 || shares.length === 1);

  const worked = takingTurns(ctx.clock);
  const plans: PackPlan[] = [];
  const movers: number[][] = [];
  for (const share of shares) {
    const { container, rows, size } = share;
    const { pack } = container;
    const plan = { size, rows, source: pack && !isSuspect(container) ? { ...container, pack } : undefined };
    if (!staysApart(share)) movers.push(inStoredOrder(inventory, rows));
    else plans.push(isUnchanged(plan) ? plan : { ...plan, rows: inStoredOrder(inventory, rows) });
    await worked(rows.length);
  }

  const sizeOf = (row: number): number => inventory.recordSize(row);
  const grouped = await groupByOwner(ctx, inventory, movers.flat(), ownerOf);
  const packBytes = packBytesFor(ctx.tuning, sum(grouped, sizeOf));
  const regrouped = runsOf(grouped, packBytes, sizeOf).map((rows) => ({ size: sum(rows, sizeOf), rows }));
  return { packs: [...plans, ...regrouped], isGrouped: sum(plans, ({ size }) => size) <= smallest };
}
