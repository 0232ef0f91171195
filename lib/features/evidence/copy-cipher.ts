import { decrypt, encrypt, NONCE_BYTES } from "../../kernel/common/aes-gcm.ts";
import { unknownFormat } from "../../kernel/errors/errors.ts";
import type { Context } from "../../kernel/ports/context.ts";

// A stored copy is: the format, the length of the wrapped key (two bytes), that key, the nonce, the tag, the ciphertext.
const FORMAT = 1;
const HEAD_BYTES = 3;

/** Under a key of its own. The key is stored only here, wrapped, so it goes wherever the bytes go. */
export async function encryptCopy({ keys, random }: Context, document: string, pdf: Buffer): Promise<Buffer> {
  const key = random(32);
  const nonce = random(NONCE_BYTES);
  const wrapped = await keys.wrap(key);
  const head = Buffer.alloc(HEAD_BYTES, FORMAT);
  head.writeUInt16BE(wrapped.length, 1);
  return Buffer.concat([head, wrapped, encrypt(key, nonce, Buffer.from(document), pdf)]);
}

export async function decryptCopy({ keys }: Context, document: string, stored: Buffer): Promise<Buffer> {
  if (stored[0] !== FORMAT) throw unknownFormat("Copy", stored[0]);
  const nonceAt = HEAD_BYTES + stored.readUInt16BE(1);
  const key = await keys.unwrap(stored.subarray(HEAD_BYTES, nonceAt));
  return decrypt(key, Buffer.from(document), stored.subarray(nonceAt));
}
