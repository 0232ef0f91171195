import { randomBytes, randomUUID } from "node:crypto";
import { describe, expect, it } from "vitest";
import { OPERATIONS } from "../../lib/app/api/registry.ts";
import { retryRuleOf } from "../../lib/app/api/retry-rules.ts";
import { collect } from "../../lib/client/calls/pages.ts";
import { getFromLink, putToLink } from "../../lib/client/transports/links.ts";
import { connect } from "../../lib/index.ts";
import { gather } from "../../lib/kernel/common/gather.ts";
import { suiteServer } from "../support/clients.ts";
import { answer, cutBefore, faultyProxy, halfAnswer, loseAnswer, problem, silence } from "../support/faulty-proxy.ts";

const server = suiteServer();

async function behindProxy(options = {}) {
  const proxy = await faultyProxy(server().url);
  const client = await connect(proxy.url, { token: server().ownerToken, ...options });
  return { proxy, client, store: client.store(randomUUID()) };
}

describe("a call over HTTP", () => {
  it.each([
    ["a connection that breaks", cutBefore],
    ["a lost answer", loseAnswer],
    ["an answer that breaks off", halfAnswer("cut")],
    ["a gateway's 429", answer(429)],
    ["a gateway's 503", answer(503)],
    ["a proxy's own problem details", answer(502, { "content-type": "application/problem+json" }, "{}")],
    ["an internal error", problem("internal")],
  ])("outlasts %s, with one key for a save and none for a read", async (_, fault) => {
    const { proxy, store } = await behindProxy();
    for (const path of [/openapi/, /save$/, /read$/]) proxy.plan(path, fault);

    expect((await store.read(await store.save("a", "text"))).text()).toBe("text");
    await store.save("b", "text");

    const [first, retried, other] = proxy.keys(/save$/);
    expect(first).toMatch(/^[\da-f-]{36}$/);
    expect(retried).toBe(first);
    expect(other).not.toBe(first);
    expect(proxy.keys(/read$/)).toEqual([undefined, undefined]);
  });

  it("gives the last try's error once its retries are spent", async () => {
    const { proxy, client } = await behindProxy({ retries: 1 });
    proxy.plan(/whoami/, cutBefore, answer(503), answer(503));

    await expect(client.whoami()).rejects.toMatchObject({ code: "bad_response" });
    expect(proxy.keys(/whoami/)).toHaveLength(2);
  });

  it.each([
    ["damaged", problem("damaged")],
    ["forgotten", problem("forgotten", 410, "refused")],
    ["bad_response", answer(404)],
    ["bad_response", answer(200, {}, "<html>")],
    ["bad_response", answer(429, { "retry-after": "3600" })],
    ["bad_response", answer(503, { "retry-after": new Date(Date.now() + 3_600_000).toUTCString() })],
  ])("is not retried after a fault that will not pass soon (%s, %#)", async (code, fault) => {
    const { proxy, client } = await behindProxy();
    proxy.plan(/whoami/, fault);

    await expect(client.whoami()).rejects.toMatchObject({ code });
  });

  it("does not come back before Retry-After", async () => {
    const { proxy, client } = await behindProxy();
    let opensAt = Infinity;
    proxy.plan(
      /whoami/,
      (exchange) => {
        opensAt = performance.now() + 1000;
        answer(429, { "retry-after": "1" })(exchange);
      },
      (exchange) => (performance.now() < opensAt ? answer(400)(exchange) : exchange.relay()),
    );

    expect(await client.whoami()).toHaveProperty("principal");
  });

  it("makes one request and one hold, although answers are lost", async () => {
    const { proxy, store } = await behindProxy();
    await store.save("a", "text");
    proxy.plan(/forget$/, loseAnswer, problem("idempotency_key_in_use", 409, "conflict"));
    proxy.plan(/holds$/, loseAnswer);

    await store.forget({ ids: ["a"] });
    await store.hold({ id: "a" });

    expect(await collect(store.requests())).toHaveLength(1);
    expect(await store.holds()).toHaveLength(1);
  });

  it("places no second hold after the server's own failure, which frees the key", async () => {
    const { proxy, store } = await behindProxy();
    await store.save("a", "text");
    proxy.plan(/holds$/, problem("internal"));

    await expect(store.hold({ id: "a" })).rejects.toMatchObject({ code: "internal" });
  });

  it("repeats what is not harmless only if it certainly did not run", async () => {
    const { proxy, store } = await behindProxy();
    proxy.plan(/aliases$/, answer(429), loseAnswer);

    await expect(store.alias("ada", ["ada@example.org"])).rejects.toMatchObject({ code: "unreachable" });
    expect(proxy.keys(/aliases$/)).toHaveLength(2);
  });

  it("finishes a Forget although its polls are throttled and its approval's answer is lost", async () => {
    const { proxy, store } = await behindProxy();
    await store.save("a", "text");
    proxy.plan(/wait=/, answer(429), problem("internal"), cutBefore);
    proxy.plan(/approve$/, loseAnswer);

    expect(await store.forget({ ids: ["a"] }, { approve: true })).toMatchObject({ status: "complete" });
  });

  it("sends a large payload again under the same key, and reads it again", async () => {
    const { proxy, store } = await behindProxy();
    const payload = randomBytes(2 ** 21);
    proxy.plan(/stream$/, cutBefore, loseAnswer);
    proxy.plan(/download$/, answer(502), halfAnswer("cut"));

    expect((await store.read(await store.save("video", payload))).bytes.equals(payload)).toBe(true);
    expect(proxy.keys(/stream$/)).toEqual(Array(3).fill(expect.any(String)));
    expect(new Set(proxy.keys(/stream$/)).size).toBe(1);
  });

  it("does not send a stream again that can be read only once", async () => {
    const { proxy, client } = await behindProxy();
    proxy.plan(/stream$/, answer(429));
    const input = { store: "once", id: "a", size: 1, sha256: "0".repeat(64) };

    const call = client.call("saveStream", input, { body: new Blob(["a"]).stream() });

    await expect(call).rejects.toMatchObject({ code: "bad_response" });
  });

  it("repeats no write to a server that does not say that it may", async () => {
    const { proxy, store } = await behindProxy();
    proxy.plan(/openapi/, async (exchange) => {
      const text = (await exchange.forward()).body.toString().replaceAll('"x-retry"', '"x-other"');
      answer(200, { "content-type": "application/json" }, text)(exchange);
    });
    proxy.plan(/save$/, loseAnswer);

    await expect(store.save("a", "text")).rejects.toMatchObject({ code: "unreachable" });
  });

  it("refuses a key that no header can hold", async () => {
    const { store } = await behindProxy();

    await expect(store.hold({ id: "a" }, { idempotencyKey: "a\nb" })).rejects.toMatchObject({
      code: "invalid_idempotency_key",
    });
  });
});

describe("a link to the storage service", () => {
  it("is tried again, under the limits of the call that gave it", async () => {
    const storage = await faultyProxy(server().url);
    const { call } = await connect(server().url, { timeout: 1000 });
    const link = { url: `${storage.url}/object`, headers: {} };
    let stored: Buffer;
    const keep = async ({ request, response }) => {
      stored = await gather(request);
      response.end();
    };
    storage.plan(/object/, answer(503), keep, silence, ({ response }) => response.end(stored));

    await putToLink(call, link, 4, () => new Blob(["text"]).stream());

    expect((await gather(await getFromLink(call, link))).toString()).toBe("text");
  });
});

describe("the operations that are never repeated blindly", () => {
  it("are these, so a new one has to be judged", () => {
    expect([...OPERATIONS.keys()].filter((name) => retryRuleOf(name) === "never").sort()).toEqual([
      "addAliases",
      "addDestination",
      "changeRetention",
      "checkRetention",
      "configure",
      "downloadRecords",
      "eraseStaff",
      "importStaged",
      "includeDamage",
      "mergePeople",
      "nameStaff",
      "readmit",
      "releaseHold",
      "removeDestination",
      "restoreBackup",
      "restoreStaged",
      "saveRelease",
      "scheduleBackups",
      "setLimits",
      "startArchive",
      "startExport",
      "sweep",
      "sweepStore",
    ]);
  });
});
