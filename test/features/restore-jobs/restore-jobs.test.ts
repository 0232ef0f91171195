import { describe, expect, it } from "vitest";
import { answerAtGate } from "../../../lib/app/gate-function.ts";
import { verifyRestoreStatement } from "../../../lib/client-entry.ts";
import { answering } from "../outside/destination.ts";
import { all, outsideWorld } from "../outside/world.ts";

async function story() {
  const world = await outsideWorld();
  await world.store.save("ada/note", "text", { about: ["user-1"] });
  await world.store.alias("user-1", ["ada@example.com"]);
  const job = world
    .clientOf({ principal: "job", grants: [{ store: "s", role: "restore" }], selfApproval: "never" })
    .store("s");
  return { ...world, job, admit: (mark) => job.admit({ purpose: "restore", mark }) };
}

describe("a mark", () => {
  it("is admitted through saves, cleanups, backups and holds", async () => {
    const { store, job, admit } = await story();
    const { mark } = await job.recordCopy();

    await store.save("more", "text");
    await store.cleanup();
    await store.backup();
    await store.releaseHold(await store.hold({ everything: true }));

    expect(await admit(mark)).toEqual({ allow: true, store: "s", generation: 1, mark });
  });

  it.each([
    ["a Forget", (store) => store.forget({ ids: ["ada/note"] }, { approve: true }), false],
    ["the erasure of a stranger", (store) => store.forget({ subject: "stranger" }, { approve: true }), false],
    ["a deletion pass", (store) => store.delete("ada/note").then(() => store.cleanup()), true],
  ])("is denied after %s", async (_, remove, admitsGeneration) => {
    const { store, job, admit } = await story();
    const { mark, generation } = await job.recordCopy();

    await remove(store);

    const denial = await admit(mark);
    expect(denial).toMatchObject({ allow: false, code: "erased_since", mark: (await job.recordCopy()).mark });
    expect((await admit(denial.mark)).allow).toBe(true);
    expect((await job.admit({ purpose: "restore", generation })).allow).toBe(admitsGeneration);
  });

  it("lies before an erasure that a destination has not carried out yet", async () => {
    const { store, job, admit, add, erase, rested } = await story();
    const before = await job.recordCopy();
    const slow = await add("slow", { deferred: true });
    const request = await erase("user-1");

    const { mark, generation } = await job.recordCopy();
    await store.acknowledgePurge(slow.purges[0], { count: 1 });
    await rested(request);

    expect(mark).not.toBe(before.mark);
    expect([(await admit(mark)).allow, generation]).toEqual([false, 1]);
    expect(await job.erasedAmong(["user-1"], { since: mark })).toEqual(["user-1"]);
    expect((await admit((await job.recordCopy()).mark)).allow).toBe(true);
  });

  it("lies before a removal whose manual task is open", async () => {
    const { store, job, admit } = await story();
    await store.save("kept", "text");
    await store.delete("kept");
    await store.cleanup();
    await store.addDestination("paper");
    const [key] = await store.keysOf([await store.save("gone", "text")]);
    await store.delete("gone");
    await store.cleanup();

    expect(await all(job.purgesSince((await job.recordCopy()).mark))).toMatchObject([{ keys: [key] }]);

    await store.markDestroyed((await all(store.copies())).find(({ kind }) => kind === "manual").id);
    expect((await admit((await job.recordCopy()).mark)).allow).toBe(true);
  });

  it("is refused if it is changed, is another store's, or comes with a generation", async () => {
    const { client, job, admit } = await story();
    const { mark } = await job.recordCopy();
    const theirs = (await client.store("warm").recordCopy()).mark;

    for (const bad of [mark.replace("1.", "2."), theirs, "", "1"]) {
      await expect(admit(bad)).rejects.toMatchObject({ code: "invalid_mark" });
      await expect(job.erasedAmong([], { since: bad })).rejects.toMatchObject({ code: "invalid_mark" });
    }
    await expect(job.admit({ purpose: "restore", mark, generation: 1 })).rejects.toMatchObject({
      code: "invalid_mark",
    });
  });

  it("is in no receipt", async () => {
    const { job, erase, receiptOf } = await story();
    const { id, mark } = await job.recordCopy();

    const receipt = JSON.stringify(await receiptOf(await erase("user-1")));

    expect([receipt.includes(id), receipt.includes(mark)]).toEqual([true, false]);
  });
});

describe("erasedAmong", () => {
  it("gives those erased since the mark as they were given, with aliases, strangers and the readmitted", async () => {
    const { store, job, erase } = await story();
    await erase("before", "twice");
    const { mark } = await job.recordCopy();
    await erase("user-1");
    await store.readmit("user-1");
    await store.delete((await store.save("x", "x")).id);
    await store.cleanup();
    await erase(42, "twice");
    await store.forget({ subject: "unapproved" });

    const asked = ["twice", "before", "ADA@example.com", "unapproved", 42, "user-2", "user-1", "42"];
    expect(await job.erasedAmong(asked, { since: mark })).toEqual(["twice", "ADA@example.com", 42, "user-1", "42"]);
  });

  it("takes a list of any length, and names an entry that is no identifier", async () => {
    const { job, erase } = await story();
    const { mark } = await job.recordCopy();
    await erase("user-0", "user-24999");
    const many = Array.from({ length: 25_000 }, (_, index) => `user-${index}`);

    expect(await job.erasedAmong(many, { since: mark })).toEqual(["user-0", "user-24999"]);
    await expect(job.erasedAmong(["a", " "], { since: mark })).rejects.toThrow(/^" ": The person's identifier/);
  });
});

describe("the purges since a mark", () => {
  it("are those that a destination got, however many pages they take", async () => {
    const { store, job, add, erase } = await story();
    const db = await add("db");
    await erase("before");
    const { mark } = await job.recordCopy();
    await erase("user-1", ...Array.from({ length: 2600 }, (_, index) => `other-${index}`));
    await store.delete((await store.save("x", "x")).id);
    await store.cleanup();

    const purges = await all(job.purgesSince(mark));

    expect(purges.length).toBeGreaterThan(25);
    expect(purges).toEqual(db.purges.slice(1));
    expect(await all(job.purgesSince(purges.at(-1).mark))).toEqual([]);
  });

  it("are sent again by a replay, under new ids, with a receipt of their own", async () => {
    const { store, job, add, erase, receiptOf, rested } = await story();
    const { mark } = await job.recordCopy();
    await erase("user-1");
    const db = await add("db", {}, () => ({ count: 2 }));
    await erase("user-2");
    db.fault = answering(403);
    await expect(job.replayPurges("db", { since: mark })).rejects.toMatchObject({ code: "destination_unavailable" });
    db.fault = undefined;

    const replay = await rested(await store.retry((await all(store.requests()))[0]));

    expect(db.people().map(({ handles }) => handles[0])).toEqual(await job.handleOf(["user-2", "user-1", "user-2"]));
    expect(new Set(db.calls).size).toBe(3);
    expect(await receiptOf(replay)).toMatchObject({
      kind: "replay",
      verified: { reported: [{ destination: "db", count: 4 }] },
    });
    await store.addDestination("paper");
    await expect(job.replayPurges("paper", { since: mark })).rejects.toMatchObject({ code: "wrong_kind" });
  });
});

describe("a finished job", () => {
  it("gets a signed statement, which says if it has fallen behind", async () => {
    const { client, job, admit, erase } = await story();
    const { mark: since } = await job.recordCopy();
    await erase("user-1");
    const { mark: through } = await admit(since);

    const current = await job.recordRestore({ since, through, removed: 1 });
    await erase("user-2");
    const behind = await job.recordRestore({ since, through });

    const keys = await client.publicKeys();
    expect(await verifyRestoreStatement(current.jws, keys)).toMatchObject({
      store: "s",
      by: "job",
      since,
      through,
      generation: 2,
      removed: 1,
      isCurrent: true,
    });
    expect(await verifyRestoreStatement(behind.jws, keys)).toMatchObject({ isCurrent: false });
    expect(await all(job.restores())).toEqual([current, behind]);
    await expect(job.recordRestore({ since: through, through: since })).rejects.toMatchObject({ code: "invalid_mark" });
  });
});

describe("the gate function", () => {
  it("does a whole job with a mark, and gives none away", async () => {
    const { ctx, job, add, erase, rested } = await story();
    const ask = (question) => answerAtGate(ctx, { store: "s", ...question });
    await add("db");
    const { mark: since } = await job.recordCopy();
    const erasure = await erase("user-1");

    expect(await ask({ purpose: "restore", generation: 2 })).toEqual({ allow: true, store: "s", generation: 2 });
    const { mark: through } = await ask({ purpose: "restore", mark: since });
    expect(await ask({ action: "erasedAmong", since, identifiers: [2, "user-1"] })).toEqual({ erased: [1] });
    expect((await ask({ action: "purgesSince", since })).items).toHaveLength(1);
    const { id } = await rested(await ask({ action: "replayPurges", since, destination: "db" }));
    expect(await ask({ action: "getReplay", since, request: id })).toMatchObject({ status: "complete" });
    expect(await ask({ action: "recordRestore", since, through })).toMatchObject({ isCurrent: true });

    await expect(ask({ action: "getReplay", since, request: erasure.id })).rejects.toMatchObject({
      code: "unknown_request",
    });
    await expect(ask({ store: "warm", action: "purgesSince", since })).rejects.toMatchObject({ code: "invalid_mark" });
    await expect(ask({ purpose: "restore", marc: since })).rejects.toMatchObject({ category: "invalid" });
  });
});
