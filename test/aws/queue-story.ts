import { DeleteMessageCommand, ReceiveMessageCommand, SQSClient } from "@aws-sdk/client-sqs";
import { expect, vi } from "vitest";
import { verifyPurgeMessage, verifyRestoreStatement } from "../../lib/client-entry.ts";

const PATIENCE = { timeout: 280_000, interval: 500 };

/**
 * A private system hears of an erasure through a queue, and acknowledges it. It is then put back to an older copy, and its
 * restore job uses the gate function alone.
 */
export async function eraseThroughQueue(deployment, storeAs, secret) {
  const [operator, approver, application, job] = await Promise.all(
    ["Operator", "Approver", "Application", "RestoreJob"].map((role) => storeAs(role, "private")),
  );
  const email = `${secret}@example.com`;
  await application.save("note", secret, { about: [email] });
  const notGranted = { code: "queue_not_granted" };
  const QueueUrl = deployment.nameOf("AWS::SQS::Queue", "Purges");
  await expect(operator.addDestination("index", { queue: QueueUrl })).rejects.toMatchObject(notGranted);
  await expect((await storeAs("Operator", "other")).addDestination("index", { queue: "purges" })).rejects.toMatchObject(
    notGranted,
  );
  const added = await operator.addDestination("index", { queue: "purges" }, { identifiers: true });
  const { mark: since } = await job.recordCopy();

  const sqs = new SQSClient(deployment.config);
  async function takeCall() {
    const receive = new ReceiveMessageCommand({ QueueUrl, MessageAttributeNames: ["All"] });
    const [message] = await vi.waitUntil(async () => (await sqs.send(receive)).Messages, PATIENCE);
    await sqs.send(new DeleteMessageCommand({ QueueUrl, ReceiptHandle: message.ReceiptHandle }));
    return verifyPurgeMessage(message, added);
  }
  const reaches = (id, state) =>
    vi.waitFor(async () => expect(await operator.request(id)).toMatchObject(state), PATIENCE);
  const pending = { status: "disposing", blocker: { code: "destination_pending", waitsFor: ["index"] } };
  const reportOf = async (id) => (await operator.receipts(id)).at(-1).receipt.verified.reported;

  const request = await application.forget({ subject: email });
  const { id } = request;
  await approver.approve(request);
  const lost = await takeCall();
  expect(lost.people).toEqual([{ handles: [await job.handleOf(email)], identifiers: [email] }]);
  await reaches(id, pending);
  await operator.resendPurges("index");
  const purge = await takeCall();
  expect(purge).toEqual(lost);
  await application.acknowledgePurge(purge, { count: 3 });
  await reaches(id, { status: "complete" });
  expect(await reportOf(id)).toEqual([{ destination: "index", count: 3 }]);

  async function gate(event) {
    const { result, error } = await deployment.runtime.invoke("gate", { store: "private", ...event });
    expect(error).toBeUndefined();
    return result;
  }
  const { mark: through, ...denial } = await gate({ purpose: "restore", mark: since });
  expect(denial).toMatchObject({ allow: false, code: "erased_since" });
  const identifiers = ["stays@example.com", email.toUpperCase()];
  expect(await gate({ action: "erasedAmong", since, identifiers })).toEqual({ erased: [1] });
  expect((await gate({ action: "purgesSince", since })).items).toMatchObject([{ keys: purge.keys, mark: through }]);

  const replay = await gate({ action: "replayPurges", since, destination: "index" });
  const replayed = await takeCall();
  expect(replayed).toMatchObject({ replay: replay.id, keys: purge.keys, people: [{ identifiers: [] }] });
  await job.acknowledgePurge(replayed, { count: 2 });
  await vi.waitUntil(
    async () => (await gate({ action: "getReplay", since, request: replay.id })).status === "complete",
    PATIENCE,
  );
  expect(await reportOf(replay.id)).toEqual([{ destination: "index", count: 2, unnamed: 1 }]);

  const { jws } = await gate({ action: "recordRestore", since, through, removed: 2 });
  const keys = await (await fetch(`${deployment.endpoint.url}/v1/jwks`)).json();
  expect(await verifyRestoreStatement(jws, keys)).toMatchObject({ by: "gate-function", through, isCurrent: true });
  expect(await gate({ purpose: "restore", mark: through })).toMatchObject({ allow: true });
}
