import type { KeyObject } from "node:crypto";
import type { JWK } from "jose";
import { calculateJwkThumbprint } from "jose/jwk/thumbprint";

/** The published form of an ES256 public key. Its `kid` is the RFC 7638 thumbprint. */
export async function publicJwk(key: KeyObject): Promise<JWK> {
  const { kty, crv, x, y } = key.export({ format: "jwk" });
  const jwk = { kty, crv, x, y };
  return { ...jwk, alg: "ES256", use: "sig", kid: await calculateJwkThumbprint(jwk) };
}
