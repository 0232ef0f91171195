import { SignJWT } from "jose";
import type { Inferred } from "../common/inferred.ts";
import type { Context } from "../ports/context.ts";
import { grantsIn, type TokenVerifier, verifyClaims } from "./bearer.ts";
import { keyedHash, principalOf } from "./keyed-hash.ts";
import type * as schemas from "./schemas.ts";

type Signing = Pick<Context, "keys" | "clock">;

export type TokenRequest = Inferred<typeof schemas.tokenRequest>;

const ISSUER = "forgetgate:local";
const AUDIENCE = "forgetgate:api";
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

export function localTokenVerifier(ctx: Signing): TokenVerifier {
  const expected = { issuer: ISSUER, audience: AUDIENCE, typ: HEADER.typ, algorithms: [HEADER.alg] };
  return async (token) => {
    const claims = await verifyClaims(ctx, token, () => tokenKey(ctx), expected);
    const principal = await principalOf(ctx.keys, ISSUER, claims.sub);
    return { principal, grants: grantsIn(claims.groups), selfApproval: "as-owner" };
  };
}
