import { expect, it } from "vitest";
import { memoFor } from "../../../lib/app/api/idempotency.ts";
import { tick } from "../../../lib/app/schedule.ts";
import { deleteItems } from "../../../lib/forget/deletes/delete.ts";
import { MINUTE } from "../../../lib/kernel/common/time.ts";
import { listRevisions } from "../../../lib/store/reads/list.ts";
import { save } from "../../../lib/store/saves/save.ts";
import { newPath } from "../../features/transfer/fixtures.ts";
import { deletingWorld, describeLayouts } from "../../support/deleting.ts";
import { TINY } from "../../support/installation.ts";
import { holdBack, intercept } from "../faults/intercept.ts";

async function listed(store, prefix = "memory/") {
  const ids = [];
  for await (const { id } of store.list({ prefix })) ids.push(id);
  return ids;
}

describeLayouts("a delete", (open) => {
  it("hides every revision at once, and leaves other references valid", async () => {
    const { store, settle, otherProcess } = await open();
    const old = await store.save("memory/tea", "likes oolong");
    await store.save("memory/tea", "likes sencha");
    const other = await store.save("memory/city", "lives in Lyon");
    await settle();

    expect(await store.delete("memory/tea")).toEqual({ deleted: 2 });
    for (const reader of [store, otherProcess()]) {
      expect(await reader.getMany(["memory/tea", "memory/city"])).toMatchObject([undefined, { reference: other }]);
      expect(await reader.latest("memory/tea")).toBeUndefined();
      expect(await listed(reader)).toEqual(["memory/city"]);
      await expect(reader.read(old)).rejects.toMatchObject({ code: "forgotten" });
      await expect(reader.save("x", "x", { dependencies: [old] })).rejects.toMatchObject({ code: "forgotten" });
    }
    expect(await store.delete("memory/tea")).toEqual({ deleted: 0 });
  });

  it("loses its bytes at the next cleanup, in the backups too, and keeps the generation", async () => {
    const { store, settle, traces, passes } = await open();
    const gone = await store.save("memory/CANARY-id", "CANARY text", { about: ["ada"] });
    const other = await store.save("memory/city", "lives in Lyon", { about: ["ada"] });
    await settle();
    await store.backup();
    await store.delete({ prefix: "memory/CAN" });
    await store.backup();

    await store.cleanup();
    expect([...traces("CANARY"), ...traces(gone.revision)]).toEqual([]);
    expect((await store.read(other)).text()).toBe("lives in Lyon");
    expect(await store.rebind([gone])).toEqual([{ status: "forgotten" }]);
    expect(await passes()).toMatchObject([
      { status: "complete", results: [{ generation: 1, counts: { revisions: 1 } }] },
    ]);
    await store.cleanup();
    expect(await passes()).toHaveLength(1);
  });

  it("is refused with the count if something derives from the item, unless it cascades", async () => {
    const { store, settle } = await open();
    const chat = await store.save("chat", "hello");
    await store.save("memory/a", "older value");
    const first = await store.save("memory/a", "greets", { dependencies: [chat] });
    await store.save("memory/b", "polite", { dependencies: [first] });
    await settle();

    await expect(store.delete("chat")).rejects.toMatchObject({ code: "has_dependents", message: /^2 other items/ });
    expect(await store.get("chat")).toBeDefined();
    expect(await store.delete("chat", { cascade: true })).toEqual({ deleted: 3 });
    for (const _ of ["before the pass", "after it"]) {
      expect(await store.getMany(["chat", "memory/a", "memory/b"])).toEqual([undefined, undefined, undefined]);
      expect(await store.list({ id: "memory/a" })[Symbol.asyncIterator]().next()).toMatchObject({
        value: { superseded: true },
      });
      await store.cleanup();
    }
  });

  it("counts no dependent that is deleted already, and takes an attribution along", async () => {
    const { store, settle, traces } = await open();
    const chat = await store.save("chat", "CANARY");
    await store.save("summary", "short", { dependencies: [chat] });
    await store.attribute(chat, ["ada"]);
    await settle();
    await store.delete("summary");
    expect(await store.delete("chat")).toEqual({ deleted: 1 });
    await store.cleanup();
    expect([...traces("CANARY"), ...traces(chat.revision)]).toEqual([]);
  });

  it("never takes what is held or accepted", async () => {
    const { store, settle } = await open();
    const source = await store.save("source", "a");
    await store.save("report", "b", { dependencies: [source], about: ["ada"] });
    const accepted = await store.save("accepted", "c");
    await store.accept("line", { roots: [accepted], key: "k", actor: "a", reason: "r", purpose: "p", expected: null });
    await store.save("free", "d");
    await settle();
    await store.hold({ subject: "ada" });

    for (const id of ["source", "report", "accepted"]) {
      await expect(store.delete({ ids: ["free", id] }, { cascade: true })).rejects.toMatchObject({
        code: "needs_request",
      });
    }
    expect(await store.delete("free")).toEqual({ deleted: 1 });
  });

  it("keeps the bytes that a later hold covers, still hidden, until that is released", async () => {
    const { store, settle, traces, passes } = await open();
    await store.save("memory/held", "CANARY", { about: ["ada"] });
    await store.save("memory/free", "OTHER");
    await settle();
    await store.delete({ prefix: "memory/" });
    const hold = await store.hold({ subject: "ada" });

    await store.cleanup();
    await store.cleanup();
    expect(await passes()).toMatchObject([{ status: "complete", results: [{ counts: { revisions: 1, kept: 1 } }] }]);
    expect([traces("CANARY").length, traces("OTHER").length]).toEqual([1, 0]);
    expect(await listed(store)).toEqual([]);
    await store.releaseHold(hold);
    await store.cleanup();
    expect(traces("CANARY")).toEqual([]);
  });

  it("stays in force through a Forget of something else", async () => {
    const { store, settle, traces } = await open();
    await store.saveMany(["memory/a", "other"].map((id) => ({ id, content: `CANARY ${id}` })));
    await settle();
    await store.delete("memory/a");
    await store.forget({ ids: ["other"] }, { approve: true });
    expect(await store.get("memory/a")).toBeUndefined();
    await store.cleanup();
    expect(traces("CANARY")).toEqual([]);
  });

  it("lets the same content be saved again any number of times, as a new revision", async () => {
    const { store, settle } = await open();
    const revisions = new Set();
    for (let round = 0; round < 6; round++) {
      const saved = await store.save("thread/1", "hi");
      expect(await store.save("thread/1", "hi")).toEqual(saved);
      expect(await store.get("thread/1")).toMatchObject({ reference: saved, mediaType: "text/plain" });
      revisions.add(saved.revision);
      await store.delete("thread/1");
      await settle();
    }
    expect(revisions.size).toBe(6);
  });

  it("needs the option once a Forget has named what was deleted", async () => {
    const { store, settle } = await open();
    const refusal = { code: "forgotten", next: /evenIfForgotten/ };
    for (const rootOf of [() => ({ ids: ["fact"] }), (saved) => ({ revisions: [saved] }), () => ({ ids: ["fact"] })]) {
      const saved = await store.save("fact", "tea", { evenIfForgotten: true });
      await store.delete("fact");
      await settle();
      await store.forget(rootOf(saved), { approve: true });
      await expect(store.save("fact", "tea")).rejects.toMatchObject(refusal);
    }
    await store.save("fact", "tea", { evenIfForgotten: true });
    await store.delete("fact");
    await settle();
    await store.save("fact", "tea");
    expect((await store.get("fact")).text()).toBe("tea");
  });
});

it("keeps an item on which a racing save has come to depend", async () => {
  const { otherProcess, store, passes, cleanUpAtOnce } = await deletingWorld({ seesEveryWrite: false });
  const chat = await store.save("chat", "hello");
  await otherProcess(() => store.delete("chat")).save("summary", "greets", { dependencies: [chat] });
  await cleanUpAtOnce();
  expect((await passes())[0].results).toMatchObject([{ counts: { revisions: 0, kept: 1 } }]);
  expect(await store.getMany(["chat", "summary"])).toMatchObject([undefined, { size: 6 }]);
});

it("keeps an item hidden through a Forget that loads only the rows that it needs", async () => {
  const tuning = { ...TINY, wholeReadBytes: 0 };
  const { otherProcess, store, cleanUpAtOnce, before, jump } = await deletingWorld({ seesEveryWrite: false, tuning });
  const chat = await store.save("chat", "hello");
  await store.saveMany(Array.from({ length: 40 }, (_, item) => ({ id: `item/${item}`, content: `${item}` })));
  await cleanUpAtOnce();
  await otherProcess(() => store.delete("chat")).save("summary", "greets", { dependencies: [chat] });
  before("dispose", () => jump(11 * MINUTE));
  await store.forget({ ids: ["item/9"] }, { approve: true });
  expect(await store.get("chat")).toBeUndefined();
});

it("takes a racing revision of the same id that derives from an earlier one, without cascade", async () => {
  const { store, ctx } = await deletingWorld({ seesEveryWrite: false });
  const first = await store.save("draft", "one");
  intercept(ctx.content, "list", /\/tail\/$/, (proceed) =>
    store.save("draft", "two", { dependencies: [first] }).then(proceed),
  );
  expect(await store.delete("draft")).toEqual({ deleted: 2 });
});

it("hides an item once a delete returns that found it taken by another delete, which has not returned", async () => {
  const { store, ctx } = await deletingWorld();
  await store.saveMany(["note", "held"].map((id) => ({ id, content: id })));
  // With a hold in the store, a delete plans from the stored tail.
  await store.hold({ id: "held" });
  const planning = holdBack(ctx.content, "list", /\/tail\/$/);
  const second = store.delete("note");
  await planning.reached;
  let seen: unknown[];
  intercept(ctx.content, "put", /\/tail\//, async (proceed) => {
    const outcome = await proceed();
    planning.release();
    seen = [await second, await store.get("note")];
    return outcome;
  });
  await store.delete("note");
  expect(seen).toEqual([{ deleted: 0 }, undefined]);
});

it("removes the bytes within an hour, with no call", async () => {
  const { ctx, store, traces, jump } = await deletingWorld();
  await store.save("memory/a", "CANARY");
  await store.delete("memory/a");
  await jump(41 * MINUTE);
  await tick(ctx);
  await ctx.workflow.idle();
  expect(traces("CANARY")).toEqual([]);
});

it("lets an import into a busy store finish, and still removes the bytes within the hour", async () => {
  const { ctx, client, store, traces, jump, beforeCall, passes } = await deletingWorld({
    tuning: { ...TINY, longTail: 4 },
  });
  const folder = newPath();
  await client.store("warm").export(folder);
  const churn = async () => {
    beforeCall("importStaged", churn);
    for (let turn = 0; turn < 8; turn++) {
      await store.save("memory/a", "CANARY");
      await store.delete("memory/a");
      await ctx.workflow.idle();
    }
  };
  beforeCall("importStaged", churn);

  expect(await store.import(folder)).toMatchObject({ added: 1 });

  expect(await passes()).toEqual([]);
  await jump(41 * MINUTE);
  await tick(ctx);
  await ctx.workflow.idle();
  expect(traces("CANARY")).toEqual([]);
});

it("refuses a prefix that was cut inside a character, which would match other characters too", async () => {
  const { store } = await deletingWorld();
  await store.saveMany(["memory/😀", "memory/😁"].map((id) => ({ id, content: id })));
  await expect(store.delete({ prefix: "memory/😀".slice(0, -1) })).rejects.toMatchObject({ code: "invalid_text" });
  expect(await listed(store)).toHaveLength(2);
});

it("refuses to empty a store, to pass the limit, or to touch reserved ids", async () => {
  const { store, client } = await deletingWorld();
  await store.saveMany(Array.from({ length: 10_001 }, (_, item) => ({ id: `item/${item}`, content: "" })));
  await expect(store.delete({ prefix: "item/" })).rejects.toMatchObject({ code: "limit" });
  await expect(store.delete({ prefix: "" })).rejects.toMatchObject({ code: "invalid_roots" });
  await expect(store.delete({ prefix: "forgetgate/" })).rejects.toMatchObject({ code: "reserved_id" });
  await store.save("note", "a", { about: ["ada"] });
  expect(await store.delete({ prefix: "for" })).toEqual({ deleted: 0 });
  expect(await client.store("absent").delete("a")).toEqual({ deleted: 0 });
  expect(await client.store("absent").get("a")).toBeUndefined();
});

it.each([true, false])("a delete whose process died is repeated only if its marker did not land: %s", async (lands) => {
  const { ctx, store } = await deletingWorld();
  await store.save("a", "old");
  const send = async (host) =>
    deleteItems(host, "s", { ids: ["a"] }, await memoFor(host, { key: "k", scope: [], input: "a" }));
  const content = Object.create(ctx.content);
  content.put = async (...call) => {
    if (lands) await ctx.content.put(...call);
    throw new Error("died");
  };
  await expect(send({ ...ctx, content })).rejects.toThrow("died");
  const other = { ...ctx };
  await save(other, "s", { id: "a", payload: "new" });

  expect(await send(other)).toEqual({ deleted: lands ? 1 : 2 });

  expect((await listRevisions(other, "s", { id: "a" })).items).toHaveLength(lands ? 1 : 0);
});
