import { fetchTransport } from "../../lib/client/transports/fetch-transport.ts";
import { currentToken, type TokenSource } from "../../lib/client/transports/token-source.ts";
import { ForgetgateError, hasCode } from "../../lib/kernel/errors/errors.ts";

let source: TokenSource | undefined;

export function authenticateWith(tokens: TokenSource): void {
  source = tokens;
}

/** Calls any operation of the API, with its input and output types. */
export const { call } = fetchTransport(location.origin, { token: () => currentToken(source) });

export function isUnreachable(error: unknown): boolean {
  return hasCode(error, "unreachable");
}

export function isSignedOut(error: unknown): boolean {
  return error instanceof ForgetgateError && error.category === "unauthenticated";
}
