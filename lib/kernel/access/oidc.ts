import { createRemoteJWKSet } from "jose";
import { ignoring, unauthenticated } from "../errors/errors.ts";
import type { Context } from "../ports/context.ts";
import { grantsIn, type TokenVerifier, type VerifiedClaims, verifyClaims } from "./bearer.ts";
import { nameIn } from "./claimed-name.ts";
import { principalOf } from "./keyed-hash.ts";
import type { Caller } from "./roles.ts";

export interface OidcConfig {
  /** The tokens' `iss`. For Cognito, `https://cognito-idp.REGION.amazonaws.com/POOL`. */
  readonly issuer: string;
  /** The Cognito app clients whose access tokens are accepted. */
  readonly clientIds?: readonly string[];
  /** For another provider, in place of `clientIds`: the `aud` of its access tokens for this API. */
  readonly audience?: string;
  /** Default: `.well-known/jwks.json` below the issuer. */
  readonly jwksUri?: string;
  /** The claim that lists `STORE:ROLE` groups. Default: `cognito:groups`. */
  readonly groupsClaim?: string;
}

const ALGORITHMS = ["RS256", "RS384", "RS512", "PS256", "ES256", "ES384", "EdDSA"];

/** Cognito signs ID tokens for the same clients, and its access tokens name the client in place of an audience. */
function isAccessToken(claims: VerifiedClaims, config: OidcConfig): boolean {
  if (config.audience) return claims.token_use !== "id";
  return claims.token_use === "access" && (config.clientIds ?? []).some((id) => id === claims.client_id);
}

export function oidcVerifier(
  ctx: Pick<Context, "keys" | "clock">,
  config: OidcConfig,
  selfApproval: Caller["selfApproval"],
): TokenVerifier {
  const { issuer, audience, groupsClaim = "cognito:groups" } = config;
  const keys = createRemoteJWKSet(new URL(config.jwksUri ?? `${issuer.replace(/\/$/, "")}/.well-known/jwks.json`));
  return async (token) => {
    const claims = await verifyClaims(ctx, token, keys, { issuer, audience, algorithms: ALGORITHMS });
    if (!isAccessToken(claims, config)) {
      throw unauthenticated("token_invalid", "The token is not an access token for this deployment.");
    }
    const principal = await principalOf(ctx.keys, issuer, claims.sub);
    // Many providers, Cognito among them, put a name in the ID token only. It grants nothing, so any audience will do.
    const claimedName = async (idToken?: string): Promise<string | undefined> => {
      const identity =
        idToken === undefined
          ? undefined
          : await verifyClaims(ctx, idToken, keys, { issuer, subject: claims.sub, algorithms: ALGORITHMS }).catch(
              ignoring("token_invalid", "token_expired"),
            );
      return nameIn({ ...claims, ...identity });
    };
    return { principal, grants: grantsIn(claims[groupsClaim]), selfApproval, claimedName };
  };
}
