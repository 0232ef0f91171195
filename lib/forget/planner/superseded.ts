import { groupBy } from "../../kernel/common/collections.ts";
import type { Graph } from "../../storage/catalog/graph.ts";
import type { Inventory } from "../../storage/catalog/inventory.ts";
import { SAVE_TIME_STEP } from "../../storage/catalog/save-order.ts";
import { type ForgottenSaves, noteForgottenSave } from "../../storage/journal/forgotten-saves.ts";
import type { Handle } from "../../storage/journal/handles.ts";
import { supersededHandle } from "../../storage/journal/tombstones.ts";
import { RESERVED_PREFIX } from "../../store/saves/save.ts";

// Forgetting an id's current revision must not make an older one current. So the newest survivor gets a tombstone
// that says it was superseded, and the witness keeps the forgotten save's time for revisions that a restore brings.

const isOrdinary = (graph: Graph, row: number): boolean =>
  graph.kind(row) === "revision" && !graph.names.startsWith(row, RESERVED_PREFIX);

export function newestSaves(graph: Graph, rows: Iterable<number>, saves: ForgottenSaves = new Map()): ForgottenSaves {
  for (const row of rows)
    if (isOrdinary(graph, row)) noteForgottenSave(saves, graph.nameHandle(row), graph.savedAt(row));
  return saves;
}

/** The tombstones for each id's newest surviving save, if a forgotten one is later. */
export function supersededHandles(
  inventory: Inventory,
  saves: ForgottenSaves,
  keeps: (row: number) => boolean,
): Handle[] {
  return [...saves].flatMap(([id, time]) => {
    const survivors = inventory.byName.all(id).filter(keeps);
    const newest = survivors.reduce((latest, row) => Math.max(latest, inventory.savedAt(row)), -Infinity);
    const rows = newest <= time ? survivors.filter((row) => inventory.savedAt(row) === newest) : [];
    return rows.map((row) => supersededHandle(inventory.handles, inventory.entry(row)));
  });
}

/**
 * Orders the rows added from a copy that has no save times: they go before any save of their id that the copy lacks. If
 * there is no such save and an id has several rows, nothing says which was current. Returns those ids, which must have
 * no current value.
 */
export function orderUntimed(live: Inventory, copy: Inventory, added: readonly number[]): ForgottenSaves {
  const unordered: ForgottenSaves = new Map();
  const revisions = added.filter((row) => isOrdinary(live, row));
  for (const [id, rows] of groupBy(revisions, (row) => live.nameHandle(row))) {
    const newer = live.byName.all(id).filter((row) => copy.byHandle.match(live, row) === undefined);
    const earliest = newer.reduce((time, row) => Math.min(time, live.savedAt(row)), Infinity);
    for (const row of rows) if (live.savedAt(row) >= earliest) live.setSavedAt(row, earliest - SAVE_TIME_STEP);
    if (newer.length === 0 && rows.length > 1) newestSaves(live, rows, unordered);
  }
  return unordered;
}
