import type { OutputOf } from "../api/registry.ts";
import { ForgetgateError, hasCode } from "../core/errors.ts";
import type { Call } from "./transport.ts";

export type Request = OutputOf<"forget">;
export type Explanation = OutputOf<"preview">;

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
}

export interface WaitForOptions extends FollowOptions {
  /** Returns early with a request for which this holds, such as one that is `disposing`. */
  readonly until?: (request: Request) => boolean;
}

const WAIT_SECONDS = 5;

async function untilAtRest(
  call: Call,
  store: string,
  id: string,
  { onProgress, until }: WaitForOptions,
): Promise<Request> {
  for (let unless: Request["status"] | undefined; ; ) {
    const wait = unless === undefined ? 0 : WAIT_SECONDS;
    const { atRest, ...request } = await call("getRequest", { store, request: id, wait, unless });
    if (atRest || until?.(request)) return request;
    onProgress?.(request);
    unless = request.status;
  }
}

async function ask(call: Call, { store, id, preview }: Request, approver: Approver): Promise<boolean> {
  const path = { store, request: id };
  if (approver === true) {
    await call("approve", { ...path, effect: preview?.effect ?? "", scope: "cascade" });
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
      if (!(await ask(call, request, options.approve))) return request;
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

/** Turns a request that failed or is blocked into an error, so that nobody takes it for done. */
export function unlessStopped(request: Request): Request {
  const { id, status, blocker } = request;
  if (status === "held" || (!blocker && status !== "failed")) return request;
  const { category = "failed", code = "internal" } = blocker ?? {};
  const message = `Request ${id} ${status === "failed" ? "failed" : "cannot go on for now"}: ${code}.`;
  throw new ForgetgateError(category, code, message, { next: `forgetgate request ${id}` });
}
