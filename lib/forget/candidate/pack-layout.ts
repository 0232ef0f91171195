import { at, runsOf, sum } from "../../kernel/common/collections.ts";
import type { Context } from "../../kernel/ports/context.ts";
import { takingTurns } from "../../kernel/ports/turns.ts";
import type { Pack } from "../../storage/base/descriptor.ts";
import { FIELD } from "../../storage/catalog/catalog.ts";
import type { Container, Inventory } from "../../storage/catalog/inventory.ts";
import { inStoredOrder } from "../../storage/image/verify-rows.ts";
import type { Blueprint } from "../planner/blueprint.ts";

/** Loose records are regrouped only within this many packs' worth, which bounds how often a batch is read. */
const WINDOW_PACKS = 4;
/** How many rows are assigned to their containers before other work gets a turn. */
const QUICK_ROWS = 2 ** 16;

export interface PackPlan {
  readonly size: number;
  /** In the order in which they will lie, unless the pack has nothing to drop and so stays as it is. */
  readonly rows: readonly number[];
  /** The one pack that it comes from, if the digest of that can vouch for all its records. */
  readonly source?: (Container & { readonly pack: Pack }) | undefined;
}

export const isUnchanged = ({ source, size }: PackPlan): boolean => source?.pack.size === size;

/**
 * For each row, the root that it derives from, found by following first dependencies. For a decision, its stream's
 * first.
 */
function originsOf(inventory: Inventory): (row: number) => number {
  const origins = new Map<number, number>();
  return (start) => {
    const path: number[] = [];
    let row = start;
    while (!origins.has(row)) {
      path.push(row);
      const needs = inventory.needs(row);
      const next = inventory.kind(row) === "decision" ? needs[1] : needs[0];
      if (next === undefined) origins.set(row, row);
      else row = next;
    }
    const origin = origins.get(row) ?? row;
    for (const step of path) origins.set(step, origin);
    return origin;
  };
}

/** Orders loose rows so that those with the same root lie together. Forgetting one person then rewrites few packs. */
function grouped(inventory: Inventory, loose: number[], packBytes: number): number[] {
  const originOf = originsOf(inventory);
  return runsOf(loose, WINDOW_PACKS * packBytes, (row) => inventory.recordSize(row)).flatMap((window) =>
    window
      .map((row) => ({ row, origin: originOf(row) }))
      .sort((a, b) => a.origin - b.origin)
      .map(({ row }) => row),
  );
}

interface Share {
  readonly container: Container;
  readonly rows: number[];
  size: number;
}

/** The kept rows of each container that has any. */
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

/** Decides which packs the kept rows go in. It reads and writes nothing. */
export async function layOutPacks(ctx: Context, blueprint: Blueprint, kept: readonly number[]): Promise<PackPlan[]> {
  const { inventory, isSuspect } = blueprint;
  const { packBytes } = ctx.tuning;
  const shares = await sharesOf(ctx, inventory, kept);
  const packed = shares.filter(({ container }) => container.pack);
  const loose = shares.filter(({ container }) => !container.pack).flatMap(({ rows }) => inStoredOrder(inventory, rows));
  // A large pack stays separate. Small ones are merged, unless there is only one and no loose rows.
  const small = packed.filter(({ size }) => size < packBytes / 2);
  const merged = new Set(small.length > 1 || loose.length > 0 ? small : []);
  const worked = takingTurns(ctx.clock);
  const plans: PackPlan[] = [];
  for (const { container, rows, size } of packed.filter((share) => !merged.has(share))) {
    const { pack } = container;
    const plan = { size, rows, source: pack && !isSuspect(container) ? { ...container, pack } : undefined };
    plans.push(isUnchanged(plan) ? plan : { ...plan, rows: inStoredOrder(inventory, rows) });
    await worked(rows.length);
  }
  const movers = [
    ...[...merged].flatMap(({ rows }) => inStoredOrder(inventory, rows)),
    ...grouped(inventory, loose, packBytes),
  ];
  const sizeOf = (row: number): number => inventory.recordSize(row);
  return [...plans, ...runsOf(movers, packBytes, sizeOf).map((rows) => ({ size: sum(rows, sizeOf), rows }))];
}
