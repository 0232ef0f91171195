import { submitOnce } from "../../forget/requests/submit.ts";
import { HOUR, MINUTE } from "../../kernel/common/time.ts";
import type { Context } from "../../kernel/ports/context.ts";
import { markDue, runDue } from "../../storage/due-index.ts";
import type { JournalEntry } from "../../storage/journal/entry.ts";
import { enter } from "../../storage/journal/gate.ts";
import { append } from "../../storage/journal/journal.ts";

const JOB = "backup";

/** When to look whether a backup that was started has closed. */
const FOLLOW_UP_MILLISECONDS = 30 * MINUTE;

/** The schedule is kept in the journal, so that it outlives the tables. `null` stops it. */
export async function scheduleBackups(
  ctx: Context,
  store: string,
  everyHours: number | null,
  by?: string,
): Promise<void> {
  const backupEveryHours = everyHours ?? undefined;
  const head = await append(ctx, store, (current) =>
    current.backupEveryHours === backupEveryHours ? undefined : { kind: "schedule", backupEveryHours, by },
  );
  await remindOfBackups(ctx, head);
}

/** The daily pass calls this too, in case a crash or a lost table took the store's due time. */
export async function remindOfBackups(ctx: Context, { store, backupEveryHours }: JournalEntry): Promise<void> {
  if (backupEveryHours !== undefined) await markDue(ctx, JOB, store, ctx.clock.now());
}

async function backUpIfDue(ctx: Context, store: string): Promise<number | undefined> {
  const { backupEveryHours: everyHours, backups } = await enter(ctx, store);
  if (everyHours === undefined) return undefined;
  const newest = backups.at(-1);
  const dueAt = newest ? newest.at + everyHours * HOUR : 0;
  if (ctx.clock.now() < dueAt) return dueAt;
  await submitOnce(ctx, store, "backup", "policy:schedule");
  return ctx.clock.now() + FOLLOW_UP_MILLISECONDS;
}

export function runDueBackups(ctx: Context): Promise<void> {
  return runDue(ctx, JOB, (store) => backUpIfDue(ctx, store));
}
