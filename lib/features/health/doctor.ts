import type { Inferred } from "../../kernel/common/inferred.ts";
import type { Context } from "../../kernel/ports/context.ts";
import { KNOWN_LOSS_REMEDY, stubRows } from "../../storage/catalog/stubs.ts";
import { isIndexStored } from "../../storage/image/index-faults.ts";
import { isOutlineWhole } from "../../storage/image/outline.ts";
import { makersOf } from "../../storage/image/pool.ts";
import { withoutCaches } from "../../storage/image/read-bytes.ts";
import type { JournalEntry } from "../../storage/journal/entry.ts";
import { enter } from "../../storage/journal/gate.ts";
import { holdsOf } from "../../storage/journal/holds.ts";
import { tombstonesOf } from "../../storage/journal/tombstones.ts";
import { wasNamed } from "../../storage/journal/witness.ts";
import { imagesRoot, tailRoot } from "../../storage/layout.ts";
import { readingAfresh } from "../../store/access/access.ts";
import { expectedTail, liveSite } from "../../store/access/seen-tail.ts";
import { backupAndRequestFindings } from "./attention.ts";
import { type ExaminedBackup, examineBackups, QUICK_ROWS, restoreCommand } from "./backup-condition.ts";
import { findDeadCopies } from "./dead-copies.ts";
import { denial, type Finding } from "./finding.ts";
import type * as schemas from "./schemas.ts";
import { scrubFindings } from "./scrub-findings.ts";
import { surveyStore } from "./survey.ts";

export type Diagnosis = Inferred<typeof schemas.diagnosis>;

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

async function dataFindings(ctx: Context, head: JournalEntry, maxRows: number): Promise<Finding[]> {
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
  return [...findings, ...(await backupAndRequestFindings(ctx, head, backups))];
}

async function* strayFindings(ctx: Context, head: JournalEntry): AsyncGenerator<Finding> {
  const { store } = head;
  const { unnamed } = await makersOf(ctx, head, "content");
  for (const name of new Set([...(await ctx.content.folders(imagesRoot(store))), ...unnamed])) {
    // A replacement may have begun since the head was read.
    if ((await wasNamed(ctx, head, name)) || (await wasNamed(ctx, await enter(ctx, store), name))) continue;
    yield {
      severity: "damaged",
      code: "unknown_image",
      message: `The journal never named image ${name}. It and its packs are neither served nor deleted.`,
      next: "If the witness was put back from an old copy, stop all use and put back the newest one.",
    };
  }
  const dead = await findDeadCopies(ctx, head);
  if (dead === 0) return;
  const message = `Dead copies are still stored: ${dead}. They are never served, and are being disposed of.`;
  yield { severity: "notice", code: "dead_copies", message };
}

/**
 * Says why the gate denies access, or else what needs attention. It reads no payload and no catalog of more than
 * `maxRows`, and gives no id or name.
 */
export async function diagnose(ctx: Context, store: string, maxRows = QUICK_ROWS): Promise<Diagnosis> {
  const findings: Finding[] = [];
  try {
    const head = await enter(ctx, store);
    await Promise.all([tombstonesOf(ctx, head), holdsOf(ctx, head)]);
    for await (const finding of strayFindings(ctx, head)) findings.push(finding);
    const data = await readingAfresh(ctx, store, (image) => dataFindings(ctx, image.head, maxRows));
    return { store, generation: head.generation, findings: [...data, ...findings] };
  } catch (error) {
    return { store, findings: [...findings, denial(error)] };
  }
}
