import { LRUCache } from "lru-cache";
import { MINUTE } from "../../kernel/common/time.ts";
import { perContext } from "../../kernel/ports/per-context.ts";
import { isReadWhole } from "../../storage/base/merge-policy.ts";
import { unlessDamaged } from "../../storage/catalog/entry.ts";
import type { Inventory } from "../../storage/catalog/inventory.ts";
import type { ImageReader } from "../../storage/image/image-reader.ts";
import { loadTail } from "../../storage/image/load-inventory.ts";
import { hasWrongIndex } from "../../storage/image/wrong-index.ts";
import { peopleChangesOf } from "../../storage/journal/people.ts";
import { linkLate } from "../person-records/links.ts";
import { loadAround, type Neighbourhood } from "./neighbourhood.ts";
import { loadExpectedInventory } from "./seen-tail.ts";

const keptOf = perContext(() => new LRUCache<string, Inventory>({ max: 1, ttl: MINUTE, ttlAutopurge: true }));
const queuesOf = perContext(() => new Map<string, Promise<unknown>>());

/**
 * Calls `look` with the image's whole inventory, which it must not change or keep. The inventory is cached, and the
 * next call loads only what is new in the tail. Plans and checks must not use this, since the cache would hide new
 * damage.
 */
export function lookInInventory<T>(image: ImageReader, look: (inventory: Inventory) => T): Promise<T> {
  // Questions about one image take turns, so that many at once load its graph once.
  const queues = queuesOf(image.ctx);
  const { prefix } = image.site;
  const ask = (): Promise<T> => lookAlone(image, look);
  const answer: Promise<T> = (queues.get(prefix)?.then(ask, ask) ?? ask()).finally(() => {
    if (queues.get(prefix) === answer) queues.delete(prefix);
  });
  queues.set(prefix, answer);
  return answer;
}

async function lookAlone<T>(image: ImageReader, look: (inventory: Inventory) => T): Promise<T> {
  const { ctx, head, site } = image;
  const kept = keptOf(ctx);
  const known = kept.get(site.prefix);
  // Empty the cache first, so that no other call sees a half-updated inventory and two are never in memory at once.
  kept.clear();
  if (known) linkLate(known, await peopleChangesOf(ctx, head), await loadTail(ctx, known, site));
  const inventory = known ?? (await loadExpectedInventory(ctx, head));
  if (inventory.lost.size === 0) kept.set(site.prefix, inventory);
  for (const key of inventory.tailKeys) image.met.add(key);
  return look(inventory);
}

/** Lets `answer` load what it needs of a large store. It gives nothing if the whole inventory is needed instead. */
export async function answerFromPart<T>(
  image: ImageReader,
  answer: (around: Neighbourhood) => Promise<T>,
): Promise<T | undefined> {
  const load = (around: Neighbourhood): Promise<T> => {
    for (const key of around.inventory.tailKeys) image.met.add(key);
    return answer(around);
  };
  const { ctx, head } = image;
  if (isReadWhole(ctx, head)) return undefined;
  const [isWrong, found] = await Promise.all([
    hasWrongIndex(ctx, head),
    unlessDamaged(loadAround(ctx, head, { load })),
  ]);
  return isWrong ? undefined : found;
}

/**
 * Like `lookInInventory`, for a question that needs only part of the graph. In a large store `load` fetches that part,
 * and `look` must then keep to it.
 */
export async function lookAround<T>(
  image: ImageReader,
  load: (around: Neighbourhood) => Promise<unknown>,
  look: (inventory: Inventory) => T,
): Promise<T> {
  const loadPart = async (around: Neighbourhood): Promise<Inventory> => {
    await load(around);
    return around.inventory;
  };
  const inventory = await answerFromPart(image, loadPart);
  return inventory ? look(inventory) : lookInInventory(image, look);
}

/** Like `lookAround`, for a question about stubs or lost rows. A store that has any is loaded whole. */
export function lookForIrregular<T>(image: ImageReader, look: (inventory: Inventory) => T): Promise<T> {
  return lookAround(image, async () => {}, look);
}
