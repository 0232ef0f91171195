import { createHmac, hash } from "node:crypto";

const BLOCK_BYTES = 64;
const DIGEST_BYTES = 32;
/** In UTF-16 units, each of which takes at most 3 bytes. */
const LONGEST_SHORT_TEXT = 256;

/**
 * HMAC-SHA-256 (RFC 2104) of texts, in hex, under a key of up to 64 bytes. For a short text, two one-shot hashes take
 * about half the time of making and collecting an `Hmac` object, and every record needs two or more of these.
 */
export function textHmac(key: Uint8Array): (text: string) => string {
  if (key.length > BLOCK_BYTES) throw new RangeError(`A key has at most ${BLOCK_BYTES} bytes.`);
  const padded = (pad: number, room: number): Buffer => {
    const block = Buffer.alloc(BLOCK_BYTES + room, pad);
    for (const [index, byte] of key.entries()) block[index] = byte ^ pad;
    return block;
  };
  const inner = padded(0x36, 3 * LONGEST_SHORT_TEXT);
  const outer = padded(0x5c, DIGEST_BYTES);
  return (text) => {
    if (text.length > LONGEST_SHORT_TEXT) return createHmac("sha256", key).update(text).digest("hex");
    const end = BLOCK_BYTES + inner.write(text, BLOCK_BYTES);
    outer.write(hash("sha256", inner.subarray(0, end), "binary"), BLOCK_BYTES, "binary");
    return hash("sha256", outer, "hex");
  };
}
