import { createCipheriv, hash } from "node:crypto";

/** A number from 0 up to 1 that follows from the label. */
export const draw = (label: string): number => hash("sha256", label, "buffer").readUInt32LE() / 2 ** 32;

/** Bytes that follow from the label. They are incompressible, so neither tool gains by compression or deduplication. */
export function noise(label: string, size: number): Buffer {
  const key = hash("sha256", label, "buffer");
  return createCipheriv("aes-128-ctr", key.subarray(0, 16), key.subarray(16)).update(Buffer.alloc(size));
}
