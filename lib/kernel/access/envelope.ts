import { decrypt, encrypt, NONCE_BYTES } from "../common/aes-gcm.ts";
import { unknownFormat } from "../errors/errors.ts";
import type { Context } from "../ports/context.ts";

// An envelope is: the format, the length of the wrapped key (two bytes), that key, the nonce, the tag, the ciphertext.
const FORMAT = 1;
const HEAD_BYTES = 3;

/** Encrypts for one owner, under a key of its own. The key is stored only here, wrapped, so it goes wherever the bytes go. */
export async function sealEnvelope({ keys, random }: Context, owner: string, plain: Buffer): Promise<Buffer> {
  const key = random(32);
  const nonce = random(NONCE_BYTES);
  const wrapped = await keys.wrap(key);
  const head = Buffer.alloc(HEAD_BYTES, FORMAT);
  head.writeUInt16BE(wrapped.length, 1);
  return Buffer.concat([head, wrapped, encrypt(key, nonce, Buffer.from(owner), plain)]);
}

export async function openEnvelope({ keys }: Context, owner: string, stored: Buffer): Promise<Buffer> {
  if (stored[0] !== FORMAT) throw unknownFormat("Copy", stored[0]);
  const nonceAt = HEAD_BYTES + stored.readUInt16BE(1);
  const key = await keys.unwrap(stored.subarray(HEAD_BYTES, nonceAt));
  return decrypt(key, Buffer.from(owner), stored.subarray(nonceAt));
}
