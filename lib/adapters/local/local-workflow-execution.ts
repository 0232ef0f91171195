import { randomUUID } from "node:crypto";
import { StateMachine, type StateMachineDefinition } from "aws-local-stepfunctions";
import type { Cursor } from "../../../workflows/cursor.ts";
import { defineStateMachine } from "../../../workflows/definition.ts";
import { type ApprovalWait, PLACES, type StepEvent } from "../../../workflows/steps.ts";
import { opaqueError } from "../../forget/steps/run-step.ts";
import { DAY_SECONDS } from "../../kernel/common/time.ts";

/** Just under the longest delay that `setTimeout` accepts. */
const LONGEST_SECONDS = 24 * DAY_SECONDS;
const LONG_WAIT_SECONDS = 5;
const RETRY_MILLISECONDS = 50;

// The interpreter needs this, and Node 20 lacks it.
(Promise as { withResolvers?: unknown }).withResolvers ??= (): object => {
  const settlers = {};
  const promise = new Promise((resolve, reject) => Object.assign(settlers, { resolve, reject }));
  return { promise, ...settlers };
};

const definition = defineStateMachine({
  partition: "aws",
  functionArn: (lambda) => lambda,
  concurrency: 3,
  stepSeconds: LONGEST_SECONDS,
  approvalSeconds: LONGEST_SECONDS,
});
const machine = new StateMachine(definition as unknown as StateMachineDefinition, {
  validationOptions: { noValidate: true },
});

const isInMap = ({ step }: StepEvent): boolean => step === "copyRange" || step === "searchRange";

function forEachState<T>(value: T): Record<string, T> {
  return Object.fromEntries(Object.values(PLACES).map(({ state }) => [state, value]));
}

export type Activity = "working" | "awaiting-token" | "in-long-wait";

export interface ExecutionHost {
  runStep(event: StepEvent): Promise<Cursor | null>;
  report(activity: Activity): void;
}

/** One run of the definition, with what the interpreter lacks: task tokens, and an end to a failed Map. */
export class LocalExecution {
  readonly #host: ExecutionHost;
  readonly #stepsUnderWay = new Set<Promise<unknown>>();
  #approval: { readonly token: string; readonly answer: () => void } | undefined;
  #isInMap = false;
  #abort: (() => void) | undefined;

  constructor(host: ExecutionHost) {
    this.#host = host;
  }

  /** Settles once the execution has ended and none of its steps is running. */
  async run(input: { request: string; run: string }, startedAt: string): Promise<void> {
    const handler = (task: unknown): Promise<never> => this.#handle((task as { Payload: StepEvent }).Payload) as never;
    const { result, abort } = machine.run(input, {
      noThrowOnAbort: true,
      context: { Execution: { Name: input.run, StartTime: startedAt }, Task: { Token: "" } },
      overrides: {
        taskResourceLocalHandlers: forEachState(handler),
        retryIntervalOverrides: forEachState(RETRY_MILLISECONDS),
      },
    });
    this.#abort = abort;
    try {
      await result;
    } finally {
      await this.#endMap();
    }
  }

  answer(token: string): boolean {
    if (this.#approval?.token !== token) return false;
    this.#host.report("working");
    this.#approval.answer();
    this.#approval = undefined;
    return true;
  }

  abandon(): void {
    this.#abort?.();
    // The interpreter clears a task's timer only when the task settles.
    this.#approval?.answer();
  }

  async #handle(event: StepEvent): Promise<{ Payload: Cursor | null }> {
    if (isInMap(event)) return { Payload: this.#isInMap ? await this.#runStep(event) : null };
    this.#host.report("working");
    await this.#endMap();
    if (event.step === "authorize") {
      await this.#authorize((event.input as ApprovalWait).cursor);
      return { Payload: null };
    }
    const cursor = await this.#runStep(event);
    this.#isInMap = cursor?.next === "copy" || cursor?.next === "search";
    if (cursor && cursor.wait > LONG_WAIT_SECONDS) this.#host.report("in-long-wait");
    return { Payload: cursor };
  }

  async #authorize(cursor: Cursor): Promise<void> {
    const token = randomUUID();
    const answered = new Promise<void>((answer) => {
      this.#approval = { token, answer };
    });
    try {
      await this.#runStep({ step: "authorize", input: { cursor, token } });
      if (this.#approval) this.#host.report("awaiting-token");
      await answered;
    } finally {
      this.#approval = undefined;
    }
  }

  /** The interpreter goes on with a Map after one iteration fails. Skip the queued ones and wait for the rest. */
  async #endMap(): Promise<void> {
    this.#isInMap = false;
    await Promise.allSettled(this.#stepsUnderWay);
  }

  async #runStep(event: StepEvent): Promise<Cursor | null> {
    if (isInMap(event)) this.#host.report("working");
    const step = this.#host.runStep(event);
    this.#stepsUnderWay.add(step);
    try {
      return await step;
    } catch (error) {
      throw opaqueError(error);
    } finally {
      this.#stepsUnderWay.delete(step);
    }
  }
}
