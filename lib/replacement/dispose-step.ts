import type { Context } from "../core/context.ts";
import { failed } from "../core/errors.ts";
import { sharedRun } from "../core/shared-run.ts";
import type { JournalEntry } from "../journal/entry.ts";
import { enter } from "../journal/gate.ts";
import { purgeDestinations } from "../outside/delivery.ts";
import { finishRequest } from "../requests/finish.ts";
import { isActive, type Request, type Result } from "../requests/request.ts";
import { updateRequest } from "../requests/request-table.ts";
import { resumeOpenRequests, waitForRequest } from "../requests/resume.ts";
import { submitOnce } from "../requests/submit.ts";
import { onward, ownedStep } from "./flow.ts";
import { purgeDead, quietAt } from "./purge.ts";
import { hasOlderBackup, wouldLeaveOut } from "./renewal.ts";

const PATIENCE_MILLISECONDS = 20_000;

/** A Forget that finds nothing in the store keeps the generation, but a backup may hold what the store has lost. */
async function backupsHoldForgotten(ctx: Context, head: JournalEntry, result: Result): Promise<boolean> {
  return hasOlderBackup(head, result) && wouldLeaveOut(ctx, head.store);
}

/** Backups from before a Forget go only once a newer one holds their survivors. False while that is being made. */
async function renewBackups(ctx: Context, { store, kind, results }: Request): Promise<boolean> {
  const result = results.at(-1);
  if (kind !== "forget" || !result) return true;
  const isRenewed = async (): Promise<boolean> => {
    const head = await enter(ctx, store);
    if (head.backups.some(({ generation }) => generation < result.generation)) return false;
    return !(await backupsHoldForgotten(ctx, head, result));
  };
  if (await isRenewed()) return true;
  const { id } = await submitOnce(ctx, store, "backup", "policy:renewal");
  const isClosed = (backup: Request): boolean => backup.status === "disposing" || !isActive(backup);
  const backup = await waitForRequest(ctx, id, PATIENCE_MILLISECONDS, isClosed);
  // The request is then blocked under this code, which should name the cause, such as a full disk.
  if (backup.status === "failed") throw failed(backup.blocker?.code ?? "internal", `Backup request ${id} failed.`);
  return isRenewed();
}

/** Deletes dead images, renews managed backups, and finishes the request once nothing can land in a dead image. */
export const dispose = ownedStep(async (ctx, request, cursor) => {
  const { id, store, status, source } = request;
  if (status !== "disposing") return onward(ctx, cursor);
  let head = await sharedRun(ctx, `purge/${store}/${source?.name}`, () => purgeDead(ctx, store, source));
  let through = request.disposeThrough;
  if (through === undefined) {
    if (!(await renewBackups(ctx, request))) return onward(ctx, cursor, 1);
    const renewed = await enter(ctx, store);
    // Later replacements leave dead images too, and waiting for those could last for ever.
    through = renewed.seq;
    await updateRequest(ctx, id, (current) =>
      current.status === "disposing" ? { disposeThrough: renewed.seq } : undefined,
    );
    head = renewed.seq > head.seq ? await purgeDead(ctx, store) : head;
  }
  const waiting = head.dead.filter(({ seq }) => seq <= through).map((dead) => quietAt(ctx, dead));
  if (waiting.length > 0) {
    // Destinations should not serve what is forgotten for the length of this wait. A failure counts only after it.
    await purgeDestinations(ctx, request);
    return onward(ctx, cursor, Math.max(Math.ceil((Math.max(...waiting) - ctx.clock.now()) / 1000), 0));
  }
  await finishRequest(ctx, request, through);
  // A restore may have mended what blocked another request.
  if (request.kind === "restore") await resumeOpenRequests(ctx, store);
  return onward(ctx, cursor);
});
