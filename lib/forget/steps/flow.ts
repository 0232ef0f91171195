import type { Cursor, Next } from "../../../workflows/cursor.ts";
import { MINUTE } from "../../kernel/common/time.ts";
import type { ErrorCode } from "../../kernel/errors/catalog/index.ts";
import { ForgetgateError, isCode, passedOn } from "../../kernel/errors/errors.ts";
import type { Context } from "../../kernel/ports/context.ts";
import { abortAttempt } from "../../storage/journal/journal.ts";
import { restartRequest } from "../control/resume.ts";
import { type Blocker, hasEnded, isActive, type Request, type RequestStatus } from "../requests/request.ts";
import { getRequest, updateRequest } from "../requests/request-table.ts";
import { settleRequest } from "../requests/settle.ts";
import { requestDisposal } from "../requests/submit.ts";

/** An attempt can add 2,500 events to a history of at most 25,000, so it counts as this many rounds. */
export const ATTEMPT_ROUNDS = 20;
const MAX_ROUNDS = 6 * ATTEMPT_ROUNDS;
const RETRY_MILLISECONDS = MINUTE;
const CONTENDED: ErrorCode = "contended";

export const MAX_TRIES = 6;

/** Each further try would leave one more dead candidate on a disk that is full already. */
const NO_ROOM = ["ENOSPC", "EDQUOT", "EFBIG"];

const NEXT_STEP: Partial<Record<RequestStatus, Next>> = {
  awaiting: "authorize",
  approved: "begin",
  running: "begin",
  disposing: "dispose",
};

const nextStepOf = ({ kind, status }: Request): Next | undefined =>
  kind === "search" && status === "previewing" ? "plan-search" : NEXT_STEP[status];

/** The cursor that sends the execution to the step `next`. */
export function goToStep(cursor: Cursor, next: Next, changes: Partial<Cursor> = {}): Cursor {
  return { ...cursor, next, wait: 0, ranges: [], ...changes };
}

/**
 * The cursor for the step that the request's status calls for, after `wait` seconds. An execution that has made too
 * many rounds ends here, and hands the request to a new one before its history fills.
 */
export async function goToStepForStatus(ctx: Context, cursor: Cursor, wait = 0): Promise<Cursor> {
  return goToStepFor(ctx, cursor, await settleRequest(ctx, cursor.request), wait);
}

/** The same, for a step that has just read or written the request, outside any attempt. */
export async function goToStepFor(ctx: Context, cursor: Cursor, request: Request, wait = 0): Promise<Cursor> {
  const next = request.run === cursor.run && !request.blocker ? nextStepOf(request) : undefined;
  if (next && cursor.rounds < MAX_ROUNDS) return goToStep(cursor, next, { wait, image: "", rounds: cursor.rounds + 1 });
  if (next) await restartRequest(ctx, request.id, ({ run }) => (run === cursor.run ? {} : undefined));
  return goToStep(cursor, "end", { image: "" });
}

/** Work that runs side by side wraps its errors, and may do so several times. */
const firstCause = (error: unknown): unknown =>
  error instanceof AggregateError ? firstCause(error.errors[0] ?? {}) : error;

/**
 * An error's code or class, such as `ENOSPC` or `AccessDenied`. The message is left out, since it could quote a name.
 */
function faultOf(error: unknown): string {
  const { code, name } = (error ?? {}) as { code?: unknown; name?: unknown };
  return [code, name].find((text): text is string => typeof text === "string" && /^\w{1,64}$/.test(text)) ?? "internal";
}

/**
 * Notes an error's code on its request, and rethrows it. `AttemptDead` never overwrites an earlier code, its likely
 * cause.
 */
export async function rethrowNoted(ctx: Context, id: string, error: unknown): Promise<never> {
  const cause = firstCause(error);
  const fault = faultOf(cause);
  await updateRequest(ctx, id, ({ fault: known }) =>
    known === fault || (known !== undefined && fault === "AttemptDead") ? undefined : { fault },
  ).catch(() => {});
  // The state machine knows `AttemptDead` by its name, and would repeat the step if that were wrapped.
  throw fault === "AttemptDead" ? cause : error;
}

/** A step that runs only while its execution owns the request, and notes the code of an error on it. */
export function ownedStep(
  step: (ctx: Context, request: Request, cursor: Cursor) => Promise<Cursor>,
): (ctx: Context, cursor: Cursor) => Promise<Cursor> {
  return async (ctx, cursor) => {
    const request = await getRequest(ctx, cursor.request);
    if (request.run !== cursor.run || hasEnded(request)) {
      // The request may have been cancelled just as its attempt began. Nobody else would end that attempt.
      if (cursor.image !== "" && hasEnded(request)) await abandonAttempt(ctx, request.store, cursor.image);
      return goToStep(cursor, "end", { image: "" });
    }
    return step(ctx, request, cursor).catch((error) => rethrowNoted(ctx, request.id, error));
  };
}

/** Aborts an attempt that no retry will follow, and asks for its candidate to be deleted. */
export async function abandonAttempt(ctx: Context, store: string, image: string): Promise<void> {
  const { dead } = await abortAttempt(ctx, store, image);
  if (dead.some(({ name }) => name === image)) await requestDisposal(ctx, store);
}

export function blockerOf(error: ForgetgateError): Blocker {
  return { code: passedOn(error.code), category: error.category };
}

/** Whether trying again cannot help. */
export function isPermanentError(error: unknown): error is ForgetgateError {
  if (!(error instanceof ForgetgateError) || error.category === "failed") return false;
  return error.category !== "refused" || isCode(error.code, "forgotten", "generation_retired");
}

/**
 * Stops a request. A Forget whose obstacle may pass is blocked, and one that is disposing stays so with a blocker: both
 * are tried again later. Any other request fails.
 */
export async function blockOrFail(
  ctx: Context,
  id: string,
  blocker: Blocker,
  damage?: Request["damage"],
): Promise<void> {
  await settleRequest(ctx, id);
  const request = await updateRequest(ctx, id, (current) => {
    if (!isActive(current) || current.status === "running") return undefined;
    if (current.status === "disposing") return { blocker };
    const waits = current.kind === "forget" && blocker.category === "failed";
    return { status: waits ? "blocked" : "failed", blocker, damage };
  });
  if (request.status === "failed" || request.status === "blocked")
    await requestDisposal(ctx, request.store, request.source);
}

/** Stops a request whose steps keep failing. If it can be retried, that happens a minute later. */
export function stopAfterFaults(ctx: Context, { id, fault }: Request): Promise<void> {
  const code = fault === undefined || fault === "AttemptDead" ? CONTENDED : passedOn(fault);
  return blockOrFail(ctx, id, { code, category: "failed", retryAt: ctx.clock.now() + RETRY_MILLISECONDS });
}

/** After a step has failed for good: aborts its attempt, or rolls it forward if it has retired. */
export const recover = ownedStep(async (ctx, { id, store }, cursor) => {
  if (cursor.image !== "") await abortAttempt(ctx, store, cursor.image);
  await settleRequest(ctx, id);
  // Count a failure outside an attempt here. One inside an attempt was counted when the attempt claimed the request.
  const request = await updateRequest(ctx, id, ({ tries }) => (cursor.image === "" ? { tries: tries + 2 } : undefined));
  if (request.tries >= MAX_TRIES || NO_ROOM.includes(request.fault ?? "")) await stopAfterFaults(ctx, request);
  return goToStepForStatus(ctx, cursor);
});
