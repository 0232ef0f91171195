import { opaqueError, runStep } from "../../../lib/forget/steps/run-step.ts";
import * as steps from "../../../lib/forget/steps/steps.ts";
import type { Cursor } from "../../../workflows/cursor.ts";
import { ATTEMPT_DEAD, INVALID_INPUT, type StepName } from "../../../workflows/steps.ts";
import type { World } from "./world.ts";

const RETRIES = 3;

interface Execution {
  isRunning: boolean;
}

/** Follows the cursors as workflows/definition.ts does: retries, recovery, the Map, waits and the task token. */
export class Executions {
  readonly #world: World;
  readonly #byName = new Map<string, Execution>();
  readonly #tokens = new Map<string, { execution: Execution; answer: () => void }>();
  #tokenCount = 0;

  constructor(world: World) {
    this.#world = world;
  }

  start(request: string, run: string): void {
    // Step Functions remembers a name after its execution has ended, and local mode does not.
    if (this.#world.isLocal ? this.isAlive(run) : this.#byName.has(run)) return;
    const execution = { isRunning: true };
    this.#byName.set(run, execution);
    this.#follow(execution, { input: { request, run }, name: run, startedAt: new Date(0).toISOString() })
      .catch(() => {})
      .finally(() => {
        execution.isRunning = false;
      });
  }

  wake(token: string): boolean {
    const waiting = this.#tokens.get(token);
    this.#tokens.delete(token);
    waiting?.answer();
    return waiting?.execution.isRunning ?? false;
  }

  isAlive(run: string): boolean {
    return this.#byName.get(run)?.isRunning ?? false;
  }

  /** A step that it has started goes on. */
  stopOne(): void {
    const running = [...this.#byName.values()].filter(({ isRunning }) => isRunning);
    if (running.length > 0) this.#world.scheduler.pick(running).isRunning = false;
  }

  stopAll(): void {
    for (const execution of this.#byName.values()) execution.isRunning = false;
  }

  async #follow(execution: Execution, input: unknown): Promise<void> {
    let cursor = await this.#task(execution, "preview", () => this.#deliver("preview", input));
    while (cursor.next !== "end") {
      if (cursor.wait > 0) await this.#world.scheduler.sleep(1000 * cursor.wait);
      const before = cursor;
      cursor = await this.#advance(execution, before).catch(() =>
        this.#task(execution, "recover", () => this.#deliver("recover", before)),
      );
    }
  }

  async #advance(execution: Execution, cursor: Cursor): Promise<Cursor> {
    const task = (step: StepName, input: unknown = cursor) =>
      this.#task(execution, step, () => this.#deliver(step, input));
    if (cursor.next === "authorize") {
      await this.#task(execution, "authorize", () => this.#awaitToken(execution, cursor));
      return task("begin");
    }
    if (cursor.next === "copy") {
      const { request, image, ranges } = cursor;
      await Promise.all(ranges.map((range) => task("copyRange", { request, image, range })));
      return task("seal");
    }
    if (cursor.next === "search") {
      const { request, image, ranges } = cursor;
      await Promise.all(ranges.map((range) => task("searchRange", { request, image, range })));
    }
    if (cursor.next === "search" || cursor.next === "plan-search") return task("planSearch");
    return task(cursor.next === "switch" ? "switchImage" : (cursor.next as StepName));
  }

  async #awaitToken(execution: Execution, cursor: Cursor): Promise<void> {
    const token = `token-${this.#tokenCount++}`;
    const answered = new Promise<void>((answer) => this.#tokens.set(token, { execution, answer }));
    await this.#deliver("authorize", { cursor, token }).catch((error) => {
      this.#tokens.delete(token);
      throw error;
    });
    await answered;
  }

  async #task<T>(execution: Execution, step: StepName, attempt: () => Promise<T>): Promise<T> {
    const { scheduler } = this.#world;
    for (let retry = 0; execution.isRunning; retry++) {
      try {
        return await attempt();
      } catch (error) {
        const { name, message } = opaqueError(error);
        this.#world.keep(`${step} failed: ${name} ${message}`);
        if (retry === RETRIES || name === (step === "preview" ? INVALID_INPUT : ATTEMPT_DEAD)) throw error;
        await scheduler.sleep(scheduler.below(2000 * 2 ** retry));
      }
    }
    throw new Error("The execution was stopped.");
  }

  #deliver(step: StepName, input: unknown): Promise<Cursor> {
    const world = this.#world;
    const { scheduler } = world;
    const invoke = () => {
      world.keep(`${step} ${JSON.stringify(input)}`);
      return world.call((ctx) => runStep(steps, ctx, { step, input }));
    };
    if (world.deliversTwice()) {
      scheduler.after(scheduler.below(scheduler.pick([5, 200, 3000])), () => void invoke().catch(() => {}));
    }
    return invoke();
  }
}
