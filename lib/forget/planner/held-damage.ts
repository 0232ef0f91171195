import { at } from "../../kernel/common/collections.ts";
import { NO_BYTES } from "../../kernel/graft/record.ts";
import type { Context } from "../../kernel/ports/context.ts";
import type { Inventory } from "../../storage/catalog/inventory.ts";
import { stubRows } from "../../storage/catalog/stubs.ts";
import { relink } from "../../storage/image/relink.ts";
import { measureObject, remainsOf, stubDamaged, stubOpaque } from "../../storage/image/remains.ts";
import { isCatalogKey, isTailKey, VANISHED } from "../../storage/image/unreadable.ts";
import type { JournalEntry } from "../../storage/journal/entry.ts";
import type { Hold } from "../../storage/journal/holds.ts";
import { liveSite } from "../../store/access/seen-tail.ts";
import { heldRows, objectHolds } from "./held-rows.ts";
import { type Losses, lostRowsWhere, markDamage, recoverTail, straysOf, stubPrerequisites } from "./losses.ts";

/** Keeps a tail object that cannot be read as a stub, with its bytes if it still has any. */
async function keepUnreadable(ctx: Context, head: JournalEntry, inventory: Inventory, row: number): Promise<void> {
  const site = liveSite(ctx, head);
  const key = inventory.name(row);
  const remains = await measureObject(ctx, { bucket: "content", key });
  if (remains) stubOpaque(inventory, site, key, remains);
  else
    inventory.setStub(row, { ...inventory.entry(row), ...remainsOf(NO_BYTES), nameHandle: VANISHED }, undefined, site);
}

interface Terms {
  readonly holds: readonly Hold[];
  readonly suspected: readonly number[];
  readonly losses: Losses;
  /** Treats all damage as that to held data. */
  readonly keepsAll: boolean;
}

/**
 * Turns damage to held data into stubs, which carry whatever bytes remain into the next image. Held data may not be
 * given up, so its damage would otherwise block every Forget until the hold is released. Other damage still blocks.
 */
export async function keepHeldDamage(
  ctx: Context,
  head: JournalEntry,
  inventory: Inventory,
  { holds, suspected, losses, keepsAll }: Terms,
): Promise<void> {
  if ((holds.length === 0 && !keepsAll) || inventory.lost.size + suspected.length === 0) return;
  await markDamage(ctx, inventory, suspected);
  const identities = await relink(ctx, inventory);
  const holdOnObject = objectHolds(inventory, holds);
  const isObjectHeld = (key: string): boolean => keepsAll || holdOnObject(key) !== undefined;
  await recoverTail(ctx, head, inventory, losses, isObjectHeld);
  const heldBy = heldRows(inventory, holds);
  const isHeld = (row: number): boolean => keepsAll || heldBy(row) !== undefined;
  await stubDamaged(ctx, inventory, [...inventory.damaged].filter(isHeld));
  stubPrerequisites(ctx, head, inventory, identities, isHeld);
  const unreadable = lostRowsWhere(inventory, (key) => isTailKey(key) && isObjectHeld(key)).filter(
    (row) => !losses.discarded.has(row),
  );
  for (const row of unreadable) await keepUnreadable(ctx, head, inventory, row);
  const catalog = lostRowsWhere(inventory, isCatalogKey);
  if (unreadable.length + catalog.length === 0) return;
  const { sealed, uploads } = await straysOf(ctx, head, inventory);
  if (unreadable.length > 0) await keepWhole(ctx, head, inventory, uploads);
  // Only a restore can tell what lost catalog rows stood for. Until then, no approval may delete their packs.
  for (const row of sealed.length > 0 ? catalog : []) inventory.obscuring.add(row);
}

/** Keeps each of these objects whole as the payload of a stub, and returns the stubs' rows. */
export async function keepWhole(
  ctx: Context,
  head: JournalEntry,
  inventory: Inventory,
  keys: readonly string[],
): Promise<number[]> {
  const rows: number[] = [];
  for (const key of keys) {
    const remains = await measureObject(ctx, { bucket: "content", key });
    if (remains) rows.push(stubOpaque(inventory, liveSite(ctx, head), key, remains));
  }
  return rows;
}

/**
 * Lets a backup do without the catalog rows that the store cannot read. Their packs stay in the store, for a restore to
 * judge. Each record that was `added` from an older backup, and each stub, is taken to be one of them.
 */
export function leaveOutLostRows(inventory: Inventory, losses: Losses, added: readonly number[]): void {
  const rows = lostRowsWhere(inventory, isCatalogKey);
  for (const row of rows) losses.discarded.add(row);
  const missing = rows.length - new Set([...added, ...stubRows(inventory)]).size;
  if (missing > 0) losses.vanished.set(inventory.name(at(rows, 0)), missing);
}
