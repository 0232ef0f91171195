import assert from "node:assert/strict";
import { randomBytes } from "node:crypto";
import { buffer } from "node:stream/consumers";
import { parseArgs } from "node:util";
import { defaultProvider } from "@aws-sdk/credential-provider-node";
import { type Client, connect, type StoreClient, verifyReceipt } from "../lib/index.ts";

const USAGE = `Usage: npm run smoke -- URL [--approver-profile NAME]

Runs a Forget, a restore and a closure on a deployment, in new stores named smoke-*, as your AWS identity. The profile
approves the Forget, and can be left out only if the deployment allows self-approval.`;

const NOTE = "A synthetic private note";
const SURVIVOR = "Unrelated";
const REFUSED = { category: "refused" };
/** Large enough to be downloaded in parts. */
const RECORDING_BYTES = 4 * 2 ** 20;

async function assertCompletes(store: StoreClient, request: string): Promise<void> {
  const { status, blocker } = await store.waitFor(request);
  assert.deepEqual({ status, blocker }, { status: "complete", blocker: undefined });
}

async function forget(store: StoreClient, approver: StoreClient, client: Client): Promise<void> {
  const note = await store.save("note", NOTE);
  const report = await store.derive("report", [note], ([source]) => `A report on: ${source.text()}`);
  const survivor = await store.save("survivor", SURVIVOR);
  const request = await store.forget({ revisions: [note] });
  assert.deepEqual([request.status, request.preview?.counts.revisions], ["awaiting", 2]);
  await approver.approve(request);
  await assertCompletes(store, request.id);

  assert.equal((await store.admit({ purpose: "restore", generation: note.generation })).allow, false);
  await assert.rejects(store.read(report), REFUSED);
  await assert.rejects(store.save("note", NOTE), REFUSED);
  assert.equal((await store.read(survivor, { rebind: true })).text(), SURVIVOR);
  const [receipt] = await store.receipts(request);
  assert.ok(receipt, "The request has no receipt.");
  await verifyReceipt(receipt.jws, await client.publicKeys());
}

async function restore(store: StoreClient): Promise<void> {
  const survivor = await store.save("survivor", SURVIVOR);
  const backup = await store.backup();
  assert.equal((await store.restore(backup.id)).dropped, 0);
  assert.equal((await store.read(survivor)).text(), SURVIVOR);
}

/** Nothing can fall due in under a day, so the sweep must leave the message, and it is then redacted by hand. */
async function closure(store: StoreClient): Promise<void> {
  const message = await store.messages.record({
    kind: "invitation",
    to: "smoke@example.com",
    body: NOTE,
    delivered: true,
  });
  await store.save("recording", randomBytes(RECORDING_BYTES));
  await store.setRetention({ closedAt: Date.now() }, { confirm: true });
  assert.deepEqual((await store.sweep()).requests, []);
  assert.equal((await store.upcoming({ days: 31 })).messages, 1);

  const archive = store.downloadArchive();
  assert.ok((await buffer(archive)).length > RECORDING_BYTES, "The archive lacks the recording.");
  const { messages, artifacts, unreadable } = archive.summary();
  assert.deepEqual({ messages, artifacts, unreadable }, { messages: 1, artifacts: 1, unreadable: 0 });

  await store.redact([message.id], { reason: "other" });
  for await (const { id } of store.requests()) await assertCompletes(store, id);
  assert.equal((await store.messages.get(message)).personal, undefined);
}

async function passes(name: string, story: Promise<void>): Promise<boolean> {
  try {
    await story;
    console.log(`ok      ${name}`);
    return true;
  } catch (error) {
    console.log(`FAILED  ${name}: ${(error as Error).message}`);
    return false;
  }
}

async function main(): Promise<number> {
  const { positionals, values } = parseArgs({
    allowPositionals: true,
    options: { "approver-profile": { type: "string" } },
  });
  const [url] = positionals;
  if (!url) {
    console.error(USAGE);
    return 2;
  }
  const connectAs = (profile?: string): Promise<Client> =>
    connect(url, { iam: { credentials: defaultProvider({ profile }) } });
  const [client, approver] = await Promise.all([connectAs(), connectAs(values["approver-profile"])]);
  const prefix = `smoke-${randomBytes(4).toString("hex")}`;
  console.log(`Working in ${prefix}-*. Waiting out late writes takes about 11 minutes.`);
  const results = await Promise.all([
    passes("Forget", forget(client.store(`${prefix}-forget`), approver.store(`${prefix}-forget`), client)),
    passes("restore", restore(client.store(`${prefix}-restore`))),
    passes("closure", closure(client.store(`${prefix}-closure`))),
  ]);
  return results.every(Boolean) ? 0 : 1;
}

process.exitCode = await main().catch((error: Error) => {
  console.error(error.message);
  return 2;
});
