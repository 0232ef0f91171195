import { EventEmitter, once } from "node:events";
import { runStep, type Steps } from "../../forget/steps/run-step.ts";
import type { Context, Workflow } from "../../kernel/ports/context.ts";
import type { Activity, LocalExecution } from "./local-workflow-execution.ts";

export interface LocalWorkflowOptions {
  /** Replaces the product's steps. */
  readonly steps?: Steps;
  /** Sees each error whole, before it is cut down to its code. */
  readonly onError?: (error: unknown) => void;
}

interface TrackedExecution {
  activity: Activity;
  execution?: LocalExecution;
}

/** Runs the state machine in this process. Executions live in memory; the schedule resumes what a restart loses. */
export class LocalWorkflow implements Workflow {
  readonly #context: () => Context;
  readonly #options: LocalWorkflowOptions;
  readonly #runs = new Map<string, TrackedExecution>();
  readonly #changes = new EventEmitter().setMaxListeners(0);
  #closed = false;

  /** The context holds the workflow, so it is asked for only when a step runs. */
  constructor(context: () => Context, options: LocalWorkflowOptions = {}) {
    this.#context = context;
    this.#options = options;
  }

  async start(request: string, name: string): Promise<void> {
    if (this.#closed || this.#runs.has(name)) return;
    const run: TrackedExecution = { activity: "working" };
    this.#runs.set(name, run);
    this.#execute(run, { request, run: name })
      .catch((error: unknown) => {
        this.#options.onError?.(error);
        this.#context().log("execution_failed", { request });
      })
      .finally(() => {
        this.#runs.delete(name);
        this.#changes.emit("change");
      });
  }

  async wake(token: string): Promise<boolean> {
    return [...this.#runs.values()].some((run) => run.execution?.answer(token));
  }

  async isAlive(name: string): Promise<boolean> {
    return this.#runs.has(name);
  }

  /** Resolves when every execution has ended or waits for a decision. */
  async idle(): Promise<void> {
    while (this.#hasRun("working", "in-long-wait")) await once(this.#changes, "change");
  }

  /** Lets running work finish, then abandons the executions that only wait. Their requests stay open. */
  async close(): Promise<void> {
    while (this.#hasRun("working")) await once(this.#changes, "change");
    this.#closed = true;
    for (const run of this.#runs.values()) run.execution?.abandon();
    while (this.#runs.size > 0) await once(this.#changes, "change");
  }

  #hasRun(...activities: Activity[]): boolean {
    return [...this.#runs.values()].some((run) => activities.includes(run.activity));
  }

  async #execute(run: TrackedExecution, input: { request: string; run: string }): Promise<void> {
    // Loaded on first use, so that a command which only reads does not pay for the interpreter.
    const { LocalExecution } = await import("./local-workflow-execution.ts");
    const steps: Steps = this.#options.steps ?? (await import("../../forget/steps/steps.ts"));
    run.execution = new LocalExecution({
      runStep: (event) =>
        runStep(steps, this.#context(), event).catch((error: unknown) => {
          this.#options.onError?.(error);
          throw error;
        }),
      report: (activity) => {
        run.activity = activity;
        this.#changes.emit("change");
      },
    });
    await run.execution.run(input, new Date().toISOString());
  }
}
