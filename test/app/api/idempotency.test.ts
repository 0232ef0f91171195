import { randomBytes } from "node:crypto";
import { describe, expect, it } from "vitest";
import { runOnce } from "../../../lib/app/api/idempotency.ts";
import { connect } from "../../../lib/index.ts";
import { issueLocalToken } from "../../../lib/kernel/access/local-tokens.ts";
import { HOUR } from "../../../lib/kernel/common/time.ts";
import { suiteServer } from "../../support/clients.ts";
import { MemoryTable } from "../../support/memory-table.ts";

function setUp() {
  const state = { now: Date.UTC(2030, 0, 1, 23, 59), runs: 0 };
  const keys = { handleKey: async () => Buffer.alloc(32, 1) };
  const ctx = { work: new MemoryTable(), keys, random: randomBytes, clock: { now: () => state.now } };
  const call = (changes = {}) =>
    runOnce(ctx, {
      key: "canary-key",
      scope: ["principal"],
      input: { id: "canary-id" },
      run: async () => `made-${++state.runs}`,
      replay: { remember: (made) => made, recall: async (made) => made },
      ...changes,
    });
  return { state, call, rows: () => ctx.work.query("idempotency") };
}

describe("an idempotency key", () => {
  it("gives the first result for a whole day, and stores neither the key nor the input", async () => {
    const { state, call, rows } = setUp();
    await call();
    state.now += 24 * HOUR;

    expect(await call()).toBe("made-1");
    expect(JSON.stringify(await rows())).not.toContain("canary");
  });

  it("belongs to one caller", async () => {
    const { call } = setUp();
    await call();

    expect(await call({ scope: ["another"] })).toBe("made-2");
  });

  it("expires, and its row goes", async () => {
    const { state, call, rows } = setUp();
    await call();
    state.now += 48 * HOUR;

    expect(await call()).toBe("made-2");
    expect(await rows()).toHaveLength(1);
  });

  it("is free again after a failure", async () => {
    const { call } = setUp();
    await expect(call({ run: () => Promise.reject(new Error("down")) })).rejects.toThrow("down");

    expect(await call()).toBe("made-1");
  });

  it("holds off a second call while the first runs, but not once the first must have died", async () => {
    const { state, call } = setUp();
    await new Promise((started) => call({ run: () => new Promise(() => started(undefined)) }));

    await expect(call()).rejects.toMatchObject({ code: "idempotency_key_in_use" });
    state.now += HOUR;
    expect(await call()).toBe("made-1");
  });
});

describe("a repeated call about a person", () => {
  const server = suiteServer();
  const who = "canary@example.org";
  const post = async (path, input, grants = ["*:owner"]) => {
    const token = await issueLocalToken(server().runtime.ctx, { subject: "tester", grants, seconds: 600 });
    const headers = { authorization: `Bearer ${token}`, "idempotency-key": "once" };
    return (await fetch(`${server().url}/v1${path}`, { method: "POST", headers, body: JSON.stringify(input) })).json();
  };
  const storeAbout = async (name) => {
    const store = (await connect(server().url, { token: server().ownerToken })).store(name);
    await store.save("note", "n", { about: [who] });
    return store;
  };

  it("files one request in each store, and shows it again only where the caller still has the role", async () => {
    await Promise.all(["one", "two"].map(storeAbout));
    const filed = async (grants) =>
      (await post("/people/forget", { who }, grants)).items.map(({ store, request }) => [store, request.id]);
    const first = await filed();

    expect(first.map(([store]) => store)).toEqual(["one", "two"]);
    expect(await filed()).toEqual(first);
    expect(await filed(["two:request"])).toEqual([first[1]]);
    expect(JSON.stringify(await server().runtime.ctx.work.query("idempotency"))).not.toContain("canary");
  });

  it("records one export", async () => {
    const store = await storeAbout("exported");
    const first = await post("/stores/exported/people/exports", {});
    expect(await post("/stores/exported/people/exports", {})).toEqual(first);

    const copies = [];
    for await (const { id } of store.copies()) copies.push(id);
    expect(copies).toEqual([first.copy]);
  });
});
