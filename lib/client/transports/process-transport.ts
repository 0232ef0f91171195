import type { Bytes } from "../../app/api/definition/operation.ts";
import { invoke } from "../../app/api/invoke.ts";
import { OPERATIONS } from "../../app/api/registry.ts";
import type { Caller } from "../../kernel/access/roles.ts";
import { failed } from "../../kernel/errors/errors.ts";
import type { Context } from "../../kernel/ports/context.ts";
import type { Call, CallOptions } from "./transport.ts";
import { timeoutFor, Watchdog } from "./watchdog.ts";

async function* asStream(given: CallOptions["body"]): Bytes {
  const body = typeof given === "function" ? given() : given;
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

const isBytes = (output: unknown): output is Bytes => Symbol.asyncIterator in Object(output);

/** Applies a call's signal and timeout. A handler cannot be stopped, so it runs to its end unheard. */
export function watchedInProcess(direct: Call): Call {
  const call: Call = async (name, input, options = {}) => {
    const { signal, timeout = Infinity, body } = options;
    if (!signal && timeout === Infinity) return direct(name, input, options);
    const watchdog = new Watchdog("The data folder", { signal, timeout: timeoutFor(name, input as object, timeout) });
    const result = direct(name, input, { ...options, body: body && watchdog.sending(asStream(body)) });
    const output = await watchdog
      .waitFor(() => result)
      .catch((error: unknown) => {
        watchdog.end();
        result.then(closeUnread).catch(() => {});
        throw error;
      });
    if (isBytes(output)) return watchdog.receiving(output) as typeof output;
    watchdog.end();
    return output;
  };
  return call;
}

/** A download that nobody waits for any more may hold a file open. */
async function closeUnread(output: unknown): Promise<void> {
  if (isBytes(output)) for await (const _ of output) break;
}
