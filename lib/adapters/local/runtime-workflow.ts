import type { Workflow } from "../../kernel/ports/context.ts";
import type { LocalWorkflow } from "./local-workflow.ts";

interface TransientExecution {
  readonly workflow: LocalWorkflow;
  readonly ended: Promise<void>;
  isEnding: boolean;
}

/**
 * Ends each execution once it only waits for a person, as the end of the process would. The decision then starts a new
 * one. A waiting execution holds a timer, which would keep a script from ever exiting.
 */
export class TransientWorkflow implements Workflow {
  readonly #create: () => LocalWorkflow;
  readonly #runs = new Map<string, TransientExecution>();
  #closed = false;

  constructor(create: () => LocalWorkflow) {
    this.#create = create;
  }

  async start(request: string, name: string): Promise<void> {
    if (this.#closed || this.#runs.has(name)) return;
    const workflow = this.#create();
    const endWhenIdle = async (): Promise<void> => {
      await workflow.start(request, name);
      await workflow.idle();
      run.isEnding = true;
      await workflow.close();
      this.#runs.delete(name);
    };
    const run: TransientExecution = { workflow, ended: endWhenIdle(), isEnding: false };
    this.#runs.set(name, run);
  }

  async wake(token: string): Promise<boolean> {
    const listening = [...this.#runs.values()].filter(({ isEnding }) => !isEnding);
    return (await Promise.all(listening.map(({ workflow }) => workflow.wake(token)))).includes(true);
  }

  /** One that is ending will act on no decision, so it must not be taken for alive. */
  async isAlive(name: string): Promise<boolean> {
    const run = this.#runs.get(name);
    if (run?.isEnding) await run.ended;
    return this.#runs.has(name);
  }

  // Iterating a Map also visits what is added meanwhile, and an execution can start others.

  async idle(): Promise<void> {
    for (const { ended } of this.#runs.values()) await ended;
  }

  async close(): Promise<void> {
    for (const { workflow, ended } of this.#runs.values()) await workflow.close().then(() => ended);
    this.#closed = true;
  }
}
