import pMap from "p-map";
import { at, sum } from "../../kernel/common/collections.ts";
import type { Digest } from "../../kernel/common/digest.ts";
import { hasCode } from "../../kernel/errors/errors.ts";
import type { Context } from "../../kernel/ports/context.ts";
import { readDescriptor } from "../base/descriptor.ts";
import { readBlocks } from "../base/former-catalog.ts";
import { lostEntry } from "../catalog/drafts.ts";
import { damaged } from "../catalog/entry.ts";
import { Inventory } from "../catalog/inventory.ts";
import type { Image, JournalEntry } from "../journal/entry.ts";
import { handlesFor } from "../journal/handles.ts";
import type { Bucket } from "../layout.ts";
import { descriptorKey, imageAt, packKey, type Site, tailRoot } from "../layout.ts";
import { readTailObject, TAIL_CONCURRENCY } from "./tail.ts";

/**
 * Turns damage into `undefined`. Any other error is thrown, since a passing fault must never be mistaken for a loss.
 */
export async function unlessDamaged<T>(reading: Promise<T>): Promise<T | undefined> {
  try {
    return await reading;
  } catch (error) {
    if (hasCode(error, "damaged", "lost")) return undefined;
    throw error;
  }
}

/** Loads the base into an empty inventory. It must be empty, because the catalog's edges are row numbers. */
async function loadBase(ctx: Context, inventory: Inventory, site: Site, pin: Digest): Promise<void> {
  const descriptor = await unlessDamaged(readDescriptor(site, pin));
  if (!descriptor) return void inventory.addUnreadable(descriptorKey(site));
  for (const [number, pack] of descriptor.packs.entries()) {
    inventory.containers.push({ site, key: pack.key ?? packKey(site, number), pack });
  }
  // The margin spares a copy of every row when the tail is added.
  inventory.reserve(Math.ceil(sum(descriptor.shards, ({ rows }) => rows) * 1.06));
  for await (const block of readBlocks(ctx, site, descriptor.shards)) {
    if (Buffer.isBuffer(block)) {
      inventory.appendBlock(block);
      continue;
    }
    for (let count = 0; count < block.lostRows; count++) {
      const row = inventory.length;
      inventory.setEntry(row, lostEntry(inventory.handles("unreadable", `${block.key}#${row}`), block.key));
      inventory.lost.add(row);
    }
  }
}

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
): Promise<number[]> {
  const rows: number[] = [];
  const knownLost = new Set(inventory.lost);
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

export function assertWhole(inventory: Inventory): Inventory {
  for (const row of inventory.lost) throw damaged(`(${inventory.name(row)})`, "is missing or unreadable");
  return inventory;
}
