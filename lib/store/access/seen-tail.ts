import type { Context } from "../../kernel/ports/context.ts";
import type { BaseWindow } from "../../storage/base/base-window.ts";
import type { Descriptor } from "../../storage/base/descriptor.ts";
import { loadBase } from "../../storage/base/load-runs.ts";
import { unlessDamaged } from "../../storage/catalog/entry.ts";
import { Inventory } from "../../storage/catalog/inventory.ts";
import { decodeHead, encodeFrame } from "../../storage/image/frame.ts";
import { notedKeys } from "../../storage/image/image-notes.ts";
import { loadTail } from "../../storage/image/load-inventory.ts";
import { awaitingRemoval } from "../../storage/journal/deletes.ts";
import type { JournalEntry } from "../../storage/journal/entry.ts";
import { handlesFor } from "../../storage/journal/handles.ts";
import type { Lease } from "../../storage/journal/lease.ts";
import { imageAt, type Site, seenKey, tailRoot, UNREADABLE_FOLDER } from "../../storage/layout.ts";
import { withLinks } from "../person-records/links.ts";

export function liveSite(ctx: Context, head: JournalEntry): Site {
  return imageAt(ctx, "content", head.store, head.image.name);
}

/** Stores the list of tail objects in the image. It backs up the writers' notes, in case the work table is lost. */
export async function noteTail(ctx: Context, head: JournalEntry, inventory: Inventory, lease: Lease): Promise<void> {
  if (inventory.tailKeys.size === 0) return;
  const site = liveSite(ctx, head);
  // Unreadable bytes are no write of their own, so nothing is missing once they have been mended.
  const keys = [...inventory.tailKeys].filter((key) => !key.startsWith(site.prefix + UNREADABLE_FOLDER));
  await site.objects.put(seenKey(site), encodeFrame(inventory.handles, keys), { signal: lease() });
}

async function notedTail(ctx: Context, head: JournalEntry): Promise<string[]> {
  const key = seenKey(liveSite(ctx, head));
  const bytes = await ctx.content.get(key);
  return bytes ? decodeHead<string[]>(await handlesFor(ctx, head.store), key, bytes) : [];
}

/** The keys of the tail objects that are known to have been stored. */
export async function expectedTail(ctx: Context, head: JournalEntry): Promise<string[]> {
  const [seen = [], written] = await Promise.all([
    unlessDamaged(notedTail(ctx, head)),
    notedKeys(ctx, tailRoot(liveSite(ctx, head))),
  ]);
  return [...new Set([...seen, ...written])];
}

/** Takes in the live tail, with a lost row for each object that it should have and lacks. */
export async function loadExpectedTail(
  ctx: Context,
  head: JournalEntry,
  inventory: Inventory,
  window?: BaseWindow,
): Promise<void> {
  const site = liveSite(ctx, head);
  inventory.deletedEarlier = await awaitingRemoval(ctx, head);
  const [expected] = await Promise.all([expectedTail(ctx, head), loadTail(ctx, inventory, site, [], window)]);
  // A listing is not a snapshot, so an object counts as lost only if a second one misses it too.
  const unlisted = expected.filter((key) => !inventory.tailKeys.has(key));
  if (unlisted.length > 0) await loadTail(ctx, inventory, site, unlisted, window);
}

/** All of the live image, with the edges of merges and attributions, and its descriptor unless that is damaged. */
export async function loadExpectedImage(
  ctx: Context,
  head: JournalEntry,
): Promise<{ inventory: Inventory; descriptor: Descriptor | undefined }> {
  const inventory = new Inventory(await handlesFor(ctx, head.store));
  const descriptor = await loadBase(ctx, inventory, liveSite(ctx, head), head.image.descriptor);
  await loadExpectedTail(ctx, head, inventory);
  return { inventory: await withLinks(ctx, head, inventory), descriptor };
}

export async function loadExpectedInventory(ctx: Context, head: JournalEntry): Promise<Inventory> {
  return (await loadExpectedImage(ctx, head)).inventory;
}
