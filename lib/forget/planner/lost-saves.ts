import type { Context } from "../../kernel/ports/context.ts";
import { SAVE_TIME_STEP } from "../../storage/catalog/save-order.ts";
import { revisionsRoot } from "../../storage/image/tail.ts";
import { notedWrites } from "../../storage/image/tail-notes.ts";
import { idAtKey, objectStubs } from "../../storage/image/unreadable.ts";
import { type ForgottenSaves, noteForgottenSave } from "../../storage/journal/forgotten-saves.ts";
import type { Handle } from "../../storage/journal/handles.ts";
import { liveSite } from "../../store/access/seen-tail.ts";
import type { Blueprint } from "./blueprint.ts";
import { supersededHandles } from "./superseded.ts";

/**
 * Tombstones that keep an older revision from becoming current when an id's latest save is unreadable. Until now,
 * reading that id fails. The next image has at most a stub of the save's object, so the older revision would show.
 */
export async function supersededByLostSaves(ctx: Context, blueprint: Blueprint): Promise<Handle[]> {
  const { head, inventory, losses, keeps } = blueprint;
  const root = revisionsRoot(liveSite(ctx, head));
  const keys = [...inventory.lost, ...objectStubs(inventory)]
    .filter((row) => !losses.discarded.has(row))
    .map((row) => inventory.name(row))
    .filter((key) => key.startsWith(root));
  if (keys.length === 0) return [];
  const notes = await notedWrites(ctx, root);
  const saves: ForgottenSaves = new Map();
  for (const key of keys) {
    const id = idAtKey(key);
    // Date it one step early, so that it does not supersede its own record if a backup has brought that back. Without a
    // note its time is unknown, and the head's time stands in.
    if (id) noteForgottenSave(saves, id, (notes.get(key)?.savedAt ?? head.at) - SAVE_TIME_STEP);
  }
  return [...saves].flatMap((save) => {
    const handles = supersededHandles(inventory, new Map([save]), keeps);
    // A listing looks for such a tombstone only where the id has one too.
    return handles.length > 0 ? [save[0], ...handles] : [];
  });
}
