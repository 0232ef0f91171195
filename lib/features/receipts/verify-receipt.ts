// Runs in browsers too, so nothing here may import Node's modules.
import type { JSONWebKeySet } from "jose";
import { createLocalJWKSet } from "jose/jwks/local";
import { jwtVerify } from "jose/jwt/verify";
import { invalid } from "../../kernel/errors/errors.ts";
import { RECEIPT_FORMAT, RECEIPT_TYPE, type Receipt } from "./receipt.ts";

/** What `/v1/jwks` serves. */
export type PublicKeys = JSONWebKeySet;

export async function openSigned<T>(
  what: string,
  jws: string,
  keys: PublicKeys,
  typ: string,
  newestFormat: number,
): Promise<T> {
  const verify = async (): Promise<Record<string, unknown>> =>
    (await jwtVerify(jws.trim(), createLocalJWKSet(keys), { typ, algorithms: ["ES256"] })).payload;
  const payload = await verify().catch((cause: Error) => {
    throw invalid("not_verified", `The ${what} does not verify: ${cause.message}.`, { cause });
  });
  const { format } = payload;
  if (typeof format === "number" && format >= 1 && format <= newestFormat) return payload as T;
  throw invalid("unknown_format", `The ${what} has format ${format}, which needs a newer Forgetgate.`);
}

/** Gives what a receipt says, or throws `not_verified`. It needs no connection. */
export function verifyReceipt(jws: string, keys: PublicKeys): Promise<Receipt> {
  return openSigned("receipt", jws, keys, RECEIPT_TYPE, RECEIPT_FORMAT);
}
