import type { Context } from "../core/context.ts";
import { sharedRun } from "../core/shared-run.ts";
import { unlessDamaged } from "../image/load-inventory.ts";
import type { JournalEntry } from "../journal/entry.ts";
import type { Result } from "../requests/request.ts";
import { draftBlueprint } from "../requests/shown.ts";
import { submitOnce } from "../requests/submit.ts";
import { takenAt } from "./intake.ts";
import { isOlder, pastForgets } from "./past-forgets.ts";

export const hasOlderBackup = ({ backups }: JournalEntry, result: Result): boolean =>
  backups.some((backup) => isOlder(takenAt(backup), result));

/** Whether the managed backups hold something that a Forget keeps out of the next. */
export function wouldLeaveOut(ctx: Context, store: string): Promise<boolean> {
  return sharedRun(ctx, `backups-hold-forgotten/${store}`, async () => {
    const { merge } = await draftBlueprint(ctx, store, { id: "", kind: "backup" });
    return (merge?.forgotten ?? 0) > 0;
  });
}

/** A hold may have kept, in the backups alone, data that a finished Forget reaches. No request waits to take it. */
export async function renewAfterRelease(ctx: Context, head: JournalEntry): Promise<void> {
  if (head.backups.length === 0) return;
  const mayKeepSome =
    head.backups.some(({ inherited }) => inherited) ||
    (await pastForgets(ctx, head)).some(({ results }) => results.some((result) => hasOlderBackup(head, result)));
  if (mayKeepSome && (await unlessDamaged(wouldLeaveOut(ctx, head.store)))) {
    await submitOnce(ctx, head.store, "backup", "policy:renewal");
  }
}
