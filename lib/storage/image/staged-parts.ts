import { pMapIterable } from "p-map";
import { sha256 } from "../../kernel/common/digest.ts";
import type { Catalog } from "../catalog/catalog.ts";
import type { Pack } from "../catalog/inventory.ts";
import { Inventory } from "../catalog/inventory.ts";
import type { Handles } from "../journal/handles.ts";
import type { Lease } from "../journal/lease.ts";
import { packKey, partKey, type Site } from "../layout.ts";
import { decodeEnvelope, encodeEnvelope } from "./frame.ts";

// A staged part is a pack with a catalog block of its own, so that a replacement can take it over as it is. The block
// has a row for each record, in order, and then a "lost" row for each thing that they need from other parts.

export async function putPart(
  handles: Handles,
  site: Site,
  part: number,
  { block, records }: { readonly block: Catalog; readonly records: Buffer },
  lease: Lease,
): Promise<void> {
  const pack: Pack = { size: records.length, sha256: sha256(records) };
  await site.objects.put(packKey(site, part), records, { ifAbsent: true, sha256: pack.sha256, signal: lease() });
  const key = partKey(site, part);
  await site.objects.put(key, encodeEnvelope(handles, key, pack, block.encodeBlock()), {
    ifAbsent: true,
    signal: lease(),
  });
}

export async function readPart(handles: Handles, site: Site, part: number): Promise<Inventory | undefined> {
  const key = partKey(site, part);
  const bytes = await site.objects.get(key);
  if (!bytes) return undefined;
  const { value: pack, body } = decodeEnvelope<Pack>(handles, key, bytes);
  const inventory = new Inventory(handles).appendBlock(body);
  inventory.containers.push({ site, key: packKey(site, part), pack });
  for (const row of inventory.rowsWhere((row) => inventory.kind(row) === "lost")) inventory.lost.add(row);
  return inventory;
}

/** All the parts as one inventory, or `undefined` if one is absent. What none of them holds has a lost row. */
export async function loadStaged(
  handles: Handles,
  site: Site,
  parts: number,
  onPart?: (part: Inventory) => void,
): Promise<Inventory | undefined> {
  const staged = new Inventory(handles);
  const read = (part: number): Promise<Inventory | undefined> => readPart(handles, site, part);
  for await (const part of pMapIterable(Array(parts).keys(), read, { concurrency: 16 })) {
    if (!part) return undefined;
    onPart?.(part);
    staged.absorb(
      part,
      part.rowsWhere((row) => !part.lost.has(row)),
    );
  }
  return staged;
}
