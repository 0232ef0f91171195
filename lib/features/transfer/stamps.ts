import type { Digest } from "../../kernel/common/digest.ts";
import type { Handles } from "../../storage/journal/handles.ts";

// A stamp is a record's save time (a double and a u32, little-endian), then a keyed hash by which its store knows it.

export const STAMP_BYTES = 20;
const SECOND_OFFSET = 8;
const SEAL_OFFSET = 12;

export interface Stamped {
  readonly savedAt: number;
  /** For a revision that was saved by a slow clock, the second which that showed. Otherwise 0. */
  readonly clockSecond: number;
}

export function stampFor(handles: Handles, digest: Digest, { savedAt, clockSecond }: Stamped): Buffer {
  const stamp = Buffer.allocUnsafe(STAMP_BYTES);
  stamp.writeDoubleLE(savedAt);
  stamp.writeUInt32LE(clockSecond, SECOND_OFFSET);
  stamp.write(handles("stamp", `${digest} ${savedAt} ${clockSecond}`), SEAL_OFFSET, "hex");
  return stamp;
}

/** Anyone can read it. Only `isOwnStamp` shows that it is true. */
export function timeIn(stamp: Buffer): Stamped {
  return { savedAt: stamp.readDoubleLE(), clockSecond: stamp.readUInt32LE(SECOND_OFFSET) };
}

export function isOwnStamp(handles: Handles, digest: Digest, stamp: Buffer): boolean {
  return stampFor(handles, digest, timeIn(stamp)).equals(stamp);
}
