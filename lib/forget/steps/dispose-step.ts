import type { Context } from "../../kernel/ports/context.ts";
import { sharedRun } from "../../kernel/ports/shared-run.ts";
import type { JournalEntry } from "../../storage/journal/entry.ts";
import { isOutdatedBackup } from "../../storage/journal/entry.ts";
import { enter } from "../../storage/journal/gate.ts";
import { markCleanupDue } from "../../store/access/long-tail.ts";
import { mergeAfter } from "../control/due-cleanups.ts";
import { backupsHoldForgotten, requestRenewal } from "../control/renewal.ts";
import { resumeOpenRequests, waitForRequest } from "../control/resume.ts";
import { purgeDead, quietAt } from "../disposal/purge.ts";
import { isActive, type Request } from "../requests/request.ts";
import { updateRequest } from "../requests/request-table.ts";
import { delayRequest, finishRequest } from "./finish.ts";
import { goToStepForStatus, ownedStep } from "./flow.ts";
import { endSearch } from "./search-steps.ts";

const PATIENCE_MILLISECONDS = 20_000;

/**
 * Replaces the backups from before a Forget with a new one that holds their survivors. Gives a head that has no such
 * backup, or nothing while the new one is being made.
 */
async function renewBackups(ctx: Context, request: Request, known: JournalEntry): Promise<JournalEntry | undefined> {
  const { store, kind, results, verify } = request;
  const result = results.at(-1);
  if (kind !== "forget" || !result || known.backups.length === 0) return known;
  const headIfRenewed = async (): Promise<JournalEntry | undefined> => {
    const head = await enter(ctx, store);
    // Later passes do not count, or a store that keeps deleting might never let this one end.
    if (head.backups.some((backup) => isOutdatedBackup(result, backup))) return undefined;
    return (await backupsHoldForgotten(ctx, head, result)) ? undefined : head;
  };
  const renewed = await headIfRenewed();
  if (renewed) return renewed;
  const { id } = await requestRenewal(ctx, store, verify);
  const isClosed = (backup: Request): boolean => backup.status === "disposing" || !isActive(backup);
  const backup = await waitForRequest(ctx, id, PATIENCE_MILLISECONDS, isClosed);
  if (backup.status !== "failed") return headIfRenewed();
  // The backup has had its own tries. An error here would repeat this step, and each repeat would start another.
  await delayRequest(ctx, request, backup.blocker?.code ?? "internal");
  return undefined;
}

/** Waits a little for another request to end, or to meet an obstacle. */
async function hasRested(ctx: Context, id: string): Promise<boolean> {
  const isAtRest = (other: Request): boolean => !isActive(other) || other.blocker !== undefined;
  return isAtRest(await waitForRequest(ctx, id, PATIENCE_MILLISECONDS, isAtRest));
}

/** Deletes dead images, renews managed backups, and finishes the request once nothing can land in a dead image. */
export const dispose = ownedStep(async (ctx, request, cursor) => {
  const { id, store, status, source } = request;
  if (status !== "disposing") return goToStepForStatus(ctx, cursor);
  if (request.kind === "search") return endSearch(ctx, request, cursor);
  const seeksStrays = request.kind === "disposal";
  const eagerSince = request.disposeThrough === undefined ? request.results.at(-1)?.seq : Infinity;
  const disposal = { source, seeksStrays, eagerSince };
  let head = await sharedRun(ctx, `purge/${store}/${source?.name}/${seeksStrays}`, () =>
    purgeDead(ctx, store, disposal),
  );
  let through = request.disposeThrough;
  if (through === undefined) {
    const renewed = await renewBackups(ctx, request, head);
    if (!renewed) return goToStepForStatus(ctx, cursor, 1);
    // Wait only for the images that are dead by now. Later replacements keep adding more, so waiting for all might
    // never end.
    through = renewed.seq;
    await updateRequest(ctx, id, (current) =>
      current.status === "disposing" ? { disposeThrough: renewed.seq } : undefined,
    );
    head = renewed.seq > head.seq ? await purgeDead(ctx, store, { eagerSince: head.seq }) : head;
  }
  const waiting = head.dead.filter(({ seq }) => seq <= through).map((dead) => quietAt(ctx, dead));
  if (waiting.length > 0) {
    await ctx.hooks.finishing.whileWaiting(ctx, request);
    return goToStepForStatus(ctx, cursor, Math.max(Math.ceil((Math.max(...waiting) - ctx.clock.now()) / 1000), 0));
  }
  if (request.deletionPass && !(await hasRested(ctx, request.deletionPass))) return goToStepForStatus(ctx, cursor, 1);
  await mergeAfter(ctx, request, head);
  // What it removed may be what kept a deleted item. And while a deletion pass waits, later deletes get none of their own.
  if (head.deleted && request.kind === "forget") await markCleanupDue(ctx, store);
  await finishRequest(ctx, request, through);
  // A restore may have mended what blocked another request.
  if (request.kind === "restore") await resumeOpenRequests(ctx, store);
  return goToStepForStatus(ctx, cursor);
});
