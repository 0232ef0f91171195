import { at, runsOf, sum } from "../core/collections.ts";
import { FIELD } from "../image/catalog.ts";
import type { Pack } from "../image/descriptor.ts";
import type { Container, Inventory } from "../image/inventory.ts";
import { inStoredOrder } from "../image/verify-rows.ts";
import type { Blueprint } from "./blueprint.ts";

/** Loose records are regrouped only within this many packs' worth, which bounds how often a batch is read. */
const WINDOW_PACKS = 4;

export interface PackPlan {
  readonly size: number;
  /** In the order in which they will lie, unless the pack has nothing to drop and so stays as it is. */
  readonly rows: readonly number[];
  /** The one pack that it comes from, if the digest of that can vouch for all its records. */
  readonly source?: (Container & { readonly pack: Pack }) | undefined;
}

export const isUnchanged = ({ source, size }: PackPlan): boolean => source?.pack.size === size;

/** The row at the far end of each row's first dependency, or of its stream. */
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

/** What derives from the same root lies together, so that forgetting one person dirties few packs. */
function grouped(inventory: Inventory, loose: number[], packBytes: number): number[] {
  const originOf = originsOf(inventory);
  return runsOf(loose, WINDOW_PACKS * packBytes, (row) => inventory.recordSize(row)).flatMap((window) =>
    window
      .map((row) => ({ row, origin: originOf(row) }))
      .sort((a, b) => a.origin - b.origin)
      .map(({ row }) => row),
  );
}

/** Decides which packs the kept rows go in. Pure. */
export function layOutPacks(
  { inventory, isSuspect }: Blueprint,
  kept: readonly number[],
  packBytes: number,
): PackPlan[] {
  const sizeOf = (rows: readonly number[]): number => sum(rows, (row) => inventory.recordSize(row));
  const rowsIn = inventory.containers.map((): number[] => []);
  for (const row of kept) at(rowsIn, inventory.number(row, FIELD.container)).push(row);
  const used = inventory.containers
    .map((container, index) => ({ container, rows: at(rowsIn, index), size: sizeOf(at(rowsIn, index)) }))
    .filter(({ rows }) => rows.length > 0);
  const isLarge = ({ size }: { size: number }): boolean => size >= packBytes / 2;
  const packed = used.filter(({ container }) => container.pack);
  const loose = used.filter(({ container }) => !container.pack).flatMap(({ rows }) => inStoredOrder(inventory, rows));
  // A large pack keeps to itself. Small ones are merged, unless there is nothing to merge one with.
  const small = packed.filter((source) => !isLarge(source));
  const merged = new Set(small.length > 1 || loose.length > 0 ? small : []);
  const movers = [
    ...[...merged].flatMap(({ rows }) => inStoredOrder(inventory, rows)),
    ...grouped(inventory, loose, packBytes),
  ];
  const alone = ({ container, rows, size }: (typeof used)[number]): PackPlan => {
    const { pack } = container;
    const plan = { size, rows, source: pack && !isSuspect(container) ? { ...container, pack } : undefined };
    return isUnchanged(plan) ? plan : { ...plan, rows: inStoredOrder(inventory, rows) };
  };
  return [
    ...packed.filter((source) => !merged.has(source)).map(alone),
    ...runsOf(movers, packBytes, (row) => inventory.recordSize(row)).map((rows) => ({ size: sizeOf(rows), rows })),
  ];
}
