import { codeOf } from "../../kernel/errors/errors.ts";
import type { Context } from "../../kernel/ports/context.ts";
import { perContext } from "../../kernel/ports/per-context.ts";
import { sharedRun } from "../../kernel/ports/shared-run.ts";
import { unlessDamaged } from "../../storage/catalog/entry.ts";
import { markDue, runDue } from "../../storage/due-index.ts";
import type { JournalEntry } from "../../storage/journal/entry.ts";
import { findHead } from "../../storage/journal/journal.ts";
import { withDraft } from "../planner/draft.ts";
import { takenAt } from "../planner/intake.ts";
import { isOlder, pastForgets } from "../planner/past-forgets.ts";
import { RENEWAL_POLICY, type Request, type Result } from "../requests/request.ts";
import { submitOnce } from "../requests/submit.ts";

// Renewal replaces the managed backups with a new one that lacks what has been forgotten.

const JOB = "renewal";

const looksOf = perContext(() => ({ last: Promise.resolve() }));

const hasOlderBackup = ({ backups }: JournalEntry, result: Result): boolean =>
  backups.some((backup) => isOlder(takenAt(backup), result));

/** Whether the managed backups hold anything that a new backup would leave out as forgotten. */
function wouldLeaveOut(ctx: Context, store: string): Promise<boolean> {
  return sharedRun(ctx, `backups-hold-forgotten/${store}`, () =>
    withDraft(ctx, store, { id: "", kind: "backup" }, ({ merge }) => (merge?.forgotten ?? 0) > 0),
  );
}

/**
 * A released hold may have kept data that a finished Forget reaches and that only the backups have. No request is
 * waiting to remove that data, so this asks for a renewal.
 */
async function renewIfReleased(ctx: Context, store: string): Promise<undefined> {
  const head = await findHead(ctx, store);
  if (!head || head.backups.length === 0) return;
  const mayKeepSome =
    head.backups.some(({ inherited }) => inherited) ||
    (await pastForgets(ctx, head)).some(({ results }) => results.some((result) => hasOlderBackup(head, result)));
  if (mayKeepSome && (await unlessDamaged(wouldLeaveOut(ctx, store)))) await requestRenewal(ctx, store);
}

/** Looks at the backups of the stores in which a hold was released. It waits for any look that this process has begun. */
export function runDueRenewals(ctx: Context, only?: readonly string[]): Promise<void> {
  const look = (): Promise<void> => runDue(ctx, JOB, (store) => renewIfReleased(ctx, store), only);
  const looks = looksOf(ctx);
  looks.last = looks.last.then(look, look);
  return looks.last;
}

/**
 * Call before a hold is released, so that a crash cannot lose the renewal. The visit is set late enough that it cannot
 * come before the release.
 */
export function markRenewalDue(ctx: Context, store: string): Promise<void> {
  return markDue(ctx, JOB, store, ctx.clock.now() + ctx.tuning.writeMilliseconds);
}

/** Call after a hold is released, to bring that visit forward. It does not wait for the look, which can be long. */
export async function hastenRenewal(ctx: Context, store: string): Promise<void> {
  await markDue(ctx, JOB, store, ctx.clock.now());
  // A process that runs every step may have no schedule.
  if (!ctx.runsEveryStep) return;
  runDueRenewals(ctx, [store]).catch((error: unknown) =>
    ctx.log("scheduled_job_failed", { job: JOB, store, code: codeOf(error) }),
  );
}

/**
 * Whether a backup from before this pass holds something forgotten. Generations cannot show that: a Forget that finds
 * nothing keeps the generation, but a backup may hold what the store has lost.
 */
export async function backupsHoldForgotten(ctx: Context, head: JournalEntry, result: Result): Promise<boolean> {
  return hasOlderBackup(head, result) && wouldLeaveOut(ctx, head.store);
}

/** Asks for a managed backup that takes the place of the older ones. */
export function requestRenewal(ctx: Context, store: string, verify?: Request["verify"]): Promise<Request> {
  return submitOnce(ctx, store, "backup", RENEWAL_POLICY, { verify });
}
