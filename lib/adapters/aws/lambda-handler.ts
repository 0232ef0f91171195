import type { Context as Invocation } from "aws-lambda";
import type { Cursor } from "../../../workflows/cursor.ts";
import type { StepEvent } from "../../../workflows/steps.ts";
import { opaqueError, runStep, type Steps } from "../../forget/steps/run-step.ts";
import { forbidden } from "../../kernel/errors/errors.ts";
import type { Context } from "../../kernel/ports/context.ts";
import { awsContext } from "./aws-context.ts";
import { lambdaEnvironment } from "./lambda-environment.ts";
import { Observability } from "./observability.ts";

export type Handler<Event, Result> = (event: Event, invocation: Invocation) => Promise<Result>;

/** Builds the context once for each process. Lambda logs what a handler throws, so only a code gets out. */
export function lambdaHandler<Event, Result>(
  name: string,
  create: (ctx: Context) => Handler<Event, Result>,
): Handler<Event, Result> {
  const environment = lambdaEnvironment.parse(process.env);
  const observability = new Observability(environment.FORGETGATE_EVENT_BUS);
  const handle = create(awsContext(environment, observability.log));
  return async (event, invocation) => {
    try {
      return await observability.observe(name, invocation, () => handle(event, invocation));
    } catch (error) {
      throw opaqueError(error);
    }
  };
}

const UNQUALIFIED_FUNCTION = /:function:[^:]+$/;

/**
 * A handler for a function whose policy admits one invoker. It refuses a call that names a version or an alias,
 * `$LATEST` included: each of those has a policy of its own, so such a call has not passed the function's.
 */
export function sealedHandler<Event, Result>(
  name: string,
  create: (ctx: Context) => Handler<Event, Result>,
): Handler<Event, Result> {
  return lambdaHandler(name, (ctx) => {
    const handle = create(ctx);
    return async (event, invocation) => {
      if (UNQUALIFIED_FUNCTION.test(invocation.invokedFunctionArn)) return handle(event, invocation);
      throw forbidden("qualified_invocation", "This function cannot be invoked by a version or an alias.");
    };
  });
}

/** A function that runs these steps of the state machine and refuses the others. */
export function stepHandler(steps: Partial<Steps>): Handler<StepEvent, Cursor | null> {
  return sealedHandler("step", (ctx) => (event) => runStep(steps, ctx, event));
}
