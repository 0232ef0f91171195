import type { SQSClient } from "@aws-sdk/client-sqs";
import { EVERY_STORE } from "../../kernel/access/roles.ts";
import { sha256 } from "../../kernel/common/digest.ts";
import type { QueueMessage, Queues } from "../../kernel/ports/queues.ts";
import { clientConfig } from "./clients.ts";
import type { QueueSetting } from "./lambda-environment.ts";

/** For all the SDK's tries together. */
const TIMEOUT_MILLISECONDS = 10_000;

/** Names the cause by the error's code alone, since its message may quote what was sent. */
function failureOf({ name, message }: Error): string {
  if (/^kms/i.test(name)) return "queue_key_unusable";
  if (/AccessDenied/.test(name)) return "queue_denied";
  if (/QueueDoesNotExist|NonExistentQueue/.test(name)) return "queue_missing";
  // SQS has no code of its own for this.
  if (/must be shorter than/.test(message)) return "message_too_large";
  return name === "AbortError" || name === "TimeoutError" ? "timeout" : `sqs_${name}`;
}

export class SqsQueues implements Queues {
  readonly #settings: readonly QueueSetting[];
  /** By Region. */
  readonly #clients = new Map<string, SQSClient>();

  constructor(settings: readonly QueueSetting[]) {
    this.#settings = settings;
  }

  namesFor(store: string): string[] {
    const isOpen = ({ stores }: QueueSetting): boolean => stores.includes(store) || stores.includes(EVERY_STORE);
    return this.#settings.filter(isOpen).map(({ name }) => name);
  }

  async send(name: string, { body, attributes, group }: QueueMessage): Promise<string | undefined> {
    const { url, region } = this.#settings.find((each) => each.name === name) ?? {};
    if (!url || !region) return "queue_not_granted";
    // Most deployments have no queue, so no function loads this at its start.
    const { SendMessageCommand, SQSClient } = await import("@aws-sdk/client-sqs");
    const client =
      this.#clients.get(region) ?? new SQSClient({ ...clientConfig("SQS"), region, useQueueUrlAsEndpoint: false });
    this.#clients.set(region, client);
    const command = new SendMessageCommand({
      QueueUrl: url,
      MessageBody: body,
      MessageAttributes: Object.fromEntries(
        Object.entries(attributes).map(([key, StringValue]) => [key, { DataType: "String", StringValue }]),
      ),
      // The attributes hold the time, so SQS drops the SDK's repeats, and not a call that is sent again on purpose.
      ...(url.endsWith(".fifo") && {
        MessageGroupId: group,
        MessageDeduplicationId: sha256(JSON.stringify(attributes)),
      }),
    });
    return client
      .send(command, { abortSignal: AbortSignal.timeout(TIMEOUT_MILLISECONDS) })
      .then(() => undefined, failureOf);
  }
}
