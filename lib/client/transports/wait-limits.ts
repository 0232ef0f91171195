import { invalid } from "../../kernel/errors/errors.ts";
import { unlessAborted } from "./abort.ts";
import type { Call, WaitLimits } from "./transport.ts";

const TIDYING_MILLISECONDS = 10_000;

export function checkLimits({ signal, timeout, retries }: WaitLimits): void {
  const refuse = (rule: string): Error => invalid("invalid_input", `The option ${rule}.`);
  if (signal !== undefined && !(signal instanceof AbortSignal)) throw refuse("signal must be an AbortSignal");
  if (timeout !== undefined && !(typeof timeout === "number" && timeout > 0)) {
    throw refuse("timeout must be a number of milliseconds above 0, or Infinity");
  }
  if (retries !== undefined && !(Number.isInteger(retries) && retries >= 0)) {
    throw refuse("retries must be a whole number, 0 or more");
  }
}

/** The inner numbers win, and either signal ends a call. */
function narrowed(outer: WaitLimits, inner: WaitLimits): WaitLimits {
  checkLimits(inner);
  return {
    signal:
      outer.signal && inner.signal && outer.signal !== inner.signal
        ? AbortSignal.any([outer.signal, inner.signal])
        : (inner.signal ?? outer.signal),
    timeout: inner.timeout ?? outer.timeout,
    retries: inner.retries ?? outer.retries,
  };
}

/** Gives the limits to every call, and so to every method that is built on it, on any transport. */
export function withLimits(call: Call, given: WaitLimits): Call {
  const limits = narrowed(call.limits ?? {}, given);
  const unlimited = call.unlimited ?? call;
  const limited: Call = async (name, input, options) => {
    const all = options ? { ...options, ...narrowed(limits, options) } : limits;
    return unlessAborted(all.signal, () => unlimited(name, input, all));
  };
  return Object.assign(limited, { limits, unlimited });
}

/** For tidying up after a failure. If that failure was an abort, the calls still get a moment. */
export function forTidying(call: Call): Call {
  if (!call.limits?.signal?.aborted) return call;
  const signal = AbortSignal.timeout(TIDYING_MILLISECONDS);
  return withLimits(call.unlimited ?? call, { ...call.limits, signal, retries: 0 });
}
