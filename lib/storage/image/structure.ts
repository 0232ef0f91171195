import pMap from "p-map";
import type { ObjectStore } from "../../kernel/ports/object-store.ts";
import { FIELD } from "../catalog/catalog.ts";
import type { Container, Inventory } from "../catalog/inventory.ts";
import type { Bucket } from "../layout.ts";

export type StructuralFault = "unreadable" | "missing" | "wrong-size";

/** The folders that hold a container and its payloads. A pooled pack lies outside its image, in `packs/STORE/`. */
function foldersOf({ site, key }: Container): string[] {
  return key.startsWith(site.prefix) ? [site.prefix] : [site.prefix, `${key.split("/", 2).join("/")}/`];
}

/** Lists each folder once, and gives the size of any object in them. */
async function storedSizes(
  containers: readonly Container[],
): Promise<(bucket: Bucket, key: string) => number | undefined> {
  const folders = new Map<string, { bucket: Bucket; objects: ObjectStore; folder: string }>();
  for (const container of containers) {
    const { bucket, objects } = container.site;
    for (const folder of foldersOf(container)) folders.set(`${bucket}/${folder}`, { bucket, objects, folder });
  }
  const sizes: Record<Bucket, Map<string, number>> = { content: new Map(), backups: new Map() };
  await pMap(folders.values(), async ({ bucket, objects, folder }) => {
    for (const { key, size } of await objects.list(folder)) sizes[bucket].set(key, size);
  });
  return (bucket, key) => sizes[bucket].get(key);
}

/** The rows that the catalog and the listings show to be damaged, with no payload read. They may lie in several images. */
export async function structuralFaults(inventory: Inventory): Promise<Map<number, StructuralFault>> {
  const sizeOf = await storedSizes(inventory.containers);
  const faultOf = (row: number): StructuralFault | undefined => {
    if (inventory.lost.has(row)) return "unreadable";
    if (inventory.isStub(row) && inventory.recordSize(row) === 0 && !inventory.isExternal(row)) return undefined;
    const { site, key, pack } = inventory.container(row);
    const size = sizeOf(site.bucket, key);
    if (size === undefined) return "missing";
    if (size < inventory.number(row, FIELD.offset) + inventory.recordSize(row)) return "wrong-size";
    if (pack && size > pack.size) return "wrong-size";
    if (!inventory.isExternal(row)) return undefined;
    const blobSize = sizeOf(site.bucket, inventory.locate(row).blob ?? "");
    if (blobSize === undefined) return "missing";
    return blobSize === inventory.number(row, FIELD.size) ? undefined : "wrong-size";
  };
  const faults = new Map<number, StructuralFault>();
  for (const row of inventory.rows()) {
    const fault = faultOf(row);
    if (fault) faults.set(row, fault);
  }
  return faults;
}
