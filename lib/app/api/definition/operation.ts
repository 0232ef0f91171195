import type { z } from "zod";
import type { Caller, Role } from "../../../kernel/access/roles.ts";
import type { Frozen } from "../../../kernel/common/inferred.ts";
import type { Context } from "../../../kernel/ports/context.ts";
import type { Memo } from "../../../store/access/memo.ts";

export type Bytes = AsyncIterable<Uint8Array>;

/** Any one of these roles, in the path's store, or in `*` if the path names none. */
export type Access = readonly [Role, ...Role[]] | "signed-in" | "public";

/** One thing that the product does. Its name is the name that it is exported under in `operations/`. */
export interface Operation<Input extends z.ZodObject = z.ZodObject, Output extends z.ZodType = z.ZodType> {
  readonly summary: string;
  /** GET takes its input in the query and POST as a JSON body. PUT takes one line of JSON, then raw bytes. */
  readonly method: "GET" | "POST" | "PUT";
  /** Below `/v1`, with input fields as `{store}`. URLs get logged, so ids, streams and people go in a body. */
  readonly path: string;
  readonly access: Access;
  readonly input: Input;
  /** JSON, or `byteStream` for a download. Fields that the schema does not name are dropped. */
  readonly output: Output;
  handler(
    ctx: Context,
    caller: Caller,
    input: z.output<Input>,
    body: Bytes,
    memo?: Memo,
  ): Promise<Frozen<z.input<Output>>>;
  /** Set if the handler recognises a repeat by itself. It is then given a memo with each idempotency key. */
  readonly usesMemo?: true;
  /** For an operation that must not run twice under one idempotency key. Without it, a repeat runs again. */
  readonly replay?: {
    /** An id of what the first call made. It is stored, so it must hold no personal data. */
    remember(output: z.output<Output>): string;
    recall(ctx: Context, input: z.output<Input>, remembered: string, caller: Caller): Promise<Frozen<z.input<Output>>>;
  };
}

export function defineOperation<Input extends z.ZodObject, Output extends z.ZodType>(
  operation: Operation<Input, Output>,
): Operation<Input, Output> {
  return operation;
}
