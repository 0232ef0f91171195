import { fetchTransport } from "../../lib/client/transports/fetch-transport.ts";
import { currentToken, type TokenSource } from "../../lib/client/transports/token-source.ts";
import type { Call } from "../../lib/client/transports/transport.ts";
import { withLimits } from "../../lib/client/transports/wait-limits.ts";
import { ForgetgateError, hasCode } from "../../lib/kernel/errors/errors.ts";
import { endSession } from "./session-end.ts";

let source: TokenSource | undefined;

export function authenticateWith(tokens: TokenSource): void {
  source = tokens;
}

const transport = fetchTransport(location.origin, { token: () => currentToken(source) });

/** For a download of many calls, which one passing fault must not undo. Every other call goes through it too. */
export const retryingCall: Call = (name, input, options) =>
  transport.call(name, input, options).catch((error: unknown) => {
    if (error instanceof ForgetgateError && error.category === "unauthenticated") endSession("refused");
    throw error;
  });

/**
 * Calls any operation of the API, with its input and output types. A page shows a failure at once, and its reader
 * decides whether to try again. The timeout is long because a browser does not report an upload's progress.
 */
export const call: Call = withLimits(retryingCall, { retries: 0, timeout: 300_000 });

export function isUnreachable(error: unknown): boolean {
  return hasCode(error, "unreachable", "timed_out");
}
