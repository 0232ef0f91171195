import type { Inferred } from "../../kernel/common/inferred.ts";
import type { Context } from "../../kernel/ports/context.ts";
import { reportTrouble } from "../../storage/attention-flags.ts";
import { makersOf } from "../../storage/image/pool.ts";
import type { JournalEntry } from "../../storage/journal/entry.ts";
import { enter } from "../../storage/journal/gate.ts";
import { holdsOf } from "../../storage/journal/holds.ts";
import { tombstonesOf } from "../../storage/journal/tombstones.ts";
import { wasNamed } from "../../storage/journal/witness.ts";
import { imagesRoot } from "../../storage/layout.ts";
import { readingAfresh } from "../../store/access/access.ts";
import { backupAndRequestFindings } from "./attention.ts";
import { QUICK_ROWS } from "./backup-condition.ts";
import { lookForDamage } from "./damage-record.ts";
import { findDeadCopies } from "./dead-copies.ts";
import { denial, type Finding } from "./finding.ts";
import type * as schemas from "./schemas.ts";

export type Diagnosis = Inferred<typeof schemas.diagnosis>;

async function dataFindings(ctx: Context, head: JournalEntry, maxRows: number): Promise<Finding[]> {
  const { findings, backups } = await lookForDamage(ctx, head, maxRows);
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
    const denied = denial(error);
    await reportTrouble(ctx, store);
    return { store, findings: [...findings, denied] };
  }
}
