import { fetchTransport } from "../../lib/client/transports/fetch-transport.ts";
import { currentToken, type TokenSource } from "../../lib/client/transports/token-source.ts";
import type { Call } from "../../lib/client/transports/transport.ts";
import { withLimits } from "../../lib/client/transports/wait-limits.ts";
import { ForgetgateError, hasCode } from "../../lib/kernel/errors/errors.ts";

let source: TokenSource | undefined;

export function authenticateWith(tokens: TokenSource): void {
  source = tokens;
}

/** For a download of many calls, which one passing fault must not undo. */
export const { call: retryingCall } = fetchTransport(location.origin, { token: () => currentToken(source) });

/**
 * Calls any operation of the API, with its input and output types. A page shows a failure at once, and its reader
 * decides whether to try again. The timeout is long because a browser does not report an upload's progress.
 */
export const call: Call = withLimits(retryingCall, { retries: 0, timeout: 300_000 });

export function isUnreachable(error: unknown): boolean {
  return hasCode(error, "unreachable", "timed_out");
}

export function isSignedOut(error: unknown): boolean {
  return error instanceof ForgetgateError && error.category === "unauthenticated";
}
