import pMap from "p-map";
import { at } from "../../kernel/common/collections.ts";
import type { Context } from "../../kernel/ports/context.ts";
import type { BaseWindow } from "../base/base-window.ts";
import { loadBase } from "../base/load-runs.ts";
import type { TailRecord } from "../catalog/drafts.ts";
import { unlessDamaged } from "../catalog/entry.ts";
import { Inventory } from "../catalog/inventory.ts";
import { awaitingRemoval } from "../journal/deletes.ts";
import type { Image, JournalEntry } from "../journal/entry.ts";
import { handlesFor } from "../journal/handles.ts";
import type { Bucket } from "../layout.ts";
import { imageAt, type Site, tailRoot } from "../layout.ts";
import { isMarkerKey } from "./batch-keys.ts";
import { KnownTail } from "./known-tail.ts";
import type { Marker } from "./markers.ts";
import { readMarker } from "./markers.ts";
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
  const { handles } = inventory;
  const rows: number[] = [];
  const knownLost = new Set(inventory.lost);
  let matched = 0;
  for (let wanted = expected; ; wanted = []) {
    const listed = (await site.objects.list(tailRoot(site))).map(({ key }) => key);
    const fresh = [...new Set([...listed, ...wanted])].filter((key) => !inventory.tailKeys.has(key));
    const present = new Set(listed);
    const read = (key: string): Promise<TailRecord[] | Marker | undefined> =>
      isMarkerKey(key) ? readMarker(ctx, handles, site, key) : readTailObject(ctx, handles, site, key);
    const objects = await pMap(fresh, (key) => (present.has(key) ? unlessDamaged(read(key)) : undefined), {
      concurrency: TAIL_CONCURRENCY,
    });
    // A listing can show a write whose put has not returned. No later call may answer from an index that lacks it.
    const known = ctx.seesEveryWrite ? KnownTail.ifAny({ ctx, handles, site }) : undefined;
    for (const [index, content] of objects.entries()) {
      const key = at(fresh, index);
      inventory.tailKeys.add(key);
      if (!content) rows.push(inventory.addUnreadable(key));
      else if (!Array.isArray(content)) inventory.tail.addDeletions(content.values());
      else for (const row of inventory.addTailObject(site, key, content)) rows.push(row);
      if (Array.isArray(content)) known?.add(key, content);
      else if (content) known?.add(key, [], content);
    }
    inventory.settleTail();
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
  inventory.deletedEarlier = await awaitingRemoval(ctx, head);
  await loadTail(ctx, inventory, imageAt(ctx, "content", head.store, head.image.name));
  return inventory;
}
