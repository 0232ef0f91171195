import type { Cursor, RangeTask } from "../../../workflows/cursor.ts";
import type { ApprovalWait, ExecutionStart, StepEvent } from "../../../workflows/steps.ts";
import { ATTEMPT_DEAD, INVALID_INPUT } from "../../../workflows/steps.ts";
import { codeOf, ForgetgateError, invalid } from "../../kernel/errors/errors.ts";
import type { Context } from "../../kernel/ports/context.ts";

type Step<Input, Output> = (ctx: Context, input: Input) => Promise<Output>;

/** What the state machine calls. Each step is safe to repeat. */
export interface Steps {
  readonly preview: Step<ExecutionStart, Cursor>;
  readonly authorize: Step<ApprovalWait, void>;
  readonly begin: Step<Cursor, Cursor>;
  readonly copyRange: Step<RangeTask, void>;
  readonly seal: Step<Cursor, Cursor>;
  readonly recover: Step<Cursor, Cursor>;
  readonly retire: Step<Cursor, Cursor>;
  readonly switchImage: Step<Cursor, Cursor>;
  readonly dispose: Step<Cursor, Cursor>;
  readonly planSearch: Step<Cursor, Cursor>;
  readonly searchRange: Step<RangeTask, void>;
}

function nameOf(error: unknown): string {
  if (error instanceof Error && error.name === ATTEMPT_DEAD) return ATTEMPT_DEAD;
  const isCallersFault = error instanceof ForgetgateError && ["invalid", "not-found"].includes(error.category);
  return isCallersFault ? INVALID_INPUT : "StepFailed";
}

/** Nobody can delete an execution's history, so an error enters it as a code with no message, cause or stack. */
export function opaqueError(error: unknown): Error {
  return Object.assign(new Error(codeOf(error)), { name: nameOf(error), stack: "" });
}

export async function runStep(steps: Partial<Steps>, ctx: Context, event: StepEvent): Promise<Cursor | null> {
  if (!Object.hasOwn(steps, event.step)) throw invalid("unknown_step", "No such step here.");
  const step = steps[event.step] as Step<unknown, Cursor | undefined>;
  try {
    return (await step(ctx, event.input)) ?? null;
  } catch (error) {
    ctx.log("step_failed", { step: event.step, code: codeOf(error), kind: (error as Error | undefined)?.name });
    throw error;
  }
}
