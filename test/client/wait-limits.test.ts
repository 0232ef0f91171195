import { randomBytes, randomUUID } from "node:crypto";
import { getEventListeners } from "node:events";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { describe, expect, it } from "vitest";
import { collect } from "../../lib/client/calls/pages.ts";
import { send } from "../../lib/client/transports/http.ts";
import { connect } from "../../lib/index.ts";
import { gather } from "../../lib/kernel/common/gather.ts";
import { describeClients, suiteFolder, suiteServer } from "../support/clients.ts";
import { answer, faultyProxy, halfAnswer, silence } from "../support/faulty-proxy.ts";
import { openLocal } from "../support/local-home.ts";

const MIB = 2 ** 20;
const folder = suiteFolder();

describe("a timeout over HTTP", () => {
  const server = suiteServer();

  async function behindProxy() {
    const proxy = await faultyProxy(server().url);
    const store = (await connect(proxy.url, { token: server().ownerToken })).store(randomUUID());
    return { proxy, store, within: (timeout) => store.withOptions({ timeout, retries: 0 }) };
  }

  it.each([
    ["before its description", /openapi/, silence],
    ["before an answer", /latest/, silence],
    ["in the middle of an answer", /latest/, halfAnswer("silence")],
  ])("ends a call to a server that goes silent %s", async (_, path, fault) => {
    const { proxy, within } = await behindProxy();
    proxy.plan(path, fault);

    await expect(within(300).latest("a")).rejects.toMatchObject({ category: "failed", code: "timed_out" });
  });

  it("is followed by a retry", async () => {
    const { proxy, store } = await behindProxy();
    await store.create();
    proxy.plan(/latest/, silence);

    expect(await store.withOptions({ timeout: 300 }).latest("a")).toBeUndefined();
  });

  it("ends a download that goes silent, and an upload that nobody reads", async () => {
    const { proxy, store, within } = await behindProxy();
    const reference = await store.save("video", randomBytes(2 * MIB));
    proxy.plan(/download/, halfAnswer("silence"));
    proxy.plan(/stream/, silence);

    await expect(within(1000).read(reference)).rejects.toMatchObject({ cause: { code: "timed_out" } });
    await expect(within(500).save("b", Buffer.alloc(32 * MIB))).rejects.toMatchObject({ code: "timed_out" });
  });

  it("spares a download that keeps moving", async () => {
    const { proxy, store, within } = await behindProxy();
    const reference = await store.save("video", randomBytes(2 * MIB));
    proxy.plan(/download/, async ({ forward, response }) => {
      const { status, headers, body } = await forward();
      response.writeHead(status, headers);
      for (let start = 0; start < body.length; start += MIB / 16) {
        response.write(body.subarray(start, start + MIB / 16));
        await sleep(100);
      }
      response.end();
    });

    expect((await within(2000).read(reference)).bytes).toHaveLength(2 * MIB);
  });

  it("spares an upload from memory that keeps moving", async () => {
    const { proxy } = await behindProxy();
    proxy.plan(/slow/, async ({ request, response }) => {
      let size = 0;
      for await (const chunk of request) {
        if (Math.floor(size / MIB) < Math.floor((size + chunk.length) / MIB)) await sleep(50);
        size += chunk.length;
      }
      response.end(JSON.stringify([size, Number(request.headers["content-length"])]));
    });

    const request = { method: "PUT", headers: {}, body: Buffer.alloc(64 * MIB) };
    const answered = await send(`${proxy.url}/slow`, request, { timeout: 2000 });

    expect(await answered.json()).toEqual([64 * MIB, 64 * MIB]);
  });

  it("leaves a poll the time that it asked the server to wait", async () => {
    const { proxy, store } = await behindProxy();
    await store.save("a", "text");
    const { id } = await store.forget({ ids: ["a"] });
    const client = await connect(proxy.url, { token: server().ownerToken, retries: 0 });
    await client.whoami();
    proxy.plan(/wait=/, ({ relay }) => sleep(200).then(relay));

    const polled = client.call("getRequest", { store: store.name, request: id, wait: 20 }, { timeout: 50 });

    expect(await polled).toMatchObject({ id });
  });

  it.each([
    ["a silent server", silence],
    ["a pause before a retry", answer(429, { "retry-after": "50" })],
  ])("gives way to a signal during %s, and other calls go on", async (_, fault) => {
    const { proxy, store } = await behindProxy();
    const stop = new AbortController();
    let other: Promise<unknown>;
    proxy.plan(/openapi/, (exchange) => {
      fault(exchange);
      other = store.create();
      setTimeout(() => stop.abort("enough"), 50);
    });

    await expect(store.withOptions({ signal: stop.signal, timeout: Infinity }).status()).rejects.toBe("enough");
    expect(await other).toMatchObject({ generation: 1 });
  });
});

describeClients("a client with limits", ({ client, newStore }) => {
  it("starts nothing once any of its signals has aborted", async () => {
    const { name } = newStore();
    const stopped = client().withOptions({ signal: AbortSignal.abort("enough") });
    const store = stopped.store(name).withOptions({ signal: new AbortController().signal });

    await expect(store.save("a", "text")).rejects.toBe("enough");
    await expect(store.save("a", Buffer.alloc(2 * MIB))).rejects.toBe("enough");
    await expect(collect(store.list())).rejects.toBe("enough");
    await expect(client().call("whoami", {}, { signal: AbortSignal.abort("enough") })).rejects.toBe("enough");
    expect(await client().stores()).not.toContain(name);
  });

  it("stops a download, and the wait for a request", async () => {
    const store = newStore();
    const reference = await store.save("video", randomBytes(2 * MIB));
    const [reading, waiting] = [new AbortController(), new AbortController()];

    const { body } = await store.withOptions({ signal: reading.signal }).open(reference);
    reading.abort("enough");
    await expect(gather(body)).rejects.toBe("enough");

    const approve = () => waiting.abort("enough") ?? true;
    const forget = store.withOptions({ signal: waiting.signal }).forget({ ids: ["video"] }, { approve });
    await expect(forget).rejects.toBe("enough");
    expect(await collect(store.requests())).toMatchObject([{ status: "awaiting" }]);
  });

  it("leaves neither a folder nor an outstanding copy of an export that it stops", async () => {
    const store = newStore();
    await store.save("video", randomBytes(2 * MIB));
    const stop = new AbortController();
    const target = join(folder(), store.name);

    const exporting = store
      .withOptions({ signal: stop.signal })
      .export(target, { onFolderProgress: () => stop.abort(new Error("enough")) });

    await expect(exporting).rejects.toThrow("enough");
    expect(existsSync(target)).toBe(false);
    expect(await collect(store.copies())).toEqual([]);
  });

  it("holds neither a slow source nor a slow reader against the server", async () => {
    const store = newStore();
    await store.create();
    let opened = 0;
    async function* open() {
      yield Buffer.alloc(MIB);
      if (opened++ === 1) await sleep(2200);
      yield Buffer.alloc(MIB);
    }
    const impatient = store.withOptions({ timeout: 2000, retries: 0 });

    let size = 0;
    for await (const chunk of (await impatient.open(await impatient.save("a", { size: 2 * MIB, open }))).body) {
      if (size === 0) await sleep(2200);
      size += chunk.length;
    }

    expect(size).toBe(2 * MIB);
  });

  it("adds one listener to a signal, however many calls share it", async () => {
    const { signal } = new AbortController();

    await Promise.all(Array.from({ length: 20 }, () => client().withOptions({ signal }).whoami()));

    expect(getEventListeners(signal, "abort")).toHaveLength(1);
  });

  it.each([{ timeout: 0 }, { timeout: "5s" }, { retries: -1 }, { retries: 1.5 }, { signal: {} }])(
    "refuses %j",
    (options) => {
      expect(() => client().withOptions(options)).toThrow(`The option ${Object.keys(options)[0]} must be`);
    },
  );
});

describe("a client on a folder", () => {
  it("times out if it is told to", async () => {
    let release: (token: string) => void;
    const token = () =>
      new Promise((resolve) => {
        release = resolve;
      });
    const client = await connect(join(folder(), "slow"), { token, timeout: 50 });

    await expect(client.whoami()).rejects.toMatchObject({ code: "timed_out" });
    release("");
    await client.close();
  });

  it("stops waiting for another owner when its signal aborts", async () => {
    const dir = join(folder(), "owned");
    const owner = await openLocal(dir);
    const stop = new AbortController();

    await expect(connect(dir, { signal: stop.signal, onWait: () => stop.abort("enough") })).rejects.toBe("enough");

    const next = connect(dir);
    await owner.close();
    await (await next).close();
  });
});
