import type { Bytes } from "../../app/api/definition/operation.ts";
import type { InputOf, OperationName, OutputOf } from "../../app/api/registry.ts";

export interface CallOptions {
  /** Makes a repeat of this call harmless for at least a day. */
  readonly idempotencyKey?: string;
  /** The raw bytes of a PUT operation. A stream cannot be signed with AWS credentials. */
  readonly body?: Bytes | Uint8Array;
}

export type Call = <Name extends OperationName>(
  name: Name,
  input: InputOf<Name>,
  options?: CallOptions,
) => Promise<OutputOf<Name>>;

/** Carries operations to wherever the data is. Every transport gives the same results and the same errors. */
export interface Transport {
  readonly call: Call;
  close(): Promise<void>;
}
