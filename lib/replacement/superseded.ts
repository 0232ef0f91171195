import pMap from "p-map";
import { groupBy } from "../core/collections.ts";
import type { Context } from "../core/context.ts";
import { sha256 } from "../core/digest.ts";
import type { Graph } from "../image/graph.ts";
import type { Inventory } from "../image/inventory.ts";
import { SAVE_TIME_STEP } from "../image/save-order.ts";
import { HANDLE_BYTES, type Handle } from "../journal/handles.ts";
import { supersededHandle } from "../journal/tombstones.ts";
import { RESERVED_PREFIX } from "../store/save.ts";

// Forgetting an id's current revision must not make an older one current. So the newest survivor gets a tombstone
// that says it was superseded, and the witness keeps the forgotten save's time for revisions that a restore brings.

/** By the handle of an id: the time of a save of it that is forgotten. */
export type ForgottenSaves = Map<Handle, number>;

const ENTRY_BYTES = HANDLE_BYTES + 8;

const savesRoot = (store: string): string => `superseded/${store}/`;

const isOrdinary = (graph: Graph, row: number): boolean =>
  graph.kind(row) === "revision" && !graph.names.startsWith(row, RESERVED_PREFIX);

function note(saves: ForgottenSaves, id: Handle, time: number): void {
  saves.set(id, Math.max(saves.get(id) ?? -Infinity, time));
}

export function newestSaves(graph: Graph, rows: Iterable<number>, saves: ForgottenSaves = new Map()): ForgottenSaves {
  for (const row of rows) if (isOrdinary(graph, row)) note(saves, graph.nameHandle(row), graph.savedAt(row));
  return saves;
}

/** It holds whether or not the attempt retires, so no entry has to name it. */
export async function keepForgottenSaves(ctx: Context, store: string, saves: ForgottenSaves): Promise<void> {
  if (saves.size === 0) return;
  const bytes = Buffer.alloc(saves.size * ENTRY_BYTES);
  let offset = 0;
  for (const [id, time] of saves) offset = bytes.writeDoubleLE(time, offset + bytes.write(id, offset, "hex"));
  await ctx.witness.put(savesRoot(store) + sha256(bytes), bytes, { ifAbsent: true });
}

export async function readForgottenSaves(ctx: Context, store: string, ids: ReadonlySet<Handle>): Promise<ForgottenSaves> {
  const saves: ForgottenSaves = new Map();
  const read = async ({ key }: { key: string }): Promise<void> => {
    const bytes = await ctx.witness.get(key);
    for (let offset = 0; bytes && offset < bytes.length; offset += ENTRY_BYTES) {
      const id = bytes.toString("hex", offset, offset + HANDLE_BYTES);
      if (ids.has(id)) note(saves, id, bytes.readDoubleLE(offset + HANDLE_BYTES));
    }
  };
  await pMap(ids.size > 0 ? await ctx.witness.list(savesRoot(store)) : [], read, { concurrency: 16 });
  return saves;
}

/** The tombstones for each id's newest surviving save, if a forgotten one is later. */
export function supersededHandles(inventory: Inventory, saves: ForgottenSaves, keeps: (row: number) => boolean): Handle[] {
  return [...saves].flatMap(([id, time]) => {
    const survivors = inventory.byName.all(id).filter(keeps);
    const newest = survivors.reduce((latest, row) => Math.max(latest, inventory.savedAt(row)), -Infinity);
    const rows = newest <= time ? survivors.filter((row) => inventory.savedAt(row) === newest) : [];
    return rows.map((row) => supersededHandle(inventory.handles, inventory.entry(row)));
  });
}

/**
 * For rows that a copy without save times has added. They go before any save of their id that the copy lacks. If they
 * stay the newest and are several, nothing says which was current, so this gives the ids that must have no value.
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
