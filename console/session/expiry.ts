import { decodeJwt } from "jose/jwt/decode";
import { endSession } from "../api/session-end.ts";

const LOOK_MILLISECONDS = 1000;

function expiryOf(token: string | undefined): number {
  try {
    return 1000 * (decodeJwt(token ?? "").exp ?? Infinity);
  } catch {
    // The server refuses such a token, which ends the session too.
    return Infinity;
  }
}

/**
 * Ends the session when its token expires, even if the page is idle or offline. It keeps looking, since a token can be
 * renewed, and one long timer would stand still while the computer sleeps.
 */
export function endSessionAtExpiry(token: () => Promise<string | undefined>, serverNow: () => number): void {
  const timer = setInterval(async () => {
    if (serverNow() < expiryOf(await token())) return;
    clearInterval(timer);
    endSession("refused");
  }, LOOK_MILLISECONDS);
}
