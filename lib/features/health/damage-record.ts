import { codeOf } from "../../kernel/errors/errors.ts";
import type { Context } from "../../kernel/ports/context.ts";
import { PARTITIONS } from "../../kernel/ports/partitions.ts";
import { raiseFlag } from "../../storage/attention-flags.ts";
import { markDue } from "../../storage/due-index.ts";
import type { JournalEntry } from "../../storage/journal/entry.ts";
import { QUICK_ROWS } from "./backup-condition.ts";
import { damageFindings } from "./damage-findings.ts";

// Looking for damage reads a store's catalogs. So each look that finds some leaves a record, and the list of what needs
// attention can show that without looking again.

/** The scheduled job that looks whether a store needs attention. */
export const REVIEW_JOB = "review";

export interface DamageRecord {
  /** The journal's newest entry at the time. A repair appends more. */
  readonly seq: number;
  readonly at: number;
  /** Of the findings. */
  readonly codes: readonly string[];
}

/** For the daily pass. */
export function remindOfReview(ctx: Context, store: string): Promise<void> {
  return markDue(ctx, REVIEW_JOB, store, ctx.clock.now());
}

export async function damageRecordOf(ctx: Context, store: string): Promise<DamageRecord | undefined> {
  const text = await ctx.work.get(PARTITIONS.knownDamage, store);
  return text === undefined ? undefined : JSON.parse(text);
}

async function keepRecord(ctx: Context, store: string, record: DamageRecord, before?: DamageRecord): Promise<void> {
  if (record.codes.length === 0) return before && ctx.work.delete(PARTITIONS.knownDamage, store);
  if (!before) await raiseFlag(ctx, store, "damage");
  await ctx.work.put({ partition: PARTITIONS.knownDamage, key: store, value: JSON.stringify(record) });
}

/** Like `damageFindings`, and it brings the store's record up to date. */
export async function lookForDamage(
  ctx: Context,
  head: JournalEntry,
  maxRows: number,
): Promise<Awaited<ReturnType<typeof damageFindings>> & { record: DamageRecord }> {
  const { store, seq } = head;
  const at = ctx.clock.now();
  const [before, { findings, backups }] = await Promise.all([
    damageRecordOf(ctx, store),
    damageFindings(ctx, head, maxRows),
  ]);
  // A look that reads less than the doctor would cannot withdraw what the doctor found.
  const isPartial = maxRows < QUICK_ROWS && head.image.objects > maxRows;
  const codes = new Set([
    ...(isPartial ? (before?.codes ?? []) : []),
    ...findings
      .filter(({ severity, code }) => severity === "damaged" || code === "known_losses")
      .map(({ code }) => code),
    ...(backups.some(({ condition }) => condition === "damaged") ? ["backup_lost"] : []),
  ]);
  const record = { seq, at, codes: [...codes] };
  // A full disk must not keep the doctor from answering.
  await keepRecord(ctx, store, record, before).catch((error: unknown) =>
    ctx.log("flag_failed", { store, code: codeOf(error) }),
  );
  return { findings, backups, record };
}
