import { LRUCache } from "lru-cache";
import { MINUTE } from "../../kernel/common/time.ts";
import { perContext } from "../../kernel/ports/per-context.ts";
import type { ImageReader } from "../../storage/image/image-reader.ts";
import type { Inventory } from "../../storage/image/inventory.ts";
import { loadTail } from "../../storage/image/load-inventory.ts";
import { peopleChangesOf } from "../../storage/journal/people.ts";
import { linkLate } from "../person-records/links.ts";
import { loadExpectedInventory } from "./seen-tail.ts";

const keptOf = perContext(() => new LRUCache<string, Inventory>({ max: 1, ttl: MINUTE, ttlAutopurge: true }));
const queuesOf = perContext(() => new Map<string, Promise<unknown>>());

/**
 * Answers a question from the image's whole graph, which `look` must not change or keep. The graph is kept for the
 * next question, and then only takes in what is new in the tail. Plans and checks never use it: they must meet damage.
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
  // Taken out, so that no other call sees it half updated, and another image's is not held beside this one.
  kept.clear();
  if (known) linkLate(known, await peopleChangesOf(ctx, head), await loadTail(ctx, known, site));
  const inventory = known ?? (await loadExpectedInventory(ctx, head));
  if (inventory.lost.size === 0) kept.set(site.prefix, inventory);
  for (const key of inventory.tailKeys) image.met.add(key);
  return look(inventory);
}
