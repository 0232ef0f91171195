import { Stack } from "aws-cdk-lib";
import { type IQueue, QueueGrants } from "aws-cdk-lib/aws-sqs";
import type { QueueSetting } from "../aws/lambda-environment.ts";
import type { Functions } from "./functions.ts";
import { assertStoreNames } from "./grants.ts";

const NAME = /^[a-z][a-z0-9-]{0,39}$/;
/** Lambda gives a function 4 KB for all of its variables. */
const MOST_SETTING_BYTES = 2000;
/** A URL is not known until deployment. */
const LONGEST_ADDRESS = { url: "x".repeat(140), region: "x".repeat(15) };

/** The queues that purge calls may go to. Only `dispose` can send, and the API learns no more than their names. */
export class DestinationQueues {
  readonly #functions: Functions;
  #settings: readonly QueueSetting[] = [];

  constructor(functions: Functions) {
    this.#functions = functions;
  }

  add(name: string, queue: IQueue, stores: readonly string[]): void {
    if (!NAME.test(name)) {
      throw new Error("A queue's name is a letter and up to 39 more letters, digits and hyphens, in lower case.");
    }
    if (this.#settings.some((each) => each.name === name)) throw new Error(`The queue ${name} was added already.`);
    if (stores.length === 0) throw new Error('A queue needs a store, or ["*"].');
    assertStoreNames(stores);
    const settings = [...this.#settings, { name, stores, url: queue.queueUrl, region: queue.env.region }];
    if (JSON.stringify(settings.map((each) => ({ ...each, ...LONGEST_ADDRESS }))).length > MOST_SETTING_BYTES) {
      throw new Error(`The queue ${name} does not fit in a function's variables. Share a queue, or give ["*"].`);
    }
    this.#settings = settings;

    const { api, dispose } = this.#functions.named;
    // SQS makes and reads back the data key of an encrypted queue in the sender's name.
    const keyActions = ["kms:GenerateDataKey", "kms:Decrypt"];
    QueueGrants.fromQueue(queue).actions(dispose, ["sqs:SendMessage"], { keyActions });
    dispose.addEnvironment("FORGETGATE_QUEUES", Stack.of(dispose).toJsonString(settings));
    api.addEnvironment("FORGETGATE_QUEUES", JSON.stringify(settings.map(({ name, stores }) => ({ name, stores }))));
  }
}
