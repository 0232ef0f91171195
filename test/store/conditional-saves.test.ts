import { describe, expect, it } from "vitest";
import { connected } from "../features/transfer/fixtures.ts";
import { breakDown, holdBack, intercept } from "../forget/faults/intercept.ts";
import { deletingWorld, describeLayouts } from "../support/deleting.ts";

const NOT_LATEST = { category: "conflict", code: "not_latest" };

async function increment(store) {
  for (;;) {
    const current = await store.get("counter");
    try {
      return await store.save("counter", String(Number(current?.text() ?? 0) + 1), { ifLatest: current });
    } catch (error) {
      if (error.code !== "not_latest") throw error;
    }
  }
}

describeLayouts("ifLatest", (open) => {
  it("saves only on top of the latest revision, also one that was saved again", async () => {
    const { store, settle } = await open();
    const a = await store.save("id", "a", { ifLatest: null });
    await expect(store.save("id", "b", { ifLatest: null })).rejects.toMatchObject(NOT_LATEST);
    const b = await store.save("id", "b", { ifLatest: a });
    await settle();
    await expect(store.save("id", "c", { ifLatest: a })).rejects.toMatchObject(NOT_LATEST);
    await store.save("id", "a");
    await expect(store.save("id", "c", { ifLatest: b })).rejects.toMatchObject(NOT_LATEST);
    await store.save("id", "b", { ifLatest: a });
    await settle();
    expect((await store.get("id")).reference).toEqual(b);
    await store.delete("id");
    await expect(store.save("id", "c", { ifLatest: b })).rejects.toMatchObject(NOT_LATEST);
    const again = await store.save("id", "b", { ifLatest: null });
    expect((await store.read(again)).text()).toBe("b");
    await settle();
    expect((await store.get("id")).reference).toEqual(again);
  });

  it("loses no update among writers of identical content, while cleanups run", async () => {
    const { store } = await open();
    const writer = async () => {
      for (let turn = 0; turn < 6; turn++) await increment(store);
    };
    await increment(store);
    await Promise.all([store.cleanup().then(() => store.cleanup()), ...Array.from({ length: 5 }, writer)]);
    expect((await store.get("counter")).text()).toBe("31");
  });
});

describe("across processes", () => {
  const open = () => deletingWorld({ seesEveryWrite: false });
  /** The value of "id" now, which a cleanup must not change. */
  async function settledValue({ otherProcess, cleanUpAtOnce }) {
    const before = (await otherProcess().get("id"))?.text();
    await cleanUpAtOnce();
    expect((await otherProcess().get("id"))?.text()).toBe(before);
    return before;
  }

  it("lets one of two racers in", async () => {
    const world = await open();
    const a = await world.store.save("id", "a");
    const slow = world.otherProcess(() => world.store.save("id", "same", { ifLatest: a }));
    await expect(slow.save("id", "same", { ifLatest: a })).rejects.toMatchObject(NOT_LATEST);
    expect(await settledValue(world)).toBe("same");
  });

  it.each([
    ["a plain save", (store) => store.save("id", "plain")],
    ["a batch", (store) => store.saveMany(["id", "other"].map((id) => ({ id, content: "plain" })))],
  ])("never replaces %s that it has not seen", async (_, save) => {
    const world = await open();
    const a = await world.store.save("id", "a");
    // The plain save takes its time first, and lands after two conditional ones.
    const twice = async () =>
      world.store.save("id", "c", { ifLatest: await world.store.save("id", "b", { ifLatest: a }) });
    await save(world.otherProcess(twice));
    expect(await settledValue(world)).toBe("plain");
  });

  it("does not outlive a delete that has passed it", async () => {
    const world = await open();
    const a = await world.store.save("id", "a");
    const saved = await world.otherProcess(() => world.store.delete("id")).save("id", "CANARY", { ifLatest: a });
    await expect(world.store.read(saved)).rejects.toMatchObject({ code: "forgotten" });
    expect(await settledValue(world)).toBeUndefined();
  });

  it("keeps a conditional save that follows a delete, although a repeat of the deleted value lands later", async () => {
    const world = await open();
    await world.store.save("id", "a");
    const meanwhile = async () => {
      await world.store.delete("id");
      await world.store.save("id", "new", { ifLatest: null });
    };
    await world.otherProcess(meanwhile).save("id", "a");
    expect(await settledValue(world)).toBe("new");
  });

  it("lets one of two racers in after a delete, although only one has seen a repeat of the deleted value", async () => {
    const world = await open();
    await world.store.save("id", "a");
    const content = Object.create(world.ctx.content);
    const repeat = holdBack(content, "put", /\/tail\//);
    const repeating = world.otherClient(undefined, { content }).store("s").save("id", "a");
    await repeat.reached;
    await world.store.delete("id");
    const slow = world.otherProcess(async () => {
      repeat.release();
      await repeating;
      await world.store.save("id", "first", { ifLatest: null });
    });
    await expect(slow.save("id", "second", { ifLatest: null })).rejects.toMatchObject(NOT_LATEST);
    expect(await settledValue(world)).toBe("first");
  });

  it("does not take a racer's deleted save of the same content for its own", async () => {
    const world = await open();
    const meanwhile = async () => {
      await world.store.save("lock", "taken", { ifLatest: null });
      await world.store.delete("lock");
    };
    const items = [{ id: "lock", payload: { text: "taken" }, ifLatest: null }];
    const saving = world.otherClient(meanwhile).call("save", { store: "s", items }, { idempotencyKey: "key" });
    await expect(saving).rejects.toMatchObject(NOT_LATEST);
    expect(await world.store.get("lock")).toBeUndefined();
  });

  it("knows a repeat by the try that landed, although a try that overlapped with it has failed", async () => {
    const world = await open();
    await world.store.save("id", "old");
    const input = { store: "s", items: [{ id: "id", payload: { text: "a" } }] };
    const send = (client) => client.call("save", input, { idempotencyKey: "key" });
    // The second try looks for a note, of today and of yesterday, just before the first has left one.
    const work = Object.create(world.ctx.work);
    intercept(work, "get", /idempotency/, async () => undefined, 2);
    const failing = world.otherClient(breakDown, { work });
    await send(world.client);
    await world.jump(1000);
    await expect(send(failing)).rejects.toThrow("unavailable");
    await world.store.save("id", "newer");
    await send(world.client);
    expect(await settledValue(world)).toBe("newer");
  });

  it("keeps a save that follows a delete, although an older save of the same content lands later", async () => {
    const world = await open();
    await world.store.save("id", "a");
    const meanwhile = async () => {
      await world.store.save("id", "b");
      await world.store.delete("id");
      await world.store.save("id", "same");
    };
    await world.otherProcess(meanwhile).save("id", "same");
    expect(await settledValue(world)).toBe("same");
  });
});

describeLayouts("a repeat under an idempotency key", (open) => {
  const item = (text, more = {}) => ({ id: "id", payload: { text }, ...more });

  it("of a save revives nothing that was deleted, and overtakes no newer save", async () => {
    const { client, store, settle } = await open();
    const send = () => client.call("save", { store: "s", items: [item("a")] }, { idempotencyKey: "key" });
    const first = await send();
    await store.save("id", "b");
    await settle();
    expect(await send()).toEqual(first);
    expect((await store.get("id")).text()).toBe("b");
    await store.delete("id");
    await settle();
    expect(await send()).toEqual(first);
    expect(await store.get("id")).toBeUndefined();
  });

  it("of a conditional save recognises its own write, and no other", async () => {
    const { client, store, settle } = await open();
    const ifLatest = await store.save("id", "a");
    const send = (idempotencyKey) =>
      client.call("save", { store: "s", items: [item("b", { ifLatest })] }, { idempotencyKey });
    const first = await send("key");
    await store.save("id", "c");
    await settle();
    expect(await send("key")).toEqual(first);
    await expect(send("other")).rejects.toMatchObject(NOT_LATEST);
    expect((await store.get("id")).text()).toBe("c");
    await store.delete("id");
    expect(await send("key")).toEqual(first);
    await store.cleanup();
    await expect(send("key")).rejects.toMatchObject({ code: "forgotten" });
    expect(await store.get("id")).toBeUndefined();
  });

  it("of a delete takes no newer save", async () => {
    const { client, store, settle } = await open();
    const send = (ids = ["id"]) => client.call("deleteItems", { store: "s", ids }, { idempotencyKey: "key" });
    await store.save("id", "a");
    await send();
    await store.save("id", "b");
    await settle();
    expect(await send()).toEqual({ deleted: 1 });
    expect((await store.get("id")).text()).toBe("b");
    await expect(send(["other"])).rejects.toMatchObject({ code: "idempotency_key_reused" });
  });
});

it("refuses a condition in a batch, on another id, or in a store that does not exist", async () => {
  const { client, store } = await deletingWorld();
  const a = await store.save("a", "a");
  const batch = [
    { id: "a", content: "b", ifLatest: a },
    { id: "b", content: "b" },
  ];
  await expect(store.saveMany(batch)).rejects.toMatchObject({ code: "invalid_condition" });
  const fromAbsent = batch.map((item) => ({ ...item, ifLatest: undefined }));
  await expect(store.saveMany(fromAbsent)).rejects.toMatchObject({ code: "invalid_condition" });
  await expect(store.save("b", "b", { ifLatest: a })).rejects.toMatchObject({ code: "invalid_condition" });
  const ifLatest = { id: "a", revision: a.revision };
  await expect(client.store("absent").save("a", "b", { ifLatest })).rejects.toMatchObject(NOT_LATEST);
});

it("never goes back to an older value when a process starts to follow its tail", async () => {
  const { ctx, store } = await connected();
  await store.save("id", "old");
  const listing = holdBack(ctx.content, "list", /tail\/revisions/);
  const slowGet = store.get("id");
  await listing.reached;
  for (let question = 0; question < 20; question++) await store.get("id");
  const values = [];
  intercept(ctx.content, "put", /\/tail\//, async (proceed) => {
    const outcome = await proceed();
    listing.release();
    values.push((await slowGet).text(), (await store.get("id")).text());
    return outcome;
  });
  await store.save("id", "new");
  expect([
    ["old", "old"],
    ["old", "new"],
    ["new", "new"],
  ]).toContainEqual(values);
});

it("knows a late repeat although its image is disposed of while it looks for the first try", async () => {
  const { ctx, client, store, otherClient } = await deletingWorld();
  const input = { store: "s", items: [{ id: "id", payload: { text: "a" } }] };
  await client.call("save", input, { idempotencyKey: "key" });
  await store.save("id", "newer");
  const work = Object.create(ctx.work);
  const recalling = holdBack(work, "get", /idempotency/);
  const repeat = otherClient(undefined, { work }).call("save", input, { idempotencyKey: "key" });
  await recalling.reached;
  await store.cleanup();
  recalling.release();
  await repeat;
  expect((await otherClient().store("s").get("id")).text()).toBe("newer");
});

it("knows its own write in the next image, although a check that it gave up ends after that write", async () => {
  const { ctx, store, otherClient } = await deletingWorld();
  const content = Object.create(ctx.content);
  const writer = otherClient(undefined, { content }).store("s");
  await writer.save("id", "old");
  // The writer's next save starts its checks on a head that no longer stands.
  await store.hold({ id: "id" });
  const givenUp = holdBack(content, "list", /tail\/revisions/);
  intercept(content, "put", /\/tail\//, async (proceed) => {
    const outcome = await proceed();
    givenUp.release();
    await otherClient().store("s").save("id", "newer");
    await store.cleanup();
    return outcome;
  });
  await writer.save("id", "a");
  expect((await writer.get("id")).text()).toBe("newer");
});

it("keeps a save of content that a delete overtook, although a pass removes that before the save lands", async () => {
  const { store, otherProcess } = await deletingWorld();
  const reader = otherProcess();
  const ifLatest = await reader.save("id", "old");
  const overtaken = await otherProcess(() => reader.delete("id")).save("id", "a", { ifLatest });
  const saved = await otherProcess(() => store.cleanup()).save("id", "a");
  expect(saved.revision).not.toBe(overtaken.revision);
  expect((await reader.get("id")).text()).toBe("a");
});
