import pMap from "p-map";
import type { Context } from "../../kernel/ports/context.ts";
import { openBase } from "../../storage/base/base-objects.ts";
import { unlessDamaged } from "../../storage/catalog/entry.ts";
import { isNotedAsDamaged } from "../../storage/image/outline.ts";
import type { JournalEntry, ManagedBackup } from "../../storage/journal/entry.ts";
import { enter } from "../../storage/journal/gate.ts";
import { backupId } from "../backups/backup-id.ts";
import { type ExaminedBackup, examineBackups } from "./backup-condition.ts";

/** A listing examines the backups only while none has more rows than this. */
const LISTED_ROWS = 100_000;

/**
 * Like `examineBackups`, at a cost that does not follow their size. Of large ones it reads only the descriptors, and
 * what earlier looks have noted.
 */
export async function glanceAtBackups(
  ctx: Context,
  head: JournalEntry,
  maxRows = LISTED_ROWS,
): Promise<ExaminedBackup[]> {
  const { store, backups } = head;
  if (backups.every(({ image }) => image.objects <= maxRows)) return examineBackups(ctx, head);
  const glance = async (backup: ManagedBackup): Promise<ExaminedBackup> => {
    const [isNoted, base] = await Promise.all([
      isNotedAsDamaged(ctx, store, backup),
      unlessDamaged(openBase(ctx, "backups", store, backup.image)),
    ]);
    const condition = isNoted || !base ? "damaged" : "partly-checked";
    return { ...backup, id: backupId(store, backup.image.name), condition };
  };
  const glanced = await pMap(backups.toReversed(), glance, { concurrency: 16 });
  // One that has been disposed of since the head was read is not damaged.
  const kept = new Set((await enter(ctx, store)).backups.map(({ image }) => image.name));
  return glanced.filter(({ image }) => kept.has(image.name));
}
