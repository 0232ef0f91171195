import pMap from "p-map";
import { at } from "../../kernel/common/collections.ts";
import type { Context } from "../../kernel/ports/context.ts";
import type { BaseWindow } from "../base/base-window.ts";
import { loadBase } from "../base/load-runs.ts";
import { unlessDamaged } from "../catalog/entry.ts";
import { Inventory } from "../catalog/inventory.ts";
import type { Image, JournalEntry } from "../journal/entry.ts";
import { handlesFor } from "../journal/handles.ts";
import type { Bucket } from "../layout.ts";
import { imageAt, type Site, tailRoot } from "../layout.ts";
import { readTailObject, TAIL_CONCURRENCY } from "./tail.ts";

/**
 * Takes in the tail objects that are new, and returns the rows of their records.
 *
 * A listing is not a snapshot: it can show an object and miss its prerequisite. A writer sees the prerequisite
 * before it writes, so the next listing has it, and what is still absent then has really been lost. So have the
 * `expected` objects that are not listed.
 */
export async function loadTail(
  ctx: Context,
  inventory: Inventory,
  site: Site,
  expected: readonly string[] = [],
  window?: BaseWindow,
): Promise<number[]> {
  const rows: number[] = [];
  const knownLost = new Set(inventory.lost);
  let matched = 0;
  for (let wanted = expected; ; wanted = []) {
    const listed = (await site.objects.list(tailRoot(site))).map(({ key }) => key);
    const fresh = [...new Set([...listed, ...wanted])].filter((key) => !inventory.tailKeys.has(key));
    const present = new Set(listed);
    const objects = await pMap(
      fresh,
      (key) => (present.has(key) ? unlessDamaged(readTailObject(ctx, inventory.handles, site, key)) : undefined),
      { concurrency: TAIL_CONCURRENCY },
    );
    for (const [index, records] of objects.entries()) {
      const key = at(fresh, index);
      inventory.tailKeys.add(key);
      for (const row of records ? inventory.addTailObject(site, key, records) : [inventory.addUnreadable(key)]) {
        rows.push(row);
      }
    }
    await window?.matchTail(rows.slice(matched));
    matched = rows.length;
    const newlyLost = [...inventory.lost].filter((row) => !knownLost.has(row));
    if (newlyLost.length === 0) return rows;
    for (const row of newlyLost) knownLost.add(row);
  }
}

/** The sealed part of an image. A managed backup has no other. */
export async function loadSealed(ctx: Context, store: string, bucket: Bucket, image: Image): Promise<Inventory> {
  const inventory = new Inventory(await handlesFor(ctx, store));
  await loadBase(ctx, inventory, imageAt(ctx, bucket, store, image.name), image.descriptor);
  return inventory;
}

/** The live image, as far as a listing shows its tail. */
export async function loadLive(ctx: Context, head: JournalEntry): Promise<Inventory> {
  const inventory = await loadSealed(ctx, head.store, "content", head.image);
  await loadTail(ctx, inventory, imageAt(ctx, "content", head.store, head.image.name));
  return inventory;
}
