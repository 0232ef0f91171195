import { CreateQueueCommand, ReceiveMessageCommand, SQSClient } from "@aws-sdk/client-sqs";
import { afterAll, beforeAll, expect, it, vi } from "vitest";
import { clientConfig } from "../../lib/adapters/aws/clients.ts";
import { SqsQueues } from "../../lib/adapters/aws/sqs-queues.ts";
import { startMoto } from "../../scripts/emulators.ts";

let moto = {};
let sqs = {};

beforeAll(async () => {
  moto = await startMoto();
  for (const [name, value] of Object.entries(moto.env)) vi.stubEnv(name, value);
  sqs = new SQSClient({ ...clientConfig("SQS", { env: moto.env }), region: moto.region });
});
afterAll(() => moto.stop?.());

const message = (time, body = "{}") => ({ body, attributes: { time }, group: "s/index" });
const queuesAt = (url) => new SqsQueues([{ name: "q", stores: ["*"], url, region: moto.region }]);

async function newQueue(QueueName, Attributes = {}) {
  const { QueueUrl } = await sqs.send(new CreateQueueCommand({ QueueName, Attributes }));
  const receive = new ReceiveMessageCommand({ QueueUrl, MaxNumberOfMessages: 10, MessageAttributeNames: ["All"] });
  const times = async () => (await sqs.send(receive)).Messages.map((each) => each.MessageAttributes.time.StringValue);
  return { queues: queuesAt(QueueUrl), times };
}

it.each([
  ["standard", {}, ["1", "1", "2"]],
  ["ordered.fifo", { FifoQueue: "true" }, ["1", "2"]],
])("sends to the queue %s, which drops no call that is signed anew", async (name, attributes, received) => {
  const { queues, times } = await newQueue(name, attributes);
  for (const time of ["1", "1", "2"]) expect(await queues.send("q", message(time))).toBeUndefined();
  expect((await times()).sort()).toEqual(received);
});

it("names why a message was not taken", async () => {
  const { queues } = await newQueue("small", { MaximumMessageSize: "1024" });
  expect(await queues.send("q", message("1", "x".repeat(2000)))).toBe("message_too_large");
  expect(await queues.send("other", message("1"))).toBe("queue_not_granted");
  expect(await queuesAt(`${moto.endpoint}/123456789012/gone`).send("q", message("1"))).toBe("queue_missing");
});
