import type { OutputOf } from "../../app/api/registry.ts";
import { ForgetgateError, hasCode, isCode } from "../../kernel/errors/errors.ts";
import type { Call } from "../transports/transport.ts";

export type Request = OutputOf<"forget">;
export type Explanation = OutputOf<"preview">;
export type Review = OutputOf<"reviewMany">["items"][number];

export interface WaitOptions {
  /** Called at each change of status, and every few seconds in between. */
  readonly onProgress?: (request: Request) => void;
}

/**
 * `true` approves the roots and whatever derives from them. A function approves exactly the effect that it is shown,
 * and is asked again if that grows. When it says no, the request is left waiting.
 */
export type Approver = true | ((explanation: Explanation) => boolean | Promise<boolean>);

export interface FollowOptions extends WaitOptions {
  readonly approve?: Approver;
  /** Called when `approve: true` has approved an effect that takes streams, with their names. */
  readonly onStreams?: (review: Review) => void;
}

export interface WaitForOptions extends FollowOptions {
  /** Returns early with a request for which this holds, such as one that is `disposing`. */
  readonly until?: (request: Request) => boolean;
}

const WAIT_SECONDS = 5;

export async function untilAtRest(
  call: Call,
  store: string,
  id: string,
  { onProgress, until }: WaitForOptions,
  operation: "getRequest" | "getSearch" = "getRequest",
): Promise<Request> {
  for (let unless: Request["status"] | undefined; ; ) {
    const wait = unless === undefined ? 0 : WAIT_SECONDS;
    const { atRest, ...request } = await call(operation, { store, request: id, wait, unless });
    if (atRest || until?.(request)) return request;
    onProgress?.(request);
    unless = request.status;
  }
}

/** Whether the effect may include streams: it counts some, or it has held items, whose kinds the counts do not give. */
export const mayTakeStreams = ({ preview }: Request): boolean =>
  preview !== undefined && preview.counts.streams + preview.counts.held > 0;

async function approveUnasked(call: Call, request: Request, onStreams: FollowOptions["onStreams"]): Promise<void> {
  const { store, id } = request;
  const [review] =
    onStreams && mayTakeStreams(request) ? (await call("reviewMany", { store, requests: [id] })).items : [];
  const effect = (review?.request ?? request).preview?.effect ?? "";
  await call("approve", { store, request: id, effect, scope: "cascade" });
  if (review && review.streams.count > 0) onStreams?.(review);
}

async function ask(call: Call, request: Request, approver: Approver, { onStreams }: FollowOptions): Promise<boolean> {
  const path = { store: request.store, request: request.id };
  if (approver === true) {
    await approveUnasked(call, request, onStreams);
    return true;
  }
  const explanation = await call("explainRequest", path);
  if (!(await approver(explanation))) return false;
  await call("approve", { ...path, effect: explanation.effect });
  return true;
}

/** Follows a request until it ends or waits for something that this caller will not give. */
export async function follow(call: Call, store: string, id: string, options: WaitForOptions = {}): Promise<Request> {
  for (;;) {
    const request = await untilAtRest(call, store, id, options);
    if (request.status !== "awaiting" || !options.approve) return request;
    try {
      if (!(await ask(call, request, options.approve, options))) return request;
    } catch (error) {
      // Someone else looked or decided first, so see how the request stands now.
      if (hasCode(error, "effect_changed", "wrong_status")) continue;
      if (!hasCode(error, "second_person", "role_missing")) throw error;
      const message = `Request ${id} awaits approval. ${error.message}`;
      throw new ForgetgateError(error.category, error.code, message, {
        next: `An approver runs: forgetgate approve ${id}`,
      });
    }
  }
}

/** Turns a request that failed or is blocked into an error, so that nobody takes it for done. One that only waits is returned. */
export function unlessStopped(request: Request): Request {
  const { id, status, blocker } = request;
  if (status === "held" || isCode(blocker?.code, "destination_pending") || (!blocker && status !== "failed"))
    return request;
  const { category = "failed", code = "internal" } = blocker ?? {};
  const message = `Request ${id} ${status === "failed" ? "failed" : "cannot go on for now"}: ${code}.`;
  throw new ForgetgateError(category, code, message, { next: `forgetgate request ${id}` });
}
