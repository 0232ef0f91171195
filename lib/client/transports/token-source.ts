import { unauthenticated } from "../../kernel/errors/errors.ts";

/** A function is asked before every call, so it can renew the token. */
export type TokenSource = string | (() => string | undefined | Promise<string | undefined>);

export async function currentToken(source: TokenSource | undefined): Promise<string | undefined> {
  const token = (typeof source === "function" ? await source() : source)?.trim();
  if (!token || /^[\x21-\x7e]+$/.test(token)) return token;
  throw unauthenticated("token_invalid", "The token holds characters that no token has.");
}
