import pMap from "p-map";
import type { Context } from "../core/context.ts";
import type { Digest } from "../core/digest.ts";
import type { Graph } from "../image/graph.ts";
import { type Handle, HandleSet, handlesFor } from "../journal/handles.ts";
import { pin, pinned } from "../journal/pins.ts";
import { RESERVED_PREFIX } from "../store/save.ts";

// What a store has let out is noted in the witness, as handles, so that it is known when content and tables are lost.

const NOTE = Buffer.from(JSON.stringify({ format: 1 }));

const reservedRoot = (store: string): string => `exported/${store}/reserved/`;

/** Whether a handle stands for one of the product's own revisions that this store has exported. */
export async function exportedReserved(ctx: Context, store: string): Promise<(handle: Handle) => boolean> {
  const root = reservedRoot(store);
  const read = async ({ key }: { key: string }): Promise<HandleSet> =>
    new HandleSet(await pinned(ctx, store, key.slice(root.length)));
  const sets = await pMap(await ctx.witness.list(root), read, { concurrency: 16 });
  return (handle) => sets.some((set) => set.has(handle));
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
  await ctx.witness.put(reservedRoot(store) + (await pin(ctx, store, fresh.bytes)), NOTE, { ifAbsent: true });
}

/** With the store's name, these two decide every byte of a bundle. */
export interface BundleIdentity {
  readonly generation: string;
  readonly manifest: Digest;
}

async function bundleKey(ctx: Context, store: string, { generation, manifest }: BundleIdentity): Promise<string> {
  return `exported/${store}/bundles/${(await handlesFor(ctx, store))("bundle", `${manifest}${generation}`)}`;
}

export async function noteBundle(ctx: Context, store: string, bundle: BundleIdentity): Promise<void> {
  await ctx.witness.put(await bundleKey(ctx, store, bundle), NOTE, { ifAbsent: true });
}

export async function wroteBundle(ctx: Context, store: string, bundle: BundleIdentity): Promise<boolean> {
  return (await ctx.witness.get(await bundleKey(ctx, store, bundle))) !== undefined;
}
