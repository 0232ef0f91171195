import type { Keys } from "../ports/context.ts";

const encode = (value: unknown): string => Buffer.from(JSON.stringify(value)).toString("base64url");

/**
 * A compact ES256 JWS. One key signs every kind of document, so each kind has a `typ` that its verifier demands.
 * It is put together here because `jose` can sign only with a key that it holds, and on AWS the key stays in KMS.
 */
export async function signJws(keys: Keys, typ: string, payload: object): Promise<string> {
  const { kid } = await keys.publicKey();
  const signed = `${encode({ alg: "ES256", typ, kid })}.${encode(payload)}`;
  return `${signed}.${(await keys.sign(Buffer.from(signed))).toString("base64url")}`;
}
