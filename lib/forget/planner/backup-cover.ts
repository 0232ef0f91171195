import pMap from "p-map";
import type { Context } from "../../kernel/ports/context.ts";
import type { Descriptor } from "../../storage/base/descriptor.ts";
import { cachedDescriptor } from "../../storage/base/descriptor.ts";
import { loadRuns } from "../../storage/base/load-runs.ts";
import { unlessDamaged } from "../../storage/catalog/entry.ts";
import { Inventory } from "../../storage/catalog/inventory.ts";
import type { JournalEntry, ManagedBackup } from "../../storage/journal/entry.ts";
import { isOutdatedBackup } from "../../storage/journal/entry.ts";
import type { Handle } from "../../storage/journal/handles.ts";
import { tombstonesOf } from "../../storage/journal/tombstones.ts";
import { imageAt } from "../../storage/layout.ts";
import type { Neighbourhood } from "../../store/access/neighbourhood.ts";

// A managed backup is a copy of the live runs as they were, and one more run with the tail of that time. While the store
// keeps its lineage, only Forgets have taken anything out of those runs. So just the backup's own run can hold something
// that the store has lost, and if it does not, a plan has nothing to learn from the backup. The one exception
// is the time of a save that repeated a record. The store can lose that save and keep the record, so a backup lists those.

const MOST_LISTED_RESAVES = 1000;

async function isBackupCovered(
  ctx: Context,
  head: JournalEntry,
  { window, inventory }: Neighbourhood,
  backup: ManagedBackup,
): Promise<boolean> {
  const site = imageAt(ctx, "backups", head.store, backup.image.name);
  const { lineage, runs } = await cachedDescriptor(ctx, site, backup.image.descriptor);
  if (lineage !== window.descriptor.lineage || backup.inherited) return false;
  const own = new Inventory(inventory.handles);
  const ownRuns = runs.filter(({ name }) => name === backup.image.name);
  await loadRuns(ctx, own, site, {
    runs: ownRuns,
    firstRun: 0,
    standIn: (handle) => own.markUnloaded(own.rowOrLost(handle), 0),
  });
  if (own.lost.size > 0) return false;
  const isTombstoned = await tombstonesOf(ctx, head);
  // A selection gets no tombstone, but goes with what it needs.
  const forgotten = own.cascade(
    own.rowsWhere((row) => isTombstoned(own.handle(row))),
    { wholeStreams: false },
  );
  if (forgotten.size > 0 && !isOutdatedBackup(head, backup)) return false;
  const rows = own.rowsWhere(
    (row) => own.isLoaded(row) && !forgotten.has(row) && inventory.byHandle.match(own, row) === undefined,
  );
  return !(await window.ownersOf(own, rows)).includes(undefined);
}

/** Whether the store has all that its managed backups hold, but for what it has forgotten since their generations. */
export async function areBackupsCovered(ctx: Context, head: JournalEntry, around: Neighbourhood): Promise<boolean> {
  const covered = await pMap(head.backups, (backup) => unlessDamaged(isBackupCovered(ctx, head, around, backup)), {
    concurrency: 1,
  });
  return covered.every(Boolean);
}

/** What a new backup's descriptor lists as `resaves`. */
export function resavesIn(inventory: Inventory, keeps: (row: number) => boolean): Descriptor["resaves"] {
  const rows = [...inventory.resaved].filter(keeps);
  if (rows.length > MOST_LISTED_RESAVES) return undefined;
  return Object.fromEntries(rows.map((row) => [inventory.handle(row), inventory.savedAt(row)]));
}

/** Whether no managed backup has a later save time for a record than the store has. It loads rows, so plan afterwards. */
export async function areResavesCovered(
  ctx: Context,
  { store, backups }: JournalEntry,
  { window, inventory }: Neighbourhood,
): Promise<boolean> {
  for (const { image } of backups) {
    const { resaves } = await cachedDescriptor(ctx, imageAt(ctx, "backups", store, image.name), image.descriptor);
    if (!resaves) return false;
    await window.loadHandles(Object.keys(resaves));
    const isBehind = ([handle, savedAt]: [Handle, number]): boolean =>
      inventory.rowsOf([handle]).some((row) => inventory.savedAt(row) < savedAt);
    if (Object.entries(resaves).some(isBehind)) return false;
  }
  return true;
}
