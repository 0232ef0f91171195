import { HOUR, MINUTE } from "../../kernel/common/time.ts";
import type { ErrorCode } from "../../kernel/errors/catalog/index.ts";
import type { Context } from "../../kernel/ports/context.ts";
import { resumeRequest, retryRequest } from "../control/resume.ts";
import { heldBlocker } from "../requests/add-pass.ts";
import { fileFollowUp } from "../requests/follow-up.ts";
import { passCount } from "../requests/passes.ts";
import type { Blocker, Request } from "../requests/request.ts";
import { updateRequest } from "../requests/request-table.ts";

const SHORTEST_RETRY_MILLISECONDS = MINUTE;
const LONGEST_RETRY_MILLISECONDS = HOUR;

/** How far the features have got with a request whose data is gone. */
export type FinishingProgress =
  /** More is to be done, and the step runs again at once. */
  | { readonly state: "unfinished" }
  /**
   * It waits for something outside, and is tried again later. News that comes before the request shows that it waits would
   * wake nobody, so `isOver` is asked afterwards.
   */
  | {
      readonly state: "delayed";
      readonly code: ErrorCode;
      readonly waitsFor: readonly string[];
      isOver?(): Promise<boolean>;
    }
  /** `attest` signs for the pass, once all that the journal named dead up to the given entry is gone. */
  | { readonly state: "done"; attest(disposedThrough: number): Promise<unknown> };

/** What features do between the switch and the end of a request. Both calls can be repeated. */
export interface Finishing {
  /** Called while disposal waits for paused writers, which can take minutes. */
  whileWaiting(ctx: Context, request: Request): Promise<unknown>;
  finish(ctx: Context, request: Request): Promise<FinishingProgress>;
}

declare module "../../kernel/ports/context.ts" {
  interface Hooks {
    readonly finishing: Finishing;
  }
}

/** Changes the request unless a repeat of this step has taken it further. */
function updatePass(ctx: Context, request: Request, changes: Partial<Request>): Promise<Request> {
  return updateRequest(ctx, request.id, (current) =>
    current.status === "disposing" && passCount(current) === passCount(request) ? changes : undefined,
  );
}

/** Schedules another try. The pause grows with the time that the request has waited already. */
export async function delayRequest(
  ctx: Context,
  request: Request,
  code: Blocker["code"],
  waitsFor?: Blocker["waitsFor"],
): Promise<void> {
  const { id, store, kind, results } = request;
  const now = ctx.clock.now();
  const waited = now - (results.at(-1)?.at ?? now);
  const pause = Math.min(Math.max(Math.round(waited / 4), SHORTEST_RETRY_MILLISECONDS), LONGEST_RETRY_MILLISECONDS);
  await updatePass(ctx, request, { blocker: { code, category: "failed", waitsFor, retryAt: now + pause } });
  ctx.log("request_delayed", { store, request: id, kind, code });
}

function finalChanges({ results }: Request): Partial<Request> {
  const settled = {
    token: undefined,
    fault: undefined,
    damage: undefined,
    suspects: undefined,
    disposeThrough: undefined,
  };
  const last = results.at(-1);
  if (!last?.counts.held) return { ...settled, status: "complete", blocker: undefined };
  return { ...settled, status: "held", blocker: heldBlocker(last) };
}

/**
 * Called once every image named dead up to entry `disposedThrough` is gone. The features finish and sign, and only then
 * does the status change. A request that met a hold rests until that is released.
 */
export async function finishRequest(ctx: Context, request: Request, disposedThrough: number): Promise<void> {
  const progress = await ctx.hooks.finishing.finish(ctx, request);
  if (progress.state === "delayed") {
    await delayRequest(ctx, request, progress.code, progress.waitsFor);
    if (await progress.isOver?.()) await retryRequest(ctx, request.id);
    return;
  }
  if (progress.state === "unfinished") return;
  await fileFollowUp(ctx, request);
  await progress.attest(disposedThrough);
  const ended = await updatePass(ctx, request, finalChanges(request));
  // The hold may have been released while the rest was being disposed of.
  if (ended.status === "held") await resumeRequest(ctx, ended);
}
