import { refusal } from "./refusal.ts";
import { MAX_PAYLOAD_BYTES } from "./revision.ts";

/** Limits belong to the caller and never come from the store. A value equal to its limit passes. */
export interface GraftLimits {
  readonly maxObjects: number;
  readonly maxTotalBytes: number;
  readonly maxPayloadBytes: number;
  /** The payloads of one selection, counted for each revision. */
  readonly maxClosureBytes: number;
  readonly maxRevisionBytes: number;
  /** One selection, or all records of one stream. */
  readonly maxMetadataBytes: number;
}

export const DEFAULT_GRAFT_LIMITS: GraftLimits = {
  maxObjects: 10_000_000,
  maxTotalBytes: 10 ** 12,
  maxPayloadBytes: MAX_PAYLOAD_BYTES,
  maxClosureBytes: 10 ** 12,
  maxRevisionBytes: 64 * 2 ** 20,
  maxMetadataBytes: 256 * 2 ** 20,
};

/** For what a store has already admitted: a limit must not keep data from getting out. */
export const NO_LIMITS: GraftLimits = {
  maxObjects: Infinity,
  maxTotalBytes: Infinity,
  maxPayloadBytes: Infinity,
  maxClosureBytes: Infinity,
  maxRevisionBytes: Infinity,
  maxMetadataBytes: Infinity,
};

const MEASURES: Record<keyof GraftLimits, string> = {
  maxObjects: "objects in a store",
  maxTotalBytes: "bytes in a store",
  maxPayloadBytes: "bytes in a payload",
  maxClosureBytes: "payload bytes in a selection",
  maxRevisionBytes: "bytes in a revision file",
  maxMetadataBytes: "bytes in a selection file or a stream",
};

export function assertWithin(limits: GraftLimits, name: keyof GraftLimits, value: number, path: string): void {
  if (value > limits[name])
    throw refusal("limit", path, `It goes past the limit of ${limits[name]} ${MEASURES[name]}.`);
}
