import {
  DescribeExecutionCommand,
  paginateListExecutions,
  SendTaskSuccessCommand,
  type SFNClient,
  StartExecutionCommand,
} from "@aws-sdk/client-sfn";
import { handStartedRun, isHandStarted } from "../../forget/requests/hand-started.ts";
import type { Keys, Workflow } from "../../kernel/ports/context.ts";
import { tolerating } from "./service-errors.ts";

export class SfnWorkflow implements Workflow {
  readonly #client: SFNClient;
  readonly #stateMachineArn: string;
  readonly #keys: Keys;

  constructor(client: SFNClient, stateMachineArn: string, keys: Keys) {
    this.#client = client;
    this.#stateMachineArn = stateMachineArn;
    this.#keys = keys;
  }

  async start(request: string, run: string): Promise<void> {
    const input = JSON.stringify({ request, run });
    const command = new StartExecutionCommand({ stateMachineArn: this.#stateMachineArn, name: run, input });
    await tolerating(["ExecutionAlreadyExists"], this.#client.send(command));
  }

  async wake(token: string): Promise<boolean> {
    const command = new SendTaskSuccessCommand({ taskToken: token, output: "{}" });
    const reply = await tolerating(["TaskTimedOut", "TaskDoesNotExist", "InvalidToken"], this.#client.send(command));
    return reply !== undefined;
  }

  async isAlive(run: string): Promise<boolean> {
    if (isHandStarted(run)) return this.#isAmongRunning(run);
    const executionArn = `${this.#stateMachineArn.replace(":stateMachine:", ":execution:")}:${run}`;
    const command = new DescribeExecutionCommand({ executionArn });
    const execution = await tolerating(["ExecutionDoesNotExist"], this.#client.send(command));
    return execution?.status === "RUNNING";
  }

  /**
   * Looks for an execution that was started by hand. The list can lag, but a needless restart only moves the request to
   * a new execution.
   */
  async #isAmongRunning(run: string): Promise<boolean> {
    const running = { stateMachineArn: this.#stateMachineArn, statusFilter: "RUNNING" } as const;
    for await (const { executions = [] } of paginateListExecutions({ client: this.#client, pageSize: 1000 }, running)) {
      for (const { name = "" } of executions) if ((await handStartedRun(this.#keys, name)) === run) return true;
    }
    return false;
  }
}
