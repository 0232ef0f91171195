import { type Caller, EVERY_STORE, hasRole } from "../../kernel/access/roles.ts";
import { forbidden, hasCode } from "../../kernel/errors/errors.ts";
import type { Context } from "../../kernel/ports/context.ts";
import { reportTrouble } from "../../storage/attention-flags.ts";
import type { Memo } from "../../store/access/memo.ts";
import { compiledOnceBusy } from "./definition/compiled.ts";
import type { Bytes, Operation } from "./definition/operation.ts";
import { parseInput } from "./definition/parse.ts";
import { memoFor, runOnce } from "./idempotency.ts";

export interface Invocation {
  readonly operation: Operation;
  readonly caller: Caller;
  /** The store in the path. It counts only for an operation whose path has one. */
  readonly store: string | undefined;
  /** Called once the caller is authorized, so that a stranger's body is never read. */
  read(): Promise<{ readonly input: unknown; readonly body?: Bytes }>;
  readonly idempotencyKey?: string;
}

async function* noBytes(): Bytes {}

/** Whether an error shows that the store itself needs attention. */
const isTrouble = (error: unknown): boolean =>
  hasCode(error, "damaged", "witness_behind", "witness_damaged", "witness_missing", "wrong_key");

function authorize({ operation: { access, path }, caller, store }: Invocation): void {
  if (typeof access === "string") return;
  const scope = (path.includes("{store}") && store) || EVERY_STORE;
  if (hasRole(caller, scope, ...access)) return;
  const place = scope === EVERY_STORE ? "every store (*)" : `store ${scope}`;
  throw forbidden("role_missing", `This needs the role ${access.join(" or ")} in ${place}.`);
}

/** The one path from any transport to a handler: authorize, validate, run at most once, and shape the output. */
export async function invoke(ctx: Context, invocation: Invocation): Promise<unknown> {
  authorize(invocation);
  const { operation, caller, idempotencyKey: key } = invocation;
  const { input: given, body = noBytes() } = await invocation.read();
  const input = parseInput(compiledOnceBusy(operation.input), given, "The input");
  const reportAndThrow = async (error: unknown): Promise<never> => {
    if (typeof input.store === "string" && isTrouble(error)) await reportTrouble(ctx, input.store);
    throw error;
  };
  const run = async (memo?: Memo): Promise<unknown> =>
    compiledOnceBusy(operation.output).parse(
      await operation.handler(ctx, caller, input, body, memo).catch(reportAndThrow),
    );
  if (key === undefined) return run();
  const call = { key, scope: [caller.principal, operation.path, invocation.store], input };
  if (operation.usesMemo) return run(await memoFor(ctx, call));
  if (operation.method !== "POST" || operation.access === "public") return run();

  const { replay } = operation;
  return runOnce(ctx, {
    ...call,
    run,
    replay: replay && {
      remember: replay.remember,
      recall: async (remembered) => operation.output.parse(await replay.recall(ctx, input, remembered, caller)),
    },
  });
}
