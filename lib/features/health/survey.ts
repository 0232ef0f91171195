import { takenAt } from "../../forget/planner/intake.ts";
import type { Context } from "../../kernel/ports/context.ts";
import type { Entry } from "../../storage/catalog/entry.ts";
import type { Inventory } from "../../storage/catalog/inventory.ts";
import { type StructuralFault, structuralFaults } from "../../storage/image/structure.ts";
import { isCatalogKey } from "../../storage/image/unreadable.ts";
import type { JournalEntry, ManagedBackup } from "../../storage/journal/entry.ts";
import { isOutdatedBackup } from "../../storage/journal/entry.ts";
import { loadExpectedInventory } from "../../store/access/seen-tail.ts";
import { type ExaminedBackup, examineBackups } from "./backup-condition.ts";
import { findGoneWrites, type GoneWrites, NOTHING_GONE } from "./gone-writes.ts";

/** All that catalogs and listings show of a store and its managed backups. */
export interface StoreSurvey {
  readonly inventory: Inventory;
  readonly faults: Map<number, StructuralFault>;
  /** Records that only a backup still has. */
  readonly gone: readonly Entry[];
  readonly backups: readonly ExaminedBackup[];
}

/** Reads no payload, and no catalog of a backup with more than `maxRows`. */
export async function surveyStore(ctx: Context, head: JournalEntry, maxRows: number): Promise<StoreSurvey> {
  const inventory = await loadExpectedInventory(ctx, head);
  const faults = await structuralFaults(inventory);
  // Rows of an unreadable catalog are counted already, and would all seem to be gone as well.
  const isComparable = ![...inventory.lost].some((row) => isCatalogKey(inventory.name(row)));
  let gone: GoneWrites | undefined = isComparable ? undefined : NOTHING_GONE;
  // Each backup holds the survivors of those before it, so the newest whose catalog reads is enough.
  const visit = async (backup: ManagedBackup, catalog: Inventory): Promise<void> => {
    if (isOutdatedBackup(head, backup) || catalog.lost.size > 0) return;
    gone ??= await findGoneWrites(ctx, head, inventory, catalog, takenAt(backup));
  };
  const backups = await examineBackups(ctx, head, { maxRows, visit });
  const { entries, explained } = gone ?? NOTHING_GONE;
  for (const row of explained) faults.delete(row);
  return { inventory, faults, gone: entries, backups };
}
