import type { Bytes } from "../../app/api/definition/operation.ts";
import type { InputOf, OperationName, OutputOf } from "../../app/api/registry.ts";

/** When a call gives up. */
export interface WaitLimits {
  /** Ends every call and download with the signal's reason. A write that was under way may still take effect. */
  readonly signal?: AbortSignal;
  /**
   * How many milliseconds one try may go without any progress, or `Infinity`. Default over HTTP: 35 seconds, and 5
   * minutes for an operation that may read a whole store. A folder that this process owns has no default.
   */
  readonly timeout?: number;
  /** How often a call over HTTP is sent again after a fault that may pass. Default: 5 times, within a minute. */
  readonly retries?: number;
}

export interface CallOptions extends WaitLimits {
  /** Makes a repeat of this call harmless for at least a day. Default over HTTP: a new one, where one is needed. */
  readonly idempotencyKey?: string;
  /**
   * The raw bytes of a PUT operation. A stream can be sent only once, so give a function that opens it if the call may
   * be retried. Neither can be signed with AWS credentials.
   */
  readonly body?: Bytes | Uint8Array | (() => Bytes);
}

export interface Call {
  <Name extends OperationName>(name: Name, input: InputOf<Name>, options?: CallOptions): Promise<OutputOf<Name>>;
  /** Set by `withLimits`. They also bind what a method does between calls, such as following a link. */
  readonly limits?: WaitLimits;
  /** The same call without those limits. */
  readonly unlimited?: Call;
}

/** Carries operations to wherever the data is. Every transport gives the same results and the same errors. */
export interface Transport {
  readonly call: Call;
  close(): Promise<void>;
}
