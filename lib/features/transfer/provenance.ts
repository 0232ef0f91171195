import pMap from "p-map";
import type { Digest } from "../../kernel/common/digest.ts";
import type { Context } from "../../kernel/ports/context.ts";
import type { Graph } from "../../storage/catalog/graph.ts";
import { type Handle, HandleSet, handlesFor } from "../../storage/journal/handles.ts";
import { pin, pinned } from "../../storage/journal/pins.ts";
import { RESERVED_PREFIX } from "../../store/saves/save.ts";

// The witness notes, as handles, which reserved revisions a store has exported. An import can then tell that they are
// the store's own, even after its content and tables are lost.

/** Holds the notes of version 0.1. Nothing is added there, so that it stays cheap to list whole. */
export const FIRST_NOTES_ROOT = "exported/";
const RESERVED_ROOT = "reserved/";

const NOTE = Buffer.from(JSON.stringify({ format: 1 }));

/** Whether a handle stands for one of the product's own revisions that this store has exported. */
export async function exportedReserved(ctx: Context, store: string): Promise<(handle: Handle) => boolean> {
  const roots = [`${RESERVED_ROOT}${store}/`, `${FIRST_NOTES_ROOT}${store}/reserved/`];
  const notes = (await pMap(roots, (root) => ctx.witness.list(root))).flat();
  const read = async ({ key }: { key: string }): Promise<HandleSet> =>
    new HandleSet(await pinned(ctx, store, key.slice(key.lastIndexOf("/") + 1)));
  const sets = await pMap(notes, read, { concurrency: 16 });
  return (handle) => sets.some((set) => set.has(handle));
}

/** The stores that have exported any of these reserved revisions. It asks every store, so it is for rare use. */
export async function exportersOf(ctx: Context, digests: readonly Digest[]): Promise<string[]> {
  const stores = new Set((await pMap([RESERVED_ROOT, FIRST_NOTES_ROOT], (root) => ctx.witness.folders(root))).flat());
  const ifExporter = async (store: string): Promise<string[]> => {
    const [isOwn, handles] = await Promise.all([exportedReserved(ctx, store), handlesFor(ctx, store)]);
    return digests.some((digest) => isOwn(handles("object", digest))) ? [store] : [];
  };
  return (await pMap(stores, ifExporter, { concurrency: 16 })).flat();
}

export function reservedRows(graph: Graph): number[] {
  return graph.rowsWhere((row) => graph.kind(row) === "revision" && graph.names.startsWith(row, RESERVED_PREFIX));
}

export async function noteReserved(ctx: Context, store: string, inventory: Graph): Promise<void> {
  const rows = reservedRows(inventory);
  if (rows.length === 0) return;
  const isNoted = await exportedReserved(ctx, store);
  const fresh = HandleSet.of(rows.map((row) => inventory.handle(row)).filter((handle) => !isNoted(handle)));
  if (fresh.size === 0) return;
  await ctx.witness.put(`${RESERVED_ROOT}${store}/${await pin(ctx, store, fresh.bytes)}`, NOTE, { ifAbsent: true });
}
