import { errors, type JWTPayload, type JWTVerifyGetKey, type JWTVerifyOptions, jwtVerify } from "jose";
import { failed, unauthenticated } from "../errors/errors.ts";
import type { Context } from "../ports/context.ts";
import { type Caller, type Grant, parseGrant } from "./roles.ts";

export type TokenVerifier = (token: string) => Promise<Caller>;

export type VerifiedClaims = JWTPayload & { readonly sub: string };

/** What jose throws when the token is at fault. Anything else means that the issuer's keys could not be had. */
const TOKEN_FAULTS = [
  errors.JWSInvalid,
  errors.JWTInvalid,
  errors.JWTClaimValidationFailed,
  errors.JWSSignatureVerificationFailed,
  errors.JWKSNoMatchingKey,
  errors.JWKSMultipleMatchingKeys,
  errors.JOSEAlgNotAllowed,
  errors.JOSENotSupported,
];

export async function verifyClaims(
  ctx: Pick<Context, "clock">,
  token: string,
  key: JWTVerifyGetKey,
  options: JWTVerifyOptions,
): Promise<VerifiedClaims> {
  try {
    const currentDate = new Date(ctx.clock.now());
    const { payload } = await jwtVerify(token, key, { ...options, currentDate, requiredClaims: ["exp", "sub"] });
    return payload as VerifiedClaims;
  } catch (cause) {
    if (cause instanceof errors.JWTExpired) throw unauthenticated("token_expired", "The token has expired.");
    if (TOKEN_FAULTS.some((fault) => cause instanceof fault)) {
      throw unauthenticated("token_invalid", "The token is not valid for this deployment.", { cause });
    }
    throw failed("token_keys_unavailable", "The keys that verify tokens could not be read.", { cause });
  }
}

export function grantsIn(groups: unknown): Grant[] {
  return [groups].flat().flatMap((group) => (typeof group === "string" && parseGrant(group)) || []);
}
