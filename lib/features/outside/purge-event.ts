export const PURGE_TYPE = "forgetgate.purge";
export const PURGE_FORMAT = 1;

/** About 35 kB of JSON. */
export const KEYS_PER_PAGE = 1000;

/** One page of what a Forget removed. It can arrive more than once. */
export interface Purge {
  readonly format: typeof PURGE_FORMAT;
  readonly store: string;
  /** The generation that the Forget began. */
  readonly generation: number;
  /** From 1. */
  readonly page: number;
  readonly pages: number;
  /** Drop whatever is filed under these. Some may be unknown to the receiver. */
  readonly keys: readonly string[];
}

/** The body of a purge call, in the shape that Standard Webhooks recommends. */
export interface PurgeEvent {
  readonly type: typeof PURGE_TYPE;
  /** When the old generation was retired, in ISO 8601. */
  readonly timestamp: string;
  readonly data: Purge;
}
