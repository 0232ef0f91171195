import type { Context } from "../../kernel/ports/context.ts";
import { FIELD } from "../catalog/catalog.ts";
import type { Inventory } from "../catalog/inventory.ts";
import { blobsRoot, packKey, poolRoot, type Site, uploadKey } from "../layout.ts";

/** Stored objects of the live image with bytes that no row accounts for. */
export interface Strays {
  /** Packs and large payloads whose catalog rows are lost. */
  readonly sealed: string[];
  /** Large payloads that no readable tail object names. */
  readonly uploads: string[];
}

export async function strayObjects(
  ctx: Context,
  inventory: Inventory,
  { store, site, pooled }: { store: string; site: Site; pooled: readonly string[] },
): Promise<Strays> {
  const accounted = new Map<string, number>();
  for (const row of inventory.rowsWhere((each) => !inventory.lost.has(each))) {
    const { key } = inventory.container(row);
    accounted.set(key, (accounted.get(key) ?? 0) + inventory.recordSize(row));
    const blob = inventory.isExternal(row) ? inventory.locate(row).blob : undefined;
    if (blob) accounted.set(blob, inventory.number(row, FIELD.size));
  }
  const listings = await Promise.all([site.prefix, poolRoot(store)].map((prefix) => ctx.content.list(prefix)));
  const keys = listings.flat().flatMap(({ key, size }) => (size > (accounted.get(key) ?? 0) ? key : []));
  const livePacks = new Set(pooled);
  const ownPacks = packKey(site, 0).slice(0, -1);
  return {
    sealed: keys.filter((key) => livePacks.has(key) || key.startsWith(ownPacks) || key.startsWith(blobsRoot(site))),
    uploads: keys.filter(
      (key) => key.startsWith(uploadKey(site, "")) && !accounted.has(key) && !inventory.tailUploads.has(key),
    ),
  };
}
