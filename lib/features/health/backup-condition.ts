import pMap from "p-map";
import type { Context } from "../../kernel/ports/context.ts";
import type { Inventory } from "../../storage/catalog/inventory.ts";
import { stubRows } from "../../storage/catalog/stubs.ts";
import { notedDamage, noteIncomplete } from "../../storage/image/damage-notes.ts";
import { isIndexStored } from "../../storage/image/index-faults.ts";
import { loadSealed } from "../../storage/image/load-inventory.ts";
import { isKnownDamaged, isNotedAsDamaged } from "../../storage/image/outline.ts";
import { structuralFaults } from "../../storage/image/structure.ts";
import type { JournalEntry, ManagedBackup } from "../../storage/journal/entry.ts";
import { enter } from "../../storage/journal/gate.ts";
import { imageAt } from "../../storage/layout.ts";
import { backupId, LATEST } from "../backups/backup-id.ts";

/** A quick look reads no catalog with more rows than this. */
export const QUICK_ROWS = 1_000_000;

/**
 * "has-losses": it is as it was written, but some records were lost before that, and it has only their stubs.
 * "partly-checked": no damage is known, but it is too large for a quick look to read its catalog.
 */
export const CONDITIONS = ["sound", "has-losses", "damaged", "partly-checked"] as const;
export type Condition = (typeof CONDITIONS)[number];

export interface ExaminedBackup extends ManagedBackup {
  readonly id: string;
  readonly condition: Condition;
}

export interface BackupExamination {
  /** The most rows of a catalog that is read. */
  readonly maxRows?: number;
  /** Sees each catalog that is read, newest first. Only one is in memory at a time. */
  visit?(backup: ManagedBackup, inventory: Inventory): Promise<void>;
}

async function conditionOf(
  ctx: Context,
  store: string,
  backup: ManagedBackup,
  { maxRows = QUICK_ROWS, visit }: BackupExamination,
): Promise<Condition> {
  const site = imageAt(ctx, "backups", store, backup.image.name);
  const noted = await notedDamage(ctx, site);
  if (backup.image.objects > maxRows) return (await isKnownDamaged(ctx, store, backup)) ? "damaged" : "partly-checked";
  const inventory = await loadSealed(ctx, store, "backups", backup.image);
  const isIncomplete =
    (await structuralFaults(inventory)).size > 0 || !(await isIndexStored(ctx, store, "backups", backup.image));
  if (isIncomplete !== noted.isIncomplete) await noteIncomplete(ctx, site, isIncomplete);
  await visit?.(backup, inventory);
  if (isIncomplete || (await isNotedAsDamaged(ctx, store, backup))) return "damaged";
  return stubRows(inventory).length > 0 ? "has-losses" : "sound";
}

/** The managed backups, newest first, each with its condition. It reads no payload. */
export async function examineBackups(
  ctx: Context,
  head: JournalEntry,
  how: BackupExamination = {},
): Promise<ExaminedBackup[]> {
  const { store } = head;
  const examine = async (backup: ManagedBackup): Promise<ExaminedBackup> => ({
    ...backup,
    id: backupId(store, backup.image.name),
    condition: await conditionOf(ctx, store, backup, how),
  });
  const examined = await pMap(head.backups.toReversed(), examine, { concurrency: 1 });
  if (!examined.some(({ condition }) => condition === "damaged")) return examined;
  // One that has been disposed of since the head was read is not damaged.
  const kept = new Set((await enter(ctx, store)).backups.map(({ image }) => image.name));
  return examined.filter(({ image }) => kept.has(image.name));
}

/** The command that restores the newest backup in which no damage is known, or else a bundle. */
export function restoreCommand(store: string, backups: readonly ExaminedBackup[]): string {
  const best = backups.find(({ condition }) => condition !== "damaged");
  const from = best === undefined ? "BUNDLE" : best === backups[0] ? LATEST : best.id;
  return `forgetgate restore ${store} --from ${from} --salvage`;
}
