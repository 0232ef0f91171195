import type { Digest } from "../common/digest.ts";

/** A payload too large to hold in memory. */
export interface StreamedPayload {
  readonly size: number;
  /** Starts from the first byte on every call. Throws before the end if the bytes are not the ones named. */
  open(): AsyncIterable<Uint8Array>;
}

/** One unit of a store on its way in or out. A revision brings its payload; `content` is a payload that none names. */
export interface GraftRecord {
  readonly kind: "revision" | "selection" | "decision" | "content";
  /** Of the document or, for content, of the payload. */
  readonly digest: Digest;
  /** The stored bytes. Empty for content. */
  readonly document: Buffer;
  /** Empty for a selection or a decision. */
  readonly payload: Buffer | StreamedPayload;
}

export const NO_BYTES: Buffer = Buffer.alloc(0);

export function payloadSize(payload: GraftRecord["payload"]): number {
  return Buffer.isBuffer(payload) ? payload.length : payload.size;
}
