import type { Bytes } from "../../app/api/definition/operation.ts";
import { invoke } from "../../app/api/invoke.ts";
import { OPERATIONS } from "../../app/api/registry.ts";
import type { Caller } from "../../kernel/access/roles.ts";
import { failed } from "../../kernel/errors/errors.ts";
import type { Context } from "../../kernel/ports/context.ts";
import type { Call, CallOptions } from "./transport.ts";

async function* asStream(body: CallOptions["body"]): Bytes {
  yield* body instanceof Uint8Array ? [body] : (body ?? []);
}

/** Calls handlers directly, with the same checks as over HTTP. */
export function callInProcess(ctx: Context, caller: () => Caller | Promise<Caller>): Call {
  const call = async (name: string, input: { store?: string }, options?: CallOptions): Promise<unknown> => {
    const operation = OPERATIONS.get(name);
    if (!operation) throw failed("operation_unknown", `There is no operation ${name}.`);
    return invoke(ctx, {
      operation,
      caller: await caller(),
      store: input.store,
      read: async () => ({ input, body: asStream(options?.body) }),
      idempotencyKey: options?.idempotencyKey,
    });
  };
  return call as Call;
}
