import type { Context } from "../../kernel/ports/context.ts";
import { sharedRun } from "../../kernel/ports/shared-run.ts";
import { unlessDamaged } from "../../storage/catalog/entry.ts";
import type { JournalEntry } from "../../storage/journal/entry.ts";
import { takenAt } from "../planner/intake.ts";
import { isOlder, pastForgets } from "../planner/past-forgets.ts";
import type { Request, Result } from "../requests/request.ts";
import { submitOnce } from "../requests/submit.ts";
import { draftBlueprint } from "./shown.ts";

// Renewal replaces the managed backups with a new one that lacks what has been forgotten.

const hasOlderBackup = ({ backups }: JournalEntry, result: Result): boolean =>
  backups.some((backup) => isOlder(takenAt(backup), result));

/** Whether the managed backups hold anything that a new backup would leave out as forgotten. */
function wouldLeaveOut(ctx: Context, store: string): Promise<boolean> {
  return sharedRun(ctx, `backups-hold-forgotten/${store}`, async () => {
    const { merge } = await draftBlueprint(ctx, store, { id: "", kind: "backup" });
    return (merge?.forgotten ?? 0) > 0;
  });
}

/**
 * Call after a hold is released. The hold may have kept data that a finished Forget reaches and that only the backups
 * have. No request is waiting to remove that data, so this asks for a renewal.
 */
export async function renewAfterRelease(ctx: Context, head: JournalEntry): Promise<void> {
  if (head.backups.length === 0) return;
  const mayKeepSome =
    head.backups.some(({ inherited }) => inherited) ||
    (await pastForgets(ctx, head)).some(({ results }) => results.some((result) => hasOlderBackup(head, result)));
  if (mayKeepSome && (await unlessDamaged(wouldLeaveOut(ctx, head.store)))) {
    await requestRenewal(ctx, head.store);
  }
}

/**
 * Whether a backup from before this pass holds something forgotten. Generations cannot show that: a Forget that finds
 * nothing keeps the generation, but a backup may hold what the store has lost.
 */
export async function backupsHoldForgotten(ctx: Context, head: JournalEntry, result: Result): Promise<boolean> {
  return hasOlderBackup(head, result) && wouldLeaveOut(ctx, head.store);
}

/** Asks for a managed backup that takes the place of the older ones. */
export function requestRenewal(ctx: Context, store: string): Promise<Request> {
  return submitOnce(ctx, store, "backup", "policy:renewal");
}
