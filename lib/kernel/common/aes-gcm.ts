import { createCipheriv, createDecipheriv } from "node:crypto";

export const NONCE_BYTES = 12;
const TAG_BYTES = 16;

/** AES-256-GCM, as the nonce, the tag and the ciphertext. `associated` is authenticated but not included. */
export function encrypt(key: Uint8Array, nonce: Uint8Array, associated: Uint8Array, plaintext: Uint8Array): Buffer {
  const cipher = createCipheriv("aes-256-gcm", key, nonce).setAAD(associated);
  const ciphertext = [cipher.update(plaintext), cipher.final()];
  return Buffer.concat([nonce, cipher.getAuthTag(), ...ciphertext]);
}

/** Throws unless the key, the associated bytes and every encrypted byte are as they were. */
export function decrypt(key: Uint8Array, associated: Uint8Array, encrypted: Uint8Array): Buffer {
  const ciphertextAt = NONCE_BYTES + TAG_BYTES;
  const nonce = encrypted.subarray(0, NONCE_BYTES);
  const decipher = createDecipheriv("aes-256-gcm", key, nonce, { authTagLength: TAG_BYTES });
  decipher.setAAD(associated).setAuthTag(encrypted.subarray(NONCE_BYTES, ciphertextAt));
  return Buffer.concat([decipher.update(encrypted.subarray(ciphertextAt)), decipher.final()]);
}
