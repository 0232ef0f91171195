import { createHash, hash } from "node:crypto";

/** SHA-256 as 64 lowercase hex digits. */
export type Digest = string;

export const DIGEST_PATTERN = /^[0-9a-f]{64}$/;

const IS_HEX = Uint8Array.from({ length: 128 }, (_, code) => Number(/[0-9a-f]/.test(String.fromCharCode(code))));

/** As `DIGEST_PATTERN`, but with no branch on random digits, since an import checks several for each record. */
export function isDigest(text: string): boolean {
  let digits = 0;
  for (let index = 0; index < text.length && index < 64; index++) digits += IS_HEX[text.charCodeAt(index)] ?? 0;
  return digits === 64 && text.length === 64;
}

export function sha256(data: Uint8Array | string): Digest {
  return hash("sha256", data, "hex");
}

export async function sha256OfStream(chunks: AsyncIterable<Uint8Array>): Promise<Digest> {
  const hasher = createHash("sha256");
  for await (const chunk of chunks) hasher.update(chunk);
  return hasher.digest("hex");
}
