import { SignJWT } from "jose";
import { LRUCache } from "lru-cache";
import { type Digest, sha256 } from "../common/digest.ts";
import type { Inferred } from "../common/inferred.ts";
import type { Context } from "../ports/context.ts";
import { grantsIn, type TokenVerifier, verifyClaims } from "./bearer.ts";
import { nameIn } from "./claimed-name.ts";
import { keyedHash, principalOf } from "./keyed-hash.ts";
import type { Caller } from "./roles.ts";
import type * as schemas from "./schemas.ts";

type Signing = Pick<Context, "keys" | "clock">;

export type TokenRequest = Inferred<typeof schemas.tokenRequest>;

const ISSUER = "forgetgate:local";
const AUDIENCE = "forgetgate:api";
const REMEMBERED_TOKENS = 1000;
const HEADER = { alg: "HS256", typ: "at+jwt" };

/** A key and an algorithm of their own: no receipt can pass as a token, and no token as a receipt. */
const tokenKey = (ctx: Signing): Promise<Buffer> => keyedHash(ctx.keys, "token-key");

export async function issueLocalToken(ctx: Signing, request: TokenRequest): Promise<string> {
  const now = Math.floor(ctx.clock.now() / 1000);
  return new SignJWT({ groups: request.grants })
    .setProtectedHeader(HEADER)
    .setIssuer(ISSUER)
    .setAudience(AUDIENCE)
    .setSubject(request.subject)
    .setIssuedAt(now)
    .setExpirationTime(now + request.seconds)
    .sign(await tokenKey(ctx));
}

/** By handle key, and then by the token's digest. Verifying a token takes longer than a `get` does. */
const verified = new WeakMap<Buffer, LRUCache<Digest, { readonly caller: Caller; readonly expiresAt: number }>>();

export function localTokenVerifier(ctx: Signing): TokenVerifier {
  const expected = { issuer: ISSUER, audience: AUDIENCE, typ: HEADER.typ, algorithms: [HEADER.alg] };
  return async (token) => {
    const [handleKey, digest] = [await ctx.keys.handleKey().catch(() => undefined), sha256(token)];
    const known = handleKey && verified.get(handleKey)?.get(digest);
    if (known && ctx.clock.now() < known.expiresAt) return known.caller;
    const { sub, groups, exp = 0 } = await verifyClaims(ctx, token, () => tokenKey(ctx), expected);
    const principal = await principalOf(ctx.keys, ISSUER, sub);
    const claimedName = async (): Promise<string | undefined> => nameIn({ name: sub });
    const caller: Caller = { principal, grants: grantsIn(groups), selfApproval: "as-owner", claimedName };
    if (handleKey) {
      const tokens = verified.get(handleKey) ?? new LRUCache({ max: REMEMBERED_TOKENS });
      verified.set(handleKey, tokens.set(digest, { caller, expiresAt: 1000 * exp }));
    }
    return caller;
  };
}
