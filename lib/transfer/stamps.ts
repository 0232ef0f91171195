import type { Digest } from "../core/digest.ts";
import type { Handles } from "../journal/handles.ts";

// A stamp is a record's save time (a little-endian double), followed by a keyed hash by which its store knows it again.

export const STAMP_BYTES = 16;
const TIME_BYTES = 8;

export function stampFor(handles: Handles, digest: Digest, savedAt: number): Buffer {
  const stamp = Buffer.allocUnsafe(STAMP_BYTES);
  stamp.writeDoubleLE(savedAt);
  stamp.write(handles("stamp", `${digest} ${savedAt}`), TIME_BYTES, "hex");
  return stamp;
}

/** Anyone can read the time. Only `isOwnStamp` shows that it is true. */
export const timeIn = (stamp: Buffer): number => stamp.readDoubleLE();

export function isOwnStamp(handles: Handles, digest: Digest, stamp: Buffer): boolean {
  return stampFor(handles, digest, timeIn(stamp)).equals(stamp);
}
