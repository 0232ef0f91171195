import type { Context } from "../../kernel/ports/context.ts";
import { KNOWN_LOSS_REMEDY, stubRows } from "../../storage/catalog/stubs.ts";
import { isIndexStored } from "../../storage/image/index-faults.ts";
import { isOutlineWhole } from "../../storage/image/outline.ts";
import { withoutCaches } from "../../storage/image/read-bytes.ts";
import type { JournalEntry } from "../../storage/journal/entry.ts";
import { tailRoot } from "../../storage/layout.ts";
import { expectedTail, liveSite } from "../../store/access/seen-tail.ts";
import { type ExaminedBackup, examineBackups, restoreCommand } from "./backup-condition.ts";
import type { Finding } from "./finding.ts";
import { scrubFindings } from "./scrub-findings.ts";
import { surveyStore } from "./survey.ts";

interface Look {
  readonly isDamaged: boolean;
  /** Records that only a backup still has. */
  readonly gone: number;
  readonly stubs: number;
  readonly backups: readonly ExaminedBackup[];
}

async function lookAtCatalogs(ctx: Context, head: JournalEntry, maxRows: number): Promise<Look> {
  const { inventory, faults, gone, backups } = await surveyStore(ctx, head, maxRows);
  return { isDamaged: faults.size > 0, gone: gone.length, stubs: stubRows(inventory).length, backups };
}

async function lookAtOutlines(ctx: Context, head: JournalEntry, maxRows: number): Promise<Look> {
  const expected = await expectedTail(ctx, head);
  const stored = new Set((await ctx.content.list(tailRoot(liveSite(ctx, head)))).map(({ key }) => key));
  const isWhole =
    expected.every((key) => stored.has(key)) &&
    (await isOutlineWhole(ctx, head.store, "content", head.image, { withIndex: false }));
  return { isDamaged: !isWhole, gone: 0, stubs: 0, backups: await examineBackups(ctx, head, { maxRows }) };
}

/** What is wrong with the live image, and the condition of each backup. It reads no catalog of more than `maxRows`. */
export async function damageFindings(
  ctx: Context,
  head: JournalEntry,
  maxRows: number,
): Promise<{ findings: Finding[]; backups: readonly ExaminedBackup[] }> {
  const { store } = head;
  const isLarge = head.image.objects > maxRows;
  const look = isLarge ? lookAtOutlines : lookAtCatalogs;
  const { isDamaged, gone, stubs, backups } = await look(withoutCaches(ctx), head, maxRows);
  const next = restoreCommand(store, backups);
  const findings: Finding[] = [];
  if (isDamaged) {
    const message = `Stored data is missing or unreadable. "forgetgate check ${store}" lists it.`;
    findings.push({ severity: "damaged", code: "content_lost", message, next });
  }
  if (gone > 0) {
    const message = `Records that a managed backup holds are gone from the store, and were not forgotten: ${gone}.`;
    findings.push({ severity: "damaged", code: "writes_lost", message, next });
  }
  // Where more is lost, the restore builds a new index too.
  const lacksIndex = !isDamaged && !(await isIndexStored(ctx, store, "content", head.image));
  findings.push(...(await scrubFindings(ctx, head, { restore: next, lacksIndex })));
  if (stubs > 0) {
    const message = `Records that are known to be lost: ${stubs}. "forgetgate check ${store}" lists them.`;
    findings.push({ severity: "notice", code: "known_losses", message, next: KNOWN_LOSS_REMEDY });
  }
  if (isLarge) {
    const message = "The store is too large for a quick look. Its catalog and large payloads were not checked.";
    findings.push({ severity: "notice", code: "partly_checked", message, next: `forgetgate check ${store}` });
  }
  return { findings, backups };
}
