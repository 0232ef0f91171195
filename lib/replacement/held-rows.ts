import type { Graph } from "../image/graph.ts";
import type { Inventory } from "../image/inventory.ts";
import type { Hold } from "../journal/holds.ts";
import { holdOf, personRows } from "../subjects/record.ts";

/** The id of what keeps a row from being forgotten for now, if anything does. */
export type HeldBy = (row: number) => string | undefined;

/** A hold on a person covers all that erasing them would take, their selections and streams included. */
function coveredRows(graph: Graph, { scope, name }: Hold & { scope: "id" | "subject" }): Iterable<number> {
  return scope === "subject" ? graph.cascade(personRows(graph, [name])).keys() : graph.byName.all(name);
}

/** Whatever is held keeps its dependencies, and a held person their aliases, by which a request finds them again. */
export function heldRows(inventory: Inventory, holds: readonly Hold[]): HeldBy {
  const held = new Map<number, string>();
  for (const hold of holds) {
    if (hold.scope === "store") return () => hold.id;
    for (const row of inventory.closure(coveredRows(inventory, hold))) held.set(row, hold.id);
  }
  if (held.size === 0) return () => undefined;
  return (row) => holdOf(inventory, held, row);
}
