import type { RetryRule } from "../../app/api/definition/retry-rule.ts";
import { hasCode } from "../../kernel/errors/errors.ts";
import { pause } from "./abort.ts";
import type { WaitLimits } from "./transport.ts";

/** What is known about a try whose fault may pass. */
export interface Setback {
  /** `not-run`: it certainly had no effect. `unanswered`: Forgetgate's answer is missing. `failed`: it says so itself. */
  readonly outcome: "not-run" | "unanswered" | "failed";
  /** The milliseconds that a Retry-After header asked for. */
  readonly retryAfter?: number | undefined;
}

const DEFAULT_RETRIES = 5;
/** A download that keeps breaking may be damaged, which the server can show in no other way. */
const DOWNLOAD_RETRIES = 2;
const FIRST_PAUSE = 200;
const LONGEST_PAUSE = 10_000;
/** Unless the caller sets `retries`, no try starts later than this after the first one failed. */
const RETRY_WINDOW = 60_000;

const RETRIED_OUTCOMES: Readonly<Record<RetryRule, readonly Setback["outcome"][]>> = {
  always: ["not-run", "unanswered", "failed"],
  "with-key": ["not-run", "unanswered", "failed"],
  "with-key-if-unanswered": ["not-run", "unanswered"],
  never: ["not-run"],
};

const setbacks = new WeakMap<object, Setback>();

/** Marks an error as one that may pass. No other is retried. */
export function passing<Fault extends Error>(error: Fault, setback: Setback): Fault {
  setbacks.set(error, setback);
  return error;
}

async function repeat<Result>(
  attempt: () => Promise<Result>,
  { signal, retries }: WaitLimits,
  defaultRetries: number,
  /** The least pause before another try, or nothing if there must be none. */
  leastPauseAfter: (error: unknown) => number | undefined,
): Promise<Result> {
  let firstFailure: number | undefined;
  for (let retried = 0; ; retried++) {
    try {
      return await attempt();
    } catch (error) {
      signal?.throwIfAborted();
      const least = leastPauseAfter(error);
      if (least === undefined || least > RETRY_WINDOW || retried >= (retries ?? defaultRetries)) throw error;
      firstFailure ??= performance.now();
      if (retries === undefined && performance.now() - firstFailure + least > RETRY_WINDOW + FIRST_PAUSE) throw error;
      // The random share keeps clients that failed together from coming back together.
      const backoff = Math.min(LONGEST_PAUSE, FIRST_PAUSE * 2 ** retried) * (0.5 + Math.random() / 2);
      await pause(least + backoff, signal);
    }
  }
}

/** Runs `attempt` again after each passing fault that the rule allows. The last try's error is the call's. */
export function retrying<Result>(
  rule: RetryRule,
  limits: WaitLimits,
  attempt: () => Promise<Result>,
  defaultRetries: number = DEFAULT_RETRIES,
): Promise<Result> {
  return repeat(attempt, limits, defaultRetries, (error) => {
    const setback = setbacks.get(error as object);
    return setback && RETRIED_OUTCOMES[rule].includes(setback.outcome) ? (setback.retryAfter ?? 0) : undefined;
  });
}

/** For a download that is gathered in memory, and so can start over when it breaks off. */
export function redownloading<Result>(
  limits: WaitLimits | undefined,
  download: () => Promise<Result>,
): Promise<Result> {
  const retries = Math.min(limits?.retries ?? Infinity, DOWNLOAD_RETRIES);
  return repeat(download, { ...limits, retries }, retries, (error) =>
    hasCode(error, "download_interrupted") ? 0 : undefined,
  );
}
