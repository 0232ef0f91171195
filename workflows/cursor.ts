/** What the state machine does after a step. */
export type Next =
  "authorize" | "begin" | "copy" | "seal" | "retire" | "switch" | "dispose" | "plan-search" | "search" | "end";

/** The whole state of an execution. History cannot be deleted, so it holds only opaque names and numbers. */
export interface Cursor {
  readonly request: string;
  /** The execution that owns the request. Any other ends at its next step. */
  readonly run: string;
  readonly next: Next;
  /** Seconds to wait before `next`; 0 for none. */
  readonly wait: number;
  /** Counts waits and fresh attempts, so that an execution ends long before its history fills. */
  readonly rounds: number;
  /** The candidate image, or "" outside an attempt. */
  readonly image: string;
  /** The ranges to copy or to search, at most 256; empty unless `next` is "copy" or "search". */
  readonly ranges: readonly number[];
}

export interface RangeTask {
  readonly request: string;
  readonly image: string;
  readonly range: number;
}
