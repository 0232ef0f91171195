import type { Context } from "../../kernel/ports/context.ts";
import { type CacheItem, cached } from "../../storage/catalog/cache.ts";
import { loadSealed } from "../../storage/image/load-inventory.ts";
import type { JournalEntry, ManagedBackup } from "../../storage/journal/entry.ts";
import type { Handle } from "../../storage/journal/handles.ts";
import type { Hold } from "../../storage/journal/holds.ts";
import { tombstonesOf } from "../../storage/journal/tombstones.ts";
import { imageAt } from "../../storage/layout.ts";
import { withLinks } from "../../store/person-records/links.ts";
import type { StoredRoots } from "../requests/roots.ts";
import { startOf } from "./effect.ts";
import { coveredRows } from "./held-rows.ts";

// The store may have lost a held item that its backup still has. Forgetting what that item depends on would take it
// out of the next backup too, so a hold also keeps whatever the newest backup shows it to need.

/** By handle, the id of a hold that keeps it. */
export type BackupHolds = ReadonlyMap<Handle, string>;

const BYTES_PER_ENTRY = 120;

async function findHeld(
  ctx: Context,
  head: JournalEntry,
  { image }: ManagedBackup,
  holds: readonly Hold[],
): Promise<CacheItem<BackupHolds>> {
  const [backup, isTombstoned] = await Promise.all([
    loadSealed(ctx, head.store, "backups", image).then((sealed) => withLinks(ctx, head, sealed)),
    tombstonesOf(ctx, head),
  ]);
  const held = new Map<Handle, string>();
  const isForgotten = (row: number): boolean => isTombstoned(backup.handle(row));
  for (const hold of holds) {
    if (hold.scope === "store") continue;
    const covered = coveredRows(backup, hold);
    const forgotten = backup.cascade([...backup.closure(covered)].filter(isForgotten));
    for (const row of backup.closure(covered.filter((each) => !forgotten.has(each))))
      held.set(backup.handle(row), hold.id);
  }
  return { value: held, bytes: held.size * BYTES_PER_ENTRY };
}

export async function heldInBackup(ctx: Context, head: JournalEntry, holds: readonly Hold[]): Promise<BackupHolds> {
  const backup = head.backups.at(-1);
  if (!backup || holds.length === 0 || holds.some(({ scope }) => scope === "store")) return new Map();
  const { prefix } = imageAt(ctx, "backups", head.store, backup.image.name);
  return cached(ctx, `${prefix}held/${head.generation}/${head.holds}/${head.merges}`, () =>
    findHeld(ctx, head, backup, holds),
  );
}

/** Whether the newest backup, which has all the survivors of the others, has a root that is not forgotten yet. */
export async function hasRootInBackup(ctx: Context, head: JournalEntry, roots: StoredRoots): Promise<boolean> {
  const newest = head.backups.at(-1);
  if (!newest) return false;
  const [backup, isTombstoned] = await Promise.all([
    loadSealed(ctx, head.store, "backups", newest.image).then((sealed) => withLinks(ctx, head, sealed)),
    tombstonesOf(ctx, head),
  ]);
  const { seeds } = ctx.hooks.planning.screenRoots(backup, startOf(backup, roots).rows, roots.barred);
  return seeds.some((row) => !backup.lost.has(row) && !isTombstoned(backup.handle(row)));
}
