import pMap from "p-map";
import { MINUTE } from "../../kernel/common/time.ts";
import { codeOf, failed } from "../../kernel/errors/errors.ts";
import { polls } from "../../kernel/ports/backoff.ts";
import type { Context } from "../../kernel/ports/context.ts";
import type { JournalEntry } from "../../storage/journal/entry.ts";
import { enter } from "../../storage/journal/gate.ts";
import { holdsOf } from "../../storage/journal/holds.ts";
import { pinnedJson } from "../../storage/journal/pins.ts";
import { type Blocker, hasEnded, isActive, type Preview, type Request } from "../requests/request.ts";
import { newRun } from "../requests/request-id.ts";
import { getRequest, openRequests, updateRequest } from "../requests/request-table.ts";
import { nextRowChange } from "../requests/row-changes.ts";
import { replacePreview, withHeldState } from "./shown.ts";

/** On AWS, an execution may not be visible yet just after its request was written. */
const GRACE_MILLISECONDS = 2 * MINUTE;
const LOCAL_GRACE_MILLISECONDS = 1000;

/** Hands the request to a new execution, if `change` agrees. The old one ends at its next step. */
export async function restartRequest(
  ctx: Context,
  id: string,
  change: (request: Request) => Partial<Request> | undefined = () => ({}),
): Promise<Request> {
  const run = newRun(ctx, id);
  const request = await updateRequest(ctx, id, (current) => {
    const changes = current.run === run ? undefined : change(current);
    return changes && { ...changes, run };
  });
  if (request.run === run) await ctx.workflow.start(id, run);
  return request;
}

/** Tries a held or blocked request again, or a disposal that failed. */
export function retryRequest(ctx: Context, id: string): Promise<Request> {
  return restartRequest(ctx, id, ({ status, blocker, preview, hasRested }) => {
    if (!blocker) return undefined;
    // A held request is previewed again first, so that a retry which frees nothing starts no replacement.
    const resumed = status === "disposing" ? status : preview && status !== "held" ? "approved" : "previewing";
    const cleared = { blocker: undefined, damage: undefined, fault: undefined, tries: 0 };
    return { ...cleared, status: resumed, hasRested: hasRested || status === "blocked" || undefined };
  });
}

/** Whether one of the holds that a held request waits for has been released, or one of its documents has finished. */
async function isFreed(ctx: Context, head: JournalEntry, { results }: Request, blocker: Blocker): Promise<boolean> {
  const { holds, keptBy, unfinished } = blocker;
  // Request format 1 did not note which holds it waits for, and kept its documents in the result.
  if (keptBy === undefined)
    return holds !== head.holds || ctx.hooks.planning.anyFinished(ctx, head.store, results.at(-1)?.unfinished);
  if (holds !== head.holds) {
    const standing = new Set((await holdsOf(ctx, head)).map(({ id }) => id));
    if (!(await pinnedJson<string[]>(ctx, head.store, keptBy)).every((id) => standing.has(id))) return true;
  }
  return ctx.hooks.planning.anyFinished(ctx, head.store, unfinished);
}

/**
 * Updates a waiting request's preview after its holds change, so that it never shows as held what an approval would
 * erase.
 */
async function followHolds(ctx: Context, request: Request, preview: Preview): Promise<void> {
  const { holds } = await enter(ctx, request.store);
  if (holds === preview.holds && !(await ctx.hooks.planning.anyFinished(ctx, request.store, preview.unfinished)))
    return;
  const { effect } = (await withHeldState(ctx, request)).preview ?? preview;
  if (effect === preview.effect && holds !== preview.holds) await replacePreview(ctx, request, { ...preview, holds });
}

/** Restarts a request whose execution has stopped, or that no longer has a reason to wait. */
export async function resumeRequest(ctx: Context, request: Request): Promise<void> {
  const { id, store, run, blocker, status, preview } = request;
  if (status === "awaiting" && preview?.counts.held) return followHolds(ctx, request, preview);
  const now = ctx.clock.now();
  if (blocker) {
    const head = await enter(ctx, store);
    const hasChanged =
      status === "held"
        ? await isFreed(ctx, head, request, blocker)
        : blocker.image !== undefined && blocker.image !== head.image.name;
    if (hasChanged || now >= (blocker.retryAt ?? Infinity)) await retryRequest(ctx, id);
    return;
  }
  if (!isActive(request) || (!ctx.runsEveryStep && now - request.updatedAt < GRACE_MILLISECONDS)) return;
  // An approver can die between recording the approval and waking the execution, which then lives but only waits.
  if (request.token !== undefined && (await ctx.workflow.wake(request.token))) return;
  if (!(await ctx.workflow.isAlive(run)))
    await restartRequest(ctx, id, (current) => (current.run === run ? {} : undefined));
}

/** Restarts whatever a stopped execution left, and whatever no longer has a reason to wait. */
export async function resumeOpenRequests(ctx: Context, store?: string): Promise<void> {
  const resumeAlone = (request: Request): Promise<void> =>
    resumeRequest(ctx, request).catch((error) =>
      ctx.log("resume_failed", { request: request.id, code: codeOf(error) }),
    );
  await pMap(await openRequests(ctx, store), resumeAlone, { concurrency: 8 });
}

/** It has ended, or waits for something other than its execution. */
export function isAtRest(request: Request): boolean {
  return hasEnded(request) || !isActive(request) || request.blocker !== undefined;
}

function stalled({ id, fault }: Request): Error {
  const cause = fault === undefined ? "" : ` after ${fault}`;
  return failed("stalled", `Request ${id} stopped${cause}, and its state cannot be written. Nothing is lost.`, {
    next: "Check the disk's space and permissions. The next command, or a running server, goes on with the request.",
  });
}

/**
 * Returns the request once `until` holds, or as it stands when the time is up. Where this process runs every step, it
 * throws `stalled` if the execution has died. On a full disk an execution cannot even record that it is blocked, and a
 * single command has no schedule that would restart it.
 */
export async function waitForRequest(
  ctx: Context,
  id: string,
  milliseconds: number,
  until: (request: Request) => boolean = isAtRest,
): Promise<Request> {
  const { runsEveryStep } = ctx;
  let deadSince: number | undefined;
  const news = runsEveryStep ? (): Promise<void> => nextRowChange(ctx, id) : undefined;
  for await (const _ of polls(ctx.clock, milliseconds, runsEveryStep ? 50 : 500, news)) {
    const now = ctx.clock.now();
    const request = await getRequest(ctx, id);
    if (until(request)) return request;
    if (!runsEveryStep || isAtRest(request) || (await ctx.workflow.isAlive(request.run))) deadSince = undefined;
    else deadSince ??= now;
    if (now - (deadSince ?? now) > LOCAL_GRACE_MILLISECONDS) throw stalled(request);
  }
  return getRequest(ctx, id);
}
