import { execFile } from "node:child_process";
import { randomUUID } from "node:crypto";
import { fileURLToPath } from "node:url";
import { promisify } from "node:util";
import { DeleteItemCommand, DynamoDBClient } from "@aws-sdk/client-dynamodb";
import { S3Client } from "@aws-sdk/client-s3";
import {
  CreateStateMachineCommand,
  DescribeExecutionCommand,
  DescribeStateMachineCommand,
  SFNClient,
  StartExecutionCommand,
} from "@aws-sdk/client-sfn";
import { afterAll, beforeAll, describe, expect, it, vi } from "vitest";
import { awsContext } from "../../lib/adapters/aws/aws-context.ts";
import { S3ObjectStore } from "../../lib/adapters/aws/s3-object-store.ts";
import { FUNCTION_NAMES } from "../../lib/adapters/cdk/permissions.ts";
import { collect } from "../../lib/client/calls/pages.ts";
import { connect } from "../../lib/client/connect.ts";
import { recordMessage } from "../../lib/features/evidence/messages.ts";
import { addDestination } from "../../lib/features/outside/registration.ts";
import { fileRequest } from "../../lib/features/register/file-request.ts";
import { getRequest, openRequests } from "../../lib/forget/requests/request-table.ts";
import { DAY } from "../../lib/kernel/common/time.ts";
import { enter } from "../../lib/storage/journal/gate.ts";
import { startDeployment } from "./deployment.ts";
import { erasePerson, liveAndDelete, transfer } from "./feature-stories.ts";
import { iamRequests } from "./iam-requests.ts";
import { eraseThroughQueue } from "./queue-story.ts";
import { historyOf, placesOf } from "./traces.ts";

const CANARY = "canary-5f1c";
const TYPED_NAME = "typed-by-an-operator";
const PATIENCE = { timeout: 280_000, interval: 500 };

let deployment = {};
let sfn = {};
/** The product's own code with the API function's settings and role, for what the test does by hand. */
let ctx = {};

beforeAll(async () => {
  deployment = await startDeployment();
  sfn = new SFNClient(deployment.config);
  for (const [name, value] of Object.entries(deployment.environments.api)) vi.stubEnv(name, value);
  vi.stubEnv("AWS_ACCESS_KEY_ID", "api");
  ctx = awsContext(deployment.environments.api, () => {});
});

afterAll(() => deployment.stop?.());

async function storeAs(role, name) {
  const credentials = { accessKeyId: role, secretAccessKey: "unchecked" };
  return (await connect(deployment.endpoint.url, { iam: { region: "us-east-1", credentials } })).store(name);
}

/** A store with a note, a report derived from it, and enough else for several packs. */
async function seed(name, secret = "note") {
  const store = await storeAs("Application", name);
  const note = await store.save(`notes/${secret}`, `private ${secret}`);
  const report = await store.save(`reports/${secret}`, `about ${secret}`, { dependencies: [note] });
  const others = await store.saveMany([1, 2, 3, 4].map((n) => ({ id: `other/${n}`, content: `${n}`.repeat(3000) })));
  return { store, note, report, others };
}

function reaches(id, status) {
  return vi.waitFor(async () => {
    const request = await getRequest(ctx, id);
    expect(request).toMatchObject(status === "awaiting" ? { status, token: expect.any(String) } : { status });
    return request;
  }, PATIENCE);
}

async function approved(id) {
  const approver = await storeAs("Approver", (await reaches(id, "awaiting")).store);
  await approver.approve(id, { effect: (await approver.explain(id)).effect });
}

const executionOf = (run) => `${deployment.stateMachineArn.replace(":stateMachine:", ":execution:")}:${run}`;

function ended(executionArn) {
  return vi.waitFor(async () => {
    const execution = await sfn.send(new DescribeExecutionCommand({ executionArn }));
    expect(execution.status).not.toBe("RUNNING");
    return execution;
  }, PATIENCE);
}

async function statesOf(executionArn) {
  return (await historyOf(deployment, executionArn)).flatMap((event) => event.stateEnteredEventDetails?.name ?? []);
}

async function startFromConsole(input, { name = randomUUID(), stateMachineArn = deployment.stateMachineArn } = {}) {
  const start = { stateMachineArn, name, input: JSON.stringify(input) };
  return (await sfn.send(new StartExecutionCommand(start))).executionArn;
}

const askGate = async (question) => (await deployment.runtime.invoke("gate", question)).result;

// Each Forget waits out the deadline for late writes, so the stories share that wait.
describe.concurrent("the deployed stack", () => {
  it("forgets a note and its report after approval by task token, in the backups too", async () => {
    const { store, note, report, others } = await seed("acme", CANARY);
    await (await storeAs("RestoreJob", "acme")).backup();
    expect(await placesOf(deployment, CANARY)).toEqual(["Content", "Backups"]);

    const { id } = await store.forget({ revisions: [note] }, { reason: `asked by ${CANARY}` });
    const { preview, run } = await reaches(id, "awaiting");
    expect(preview.counts.revisions).toBe(2);
    expect((await store.read(report)).text()).toBe(`about ${CANARY}`);
    await approved(id);
    expect((await ended(executionOf(run))).status).toBe("SUCCEEDED");

    expect((await getRequest(ctx, id)).status).toBe("complete");
    const steps = ["preview", "authorize", "copy-and-verify", "retire-generation", "switch", "dispose"];
    expect([...new Set(await statesOf(executionOf(run)))].filter((state) => steps.includes(state))).toEqual(steps);
    await expect(store.read(report)).rejects.toMatchObject({ category: "refused" });
    expect((await store.read(others[0], { rebind: true })).text()).toBe("1".repeat(3000));
    expect(await askGate({ store: "acme", purpose: "restore", generation: 1 })).toMatchObject({
      allow: false,
      code: "generation_retired",
    });
    expect(await askGate({ store: "acme", purpose: "restore", generation: 2 })).toMatchObject({ allow: true });
  });

  it("searches on the Map, and erases the hit that the approver adds", async () => {
    const subject = "searched-canary-9a2e@example.com";
    await seed("searched");
    const store = await storeAs("Operator", "searched");
    const shared = await store.save("prices", "3.50");
    const own = await store.save("profile", subject, { about: [subject] });
    await store.save("offer", "x", { dependencies: [own, shared] });
    await store.save("pasted", `?to=${encodeURIComponent(subject.toUpperCase())}`);

    const found = await store.find({ subjects: [subject] }, { roots: { subject } });
    const { run } = await getRequest(ctx, found.id);
    expect((await ended(executionOf(run))).status).toBe("SUCCEEDED");
    expect(await statesOf(executionOf(run))).toEqual(expect.arrayContaining(["plan-search", "search", "search-range"]));
    expect(found.hits.map(({ name, reached }) => [name, reached])).toEqual([
      ["pasted", false],
      ["profile", true],
    ]);

    const filed = await store.forget({ subject }, { search: found.id });
    const approver = await storeAs("Approver", "searched");
    await approver.approve(await approver.includeHits(filed, [found.hits[0]]));
    await reaches(filed.id, "complete");
    expect(await placesOf(deployment, subject)).toEqual([]);
    expect(await store.get("pasted")).toBeUndefined();
    expect(await collect(store.rebuildable(filed))).toMatchObject([{ inputs: [{ id: "prices", generation: 2 }] }]);
  });

  it("passes the smoke test", async () => {
    const env = {
      AWS_ENDPOINT_URL: deployment.endpoint.url,
      AWS_EC2_METADATA_DISABLED: "true",
      AWS_REGION: "us-east-1",
      AWS_SHARED_CREDENTIALS_FILE: fileURLToPath(new URL("smoke-profiles.ini", import.meta.url)),
    };
    const smoke = ["--import", "tsx", "scripts/smoke.ts", deployment.endpoint.url, "--approver-profile", "approver"];
    const { stdout, code } = await promisify(execFile)(process.execPath, smoke, { env }).catch((error) => error);
    expect(stdout.trim().split("\n").slice(1).sort()).toEqual(["ok      Forget", "ok      closure", "ok      restore"]);
    expect(code).toBeUndefined();
  });

  it("restores lost content from a managed backup", async () => {
    const { store, report } = await seed("restored");
    await (await storeAs("RestoreJob", "restored")).backup();
    const { image } = await enter(ctx, "restored");
    const s3 = new S3Client({ ...deployment.config, forcePathStyle: true });
    await new S3ObjectStore(s3, deployment.environments.api.FORGETGATE_CONTENT_BUCKET).purge(
      `images/restored/${image.name}/`,
    );
    await expect(store.read(report)).rejects.toThrow();

    await (await storeAs("RestoreJob", "restored")).restore("latest");
    expect((await store.read(report)).text()).toBe("about note");
  });

  it("waits for authorization when started from the console with digests, and obeys a rejection", async () => {
    const { store, note } = await seed("console");
    const execution = await startFromConsole({ store: "console", revisions: [note.revision] }, { name: TYPED_NAME });
    const { id } = await vi.waitUntil(async () => (await openRequests(ctx, "console"))[0], PATIENCE);
    const { token, run } = await reaches(id, "awaiting");
    expect(await ctx.workflow.isAlive(run)).toBe(true);

    // Answering the token is not an approval.
    expect(await ctx.workflow.wake(token)).toBe(true);
    await vi.waitUntil(async () => (await getRequest(ctx, id)).token !== token, PATIENCE);
    await reaches(id, "awaiting");
    await (await storeAs("Approver", "console")).reject(id);

    expect((await ended(execution)).status).toBe("SUCCEEDED");
    expect(await statesOf(execution)).not.toContain("copy-and-verify");
    expect(await ctx.workflow.isAlive(run)).toBe(false);
    expect((await store.read(note)).text()).toBe("private note");
  });

  it("takes a request over when started from the console with its id, and recovers from a dead attempt", async () => {
    const { store, note } = await seed("takeover");
    const { id } = await store.forget({ revisions: [note] });
    const { token, run } = await reaches(id, "awaiting");
    const execution = await startFromConsole({ request: id });
    expect((await ended(executionOf(run))).status).toBe("SUCCEEDED");
    expect(await ctx.workflow.wake(token)).toBe(false);

    deployment.endpoint.fault = ({ step, input }) => {
      if (step !== "seal" || input.request !== id) return undefined;
      deployment.endpoint.fault = undefined;
      return { errorType: "AttemptDead", errorMessage: "internal" };
    };
    await approved(id);
    await ended(execution);
    expect((await getRequest(ctx, id)).status).toBe("complete");
    expect(await statesOf(execution)).toContain("recover");
  });

  it("ends an execution whose token times out, and starts another when the approval comes", async () => {
    const { store, note } = await seed("patient");
    const { id, run } = await reaches((await store.forget({ revisions: [note] })).id, "awaiting");
    const deployed = await sfn.send(new DescribeStateMachineCommand({ stateMachineArn: deployment.stateMachineArn }));
    const definition = JSON.parse(deployed.definition);
    expect(definition.States.authorize.TimeoutSeconds).toBe(30 * 24 * 60 * 60);
    definition.States.authorize.TimeoutSeconds = 15;
    const impatient = { name: "impatient", roleArn: deployed.roleArn, definition: JSON.stringify(definition) };
    const execution = await startFromConsole({ request: id }, await sfn.send(new CreateStateMachineCommand(impatient)));

    expect((await ended(execution)).status).toBe("SUCCEEDED");
    expect((await statesOf(execution)).slice(-2)).toEqual(["authorize", "done"]);
    await ended(executionOf(run));
    await approved(id);
    await reaches(id, "disposing");
    await expect(store.read(note)).rejects.toMatchObject({ category: "refused" });
    await reaches(id, "complete");
  });

  it("moves a large payload by link, exports it, and imports it into another store", async () => {
    await transfer(await storeAs("Operator", "exported"), await storeAs("Operator", "imported"));
  });

  it("erases a person past a hold, from a sealed document and from the backups", async () => {
    await erasePerson(await storeAs("Operator", "people"), await storeAs("Approver", "people"), CANARY);
  });

  it("loses none of several updates, and removes a deleted item from the store and its backups", async () => {
    await liveAndDelete(await storeAs("Application", "everyday"), await storeAs("Operator", "everyday"), CANARY);
  });

  it("unwraps a destination's URL, refuses to call a private address, and goes on once it is removed", async () => {
    const { store, note } = await seed("outside");
    // Only local mode accepts this address, so the function refuses it before it connects.
    await addDestination({ ...ctx, allowsLoopbackDestinations: true }, "outside", {
      name: "index",
      url: deployment.endpoint.url,
      by: "test",
    });
    const { id } = await store.forget({ revisions: [note] });
    await approved(id);
    await vi.waitUntil(async () => (await getRequest(ctx, id)).blocker?.code === "destination_unavailable", PATIENCE);

    await (await storeAs("Operator", "outside")).removeDestination("index");
    await reaches(id, "complete");
    const unwrappers = deployment.endpoint.calls.filter(({ operation }) => operation === "Decrypt");
    expect(unwrappers.map(({ caller }) => caller)).toContain("dispose");
  });

  it("tells a private system through a queue, and serves its restore job at the gate function", async () => {
    await eraseThroughQueue(deployment, storeAs, CANARY);
  });

  it("fails an execution with bad input at once, and shows only a code", async () => {
    const execution = await startFromConsole({ store: "acme" });
    expect((await ended(execution)).status).toBe("FAILED");
    const failures = (await historyOf(deployment, execution)).flatMap((event) => event.taskFailedEventDetails ?? []);
    expect(failures.map(({ error, cause }) => [error, JSON.parse(cause).errorMessage])).toEqual([
      ["InvalidInput", "invalid_input"],
    ]);
  });

  it("resumes a request that has no execution, and sweeps, on a tick", async () => {
    const { note } = await seed("stopped");
    const expiring = await storeAs("Operator", "expiring");
    const twoDaysAgo = { ...ctx, clock: { ...ctx.clock, now: () => Date.now() - 2 * DAY } };
    const message = { kind: "invitation", to: `${CANARY}@example.com`, body: CANARY, delivered: true } as const;
    const expired = await recordMessage(twoDaysAgo, "expiring", message, "app");
    await expiring.setRetention({ messages: "1d" }, { confirm: true });
    // The schedule leaves a fresh request alone, so this one is made ten minutes ago.
    const earlier = { ...ctx, clock: { ...ctx.clock, now: () => Date.now() - 600_000 } };
    const { id, run } = await fileRequest(
      { ...earlier, workflow: { start: async () => {} } },
      "stopped",
      { revisions: [note] },
      "requester",
    );
    expect(await ctx.workflow.isAlive(run)).toBe(false);
    expect(await deployment.runtime.invoke("schedule", {})).toEqual({ result: undefined });
    const resumed = await reaches(id, "awaiting");
    expect(await ctx.workflow.isAlive(resumed.run)).toBe(true);

    const [swept] = await openRequests(ctx, "expiring");
    await reaches(swept.id, "complete");
    expect((await expiring.messages.get(expired)).personal).toBeUndefined();
    expect(deployment.runtime.output).toContain('"sweep_finished":1');
  });

  it("keeps each caller to its role", async () => {
    const { store, note } = await seed("roles");
    const request = await store.forget({ revisions: [note] });
    await expect(store.approve(request)).rejects.toMatchObject({ category: "forbidden" });
    const operator = await storeAs("Operator", "roles");
    await expect(operator.forget({ revisions: [note] }, { approve: true })).rejects.toMatchObject({
      code: "second_person",
    });
    await expect((await storeAs("Approver", "roles")).read(note)).rejects.toMatchObject({ category: "forbidden" });
    expect((await fetch(`${deployment.endpoint.url}/v1/stores/roles`)).status).toBe(401);
    expect((await (await fetch(`${deployment.endpoint.url}/v1/jwks`)).json()).keys[0].crv).toBe("P-256");
  });

  it("lets in nobody whom no grant named, though the gateway does", async () => {
    const { note } = await seed("ungranted");
    const path = "/iam/v1/owner/stores/ungranted";
    const invoking = { action: "execute-api:Invoke", resource: `${deployment.policies.apiArn}/$default/GET${path}` };
    expect(await deployment.policies.allows("Invoker", invoking)).toBe(true);
    await expect((await storeAs("Invoker", "ungranted")).read(note)).rejects.toMatchObject({ code: "role_missing" });
  });

  it.each(FUNCTION_NAMES.filter((name) => name !== "gate" && name !== "schedule"))(
    "refuses to run %s under a version or an alias, which its policy does not cover",
    async (name) => {
      for (const qualifier of ["$LATEST", "1", "live"]) {
        const { error } = await deployment.runtime.invoke(name, {}, qualifier);
        expect(error.errorMessage).toBe("qualified_invocation");
      }
    },
  );

  it("refuses a misspelt question to the gate, and denies a store that it does not know", async () => {
    const { error } = await deployment.runtime.invoke("gate", { store: "acme", purpose: "job", generaton: 1 });
    expect(error.errorType).toBe("InvalidInput");
    expect(await askGate({ store: "unknown", purpose: "job" })).toMatchObject({ allow: false });
  });
});

describe("afterwards", () => {
  const isJournalWrite = ({ operation, body }) =>
    operation === "PutItem" && JSON.parse(body).TableName === deployment.environments.api.FORGETGATE_JOURNAL_TABLE;

  it("nothing holds the canary: no object, version, table, history, log, trace, event or key", async () => {
    expect(await placesOf(deployment, CANARY)).toEqual([]);
    expect(await placesOf(deployment, "acme")).toEqual(
      expect.arrayContaining(["Histories", "Logs", "Events", "Tables"]),
    );
  });

  it("only Step Functions keeps the name that an operator typed", async () => {
    expect(await placesOf(deployment, TYPED_NAME)).toEqual(["Histories"]);
  });

  it("the trace of a failed step has its code", () => {
    expect(deployment.runtime.segments).toContain('"annotations":{"code":"invalid_input"}');
  });

  it("every journal write was conditional, and every witness write had the checksum that Object Lock demands", () => {
    const { calls } = deployment.endpoint;
    const conditions = calls.filter(isJournalWrite).map(({ body }) => JSON.parse(body).ConditionExpression);
    expect(new Set(conditions)).toEqual(new Set(["attribute_not_exists(pk)"]));
    const witnessWrites = calls.filter(({ method, url }) => method === "PUT" && url.pathname.includes("witness"));
    expect(new Set(witnessWrites.map(({ headers }) => "x-amz-checksum-sha256" in headers))).toEqual(new Set([true]));
    const algorithms = witnessWrites.map(({ headers }) => headers["x-amz-sdk-checksum-algorithm"]);
    expect(new Set(algorithms)).toEqual(new Set(["SHA256"]));
  });

  it("no upload link named a parameter twice", () => {
    const links = deployment.endpoint.calls.filter(
      ({ method, url }) => method === "PUT" && url.searchParams.has("X-Amz-Signature"),
    );
    expect(links).not.toEqual([]);
    for (const { url } of links) {
      const names = [...url.searchParams.keys()].map((name) => name.toLowerCase());
      expect(names).toEqual([...new Set(names)]);
    }
  });

  it("the gate rebuilds a rolled-back journal, and counts it for the alarm", async () => {
    const written = deployment.endpoint.calls.filter(isJournalWrite).map(({ body }) => JSON.parse(body));
    const { TableName, Item } = written.findLast(({ Item }) => Item.pk.S.includes("acme"));
    const Key = { pk: Item.pk, sk: Item.sk };
    await new DynamoDBClient(deployment.config).send(new DeleteItemCommand({ TableName, Key }));

    expect(await askGate({ store: "acme", purpose: "read" })).toMatchObject({ allow: true, generation: 2 });
    const line = await vi.waitUntil(() =>
      deployment.runtime.output.split("\n").find((text) => text.includes('"_aws"') && text.includes("journal_stale")),
    );
    const { _aws, ...values } = JSON.parse(line);
    const alarm = deployment.policies.resources[deployment.policies.idOf("AWS::CloudWatch::Alarm", "JournalStale")];
    expect(alarm.Properties).toMatchObject({
      Namespace: _aws.CloudWatchMetrics[0].Namespace,
      Dimensions: _aws.CloudWatchMetrics[0].Dimensions[0].map((Name) => ({ Name, Value: values[Name] })),
    });
    expect(values[alarm.Properties.MetricName]).toBe(1);
  });

  it.each(FUNCTION_NAMES)("the role of %s allows every call that it made", async (name) => {
    const { endpoint, policies } = deployment;
    const made = endpoint.calls.filter(({ caller }) => caller === name).flatMap((call) => iamRequests(call));
    const distinct = new Map(made.map((request) => [JSON.stringify(request), request]));
    const denied = [];
    for (const request of distinct.values()) if (!(await policies.allows(name, request))) denied.push(request);
    expect(distinct.size).toBeGreaterThan(0);
    expect(denied).toEqual([]);
  });
});
