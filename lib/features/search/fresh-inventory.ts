import pLimit from "p-limit";
import { perContext } from "../../kernel/ports/per-context.ts";
import type { Inventory } from "../../storage/catalog/inventory.ts";
import type { ImageReader } from "../../storage/image/image-reader.ts";
import { loadExpectedInventory } from "../../store/access/seen-tail.ts";

const queueOf = perContext(() => pLimit(1));

/**
 * Calls `look` with the whole inventory as it is stored now, since a cached one would hide new damage. Calls take turns,
 * so that memory does not follow the number of searches.
 */
export function lookAfresh<T>({ ctx, head }: ImageReader, look: (inventory: Inventory) => T | Promise<T>): Promise<T> {
  return queueOf(ctx)(async () => look(await loadExpectedInventory(ctx, head)));
}
