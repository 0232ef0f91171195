import { setImmediate } from "node:timers/promises";
import { gzipSync } from "node:zlib";
import { describe, expect, it, vi } from "vitest";
import { HOOKS } from "../../../lib/app/hooks.ts";
import { tick } from "../../../lib/app/schedule.ts";
import { receiptsOf } from "../../../lib/features/receipts/issue.ts";
import { searchStatements } from "../../../lib/features/receipts/statements.ts";
import { verifyReceipt } from "../../../lib/features/receipts/verify.ts";
import { startSearch } from "../../../lib/features/search/start-search.ts";
import { systemClock } from "../../../lib/kernel/ports/system.ts";
import { evictWhere } from "../../../lib/storage/catalog/cache.ts";
import { TINY } from "../../support/installation.ts";
import { connected } from "../transfer/fixtures.ts";

const ANN = "ann@example.com";
const names = (items) => items.map(({ name }) => name);
const callerWith = (...roles) => ({
  principal: roles.join(),
  grants: roles.map((role) => ({ store: "s", role })),
  selfApproval: "never",
});

describe.each([
  ["a small store", TINY],
  ["a large store", { ...TINY, wholeReadBytes: 0 }],
])("a search of %s", (_, tuning) => {
  /** Ann's own data, copies of it in a pack, a large payload and the tail, and other people's data. */
  async function world(overrides = {}) {
    const made = await connected({ tuning, ...overrides });
    const { store } = made;
    await store.saveMany(
      Array.from({ length: 40 }, (_, item) => ({
        id: `other/${item}`,
        content: `joann${item}@example.com`,
        about: [`user-${item % 4}`],
      })),
    );
    await store.save("profile", `I am ${ANN}`, { about: [ANN] });
    await store.save("packed", JSON.stringify({ link: "?to=ANN%40example.com" }));
    await store.save("large", `${"filler ".repeat(200)}${ANN}`);
    await store.cleanup();
    await store.save("recent", `cc: ${ANN}`);
    const receiptOf = async ({ id }) =>
      verifyReceipt((await receiptsOf(made.ctx, id)).at(-1), { keys: [await made.ctx.keys.publicKey()] });
    const rot = (text: string) => {
      const [, body] = [...made.content.objects].find(
        ([key, bytes]) => !key.includes("catalog") && bytes.includes(text),
      );
      body[body.indexOf(text)] ^= 1;
      evictWhere(made.ctx, () => true);
    };
    return { ...made, receiptOf, rot };
  }

  it("finds payloads, ids, media types, stream names and decisions, and says which an erasure reaches", async () => {
    const { store } = await world();
    const named = await store.save(`mail/${ANN}`, "hello");
    await store.save("child", "hello", { dependencies: [named] });
    await store.save("typed", "hello", { mediaType: `text/plain; name="${ANN}"` });
    const selection = await store.select([await store.save("report", "fine")]);
    const decide = (stream, key, actor, previous = null) =>
      store.accept(stream, { selection: selection.id, key, actor, reason: "ok", purpose: "p", expected: previous });
    await decide(`review/${ANN}`, "2", "bob", (await decide(`review/${ANN}`, "1", "bob")).id);
    await decide("review/other", "1", ANN);

    const { hits, summary, unread } = await store.find({ subjects: ["Ann@Example.com"] }, { roots: { subject: ANN } });

    expect(hits.map(({ name, places, reached }) => [name, ...places, reached])).toEqual([
      ["large", "payload", false],
      [`mail/${ANN}`, "id", false],
      ["packed", "payload", false],
      ["profile", "payload", true],
      ["recent", "payload", false],
      [`review/${ANN}`, "stream", false],
      ["review/other", "decision", false],
      ["typed", "media-type", false],
    ]);
    expect(summary).toMatchObject({ people: 1, texts: 0, records: 51, hits: 8, unread: {} });
    expect(unread).toEqual([]);
  });

  it("finds the aliases and merged identifiers that nobody named, but not one that has passed on", async () => {
    const { store } = await world();
    await store.alias(ANN, ["+442079460958", "old-login"]);
    await store.save("theirs", "x", { about: ["cus_77"] });
    await store.merge(ANN, "cus_77");
    await store.unalias("old-login");
    await store.saveMany(
      ["ring +44 20 7946 0958", '{"c":"cus_77"}', "old-login", "user-1", `x_${ANN}_y`].map((content, item) => ({
        id: `copy/${item}`,
        content,
      })),
    );

    const { hits, summary } = await store.find({ texts: ["nowhere"], subjects: ["cus_77"] });

    expect(names(hits)).toEqual(["copy/0", "copy/1", "copy/4", "large", "packed", "profile", "recent"]);
    expect(new Set(hits.flatMap(({ terms }) => terms))).toEqual(new Set([1]));
    // Ann's profile spells her address, so only the phone number is known by its hash alone.
    expect(summary.aliases).toBe(1);
  });

  it("takes 5,000 people, says whose each hit is, and pages", async () => {
    const { store } = await connected({ tuning: { ...tuning, packBytes: 2 ** 16, catalogBlockRows: 64 } });
    const subjects = Array.from({ length: 5000 }, (_, person) => `person${person}@example.org`);
    const items = Array.from({ length: 1100 }, (_, item) => ({ id: `${item}`, content: `to ${subjects[4 * item]}.` }));
    for (const batch of [items.slice(0, 600), items.slice(600)]) await store.saveMany(batch);
    await store.cleanup();

    const { hits } = await store.find({ subjects });

    expect(hits).toHaveLength(1100);
    expect(hits.filter(({ name, terms }) => terms.join() !== `${4 * name}`)).toEqual([]);
  });

  it("counts all that it cannot read, and names the first 1,000 unless asked for all", async () => {
    const { store } = await connected({ tuning: { ...tuning, packBytes: 2 ** 16, catalogBlockRows: 64 } });
    const vectors = Array.from({ length: 1001 }, (_, item) => ({ id: `${item}`, content: Buffer.from([0, item]) }));
    for (const batch of [vectors.slice(0, 600), vectors.slice(600)]) await store.saveMany(batch);

    const { id, summary, unread, truncated } = await store.find(ANN);
    const all = await store.found(id, { allUnread: true });

    expect([summary.unread, unread.length, truncated]).toEqual([{ binary: 1001 }, 1000, true]);
    expect([new Set(names(all.unread)).size, all.truncated]).toEqual([1001, false]);
  });

  it("removes a hit only if the approver adds it, and the receipt counts those that stay", async () => {
    const { store, receiptOf, traces } = await world();
    await store.save("derived", "x", { dependencies: [(await store.get("packed")).reference] });
    await store.save("zipped", gzipSync(ANN));
    const found = await store.find({ subjects: [ANN] });
    const filed = await store.forget({ subject: ANN }, { search: found.id });
    const unreached = (await store.found(filed)).hits.filter(({ reached }) => !reached);
    expect(names(unreached)).toEqual(["large", "packed", "recent"]);

    const widened = await store.includeHits(filed, unreached.slice(0, 2));

    expect(widened.preview.counts.revisions).toBe(filed.preview.counts.revisions + 3);
    await expect(store.approve(filed)).rejects.toMatchObject({ code: "effect_changed" });
    const done = await store.waitFor(await store.approve(widened));
    expect(done.status).toBe("complete");
    expect(names((await store.found(done)).hits)).toEqual(["recent"]);
    expect(traces("derived")).toEqual([]);
    const receipt = await receiptOf(done);
    expect(receipt.search).toMatchObject({ request: found.id, hits: 4, left: 1, unread: { compressed: 1 } });
    expect(searchStatements(receipt)).toContain("It could not read in full: 1 compressed payload.");
    expect(receipt.notClaimed.join()).not.toContain("were not looked for");
    await expect(store.includeHits(done, unreached.slice(2))).rejects.toMatchObject({ code: "wrong_status" });
  });

  it("counts the hits that a person's erasures left for as long as they are stored, whatever was searched since", async () => {
    const { store } = await world();
    await store.save("named", "Ask Ann Example");
    const erase = async (text: string) =>
      store.forget(
        { subject: ANN },
        { approve: true, search: (await store.find({ subjects: [ANN], texts: [text] })).id },
      );
    const hitsLeft = async () => (await store.person(ANN)).hitsLeft;

    await erase("Ann Example");
    await erase("Somebody else");
    expect(await hitsLeft()).toBe(4);
    await store.forget({ ids: ["packed", "large", "recent"] }, { approve: true });
    expect(await hitsLeft()).toBe(1);
    await store.delete("named");
    expect(await hitsLeft()).toBe(1);
    await store.cleanup();
    expect(await hitsLeft()).toBeUndefined();
  });

  it("adds nothing to an approval without asking, and a Forget without one says that nobody looked", async () => {
    const { store, receiptOf } = await world();
    const { id } = await store.find({ subjects: [ANN] });

    expect((await receiptOf(await store.forget({ subject: ANN }, { search: id, approve: true }))).search.left).toBe(3);
    const plain = await receiptOf(await store.forget({ subject: "user-1" }, { approve: true }));
    expect([plain.search, plain.notClaimed.join()]).toEqual([
      undefined,
      expect.stringContaining("were not looked for"),
    ]);
  });

  it("lets the approver take the copies of someone who was erased before, a stream included", async () => {
    const { store, traces } = await world();
    const selection = await store.select([await store.save("report", "fine")]);
    await store.accept("review", {
      selection: selection.id,
      key: "1",
      actor: ANN,
      reason: "ok",
      purpose: "p",
      expected: null,
    });
    await store.forget({ subject: ANN }, { approve: true });
    const found = await store.find({ subjects: [ANN] });

    const filed = await store.forget({ subject: ANN }, { search: found.id });
    const done = await store.waitFor(await store.approve(await store.includeHits(filed, found.hits)));

    expect(done.results[0].counts).toMatchObject({ revisions: 3, streams: 1 });
    expect(traces(ANN)).toEqual([]);
  });

  it("refuses what is no hit, a search for other people, and an empty search", async () => {
    const { store } = await world();
    const { id } = await store.find({ subjects: [ANN] });
    const filed = await store.forget({ subject: ANN }, { search: id });

    await expect(store.includeHits(filed, [(await store.get("other/1")).key])).rejects.toMatchObject({
      code: "unknown_hit",
    });
    await expect(store.forget({ subjects: [ANN, "user-1"] }, { search: id })).rejects.toMatchObject({
      code: "search_mismatch",
    });
    await expect(store.forget({ subject: ANN }, { search: filed.id })).rejects.toMatchObject({ code: "wrong_kind" });
    for (const query of [[], " \u200b"])
      await expect(store.find(query)).rejects.toMatchObject({ code: "invalid_search" });
  });

  it("tells a reader only how many items are deleted, and an approver which of them are hits", async () => {
    const { store, clientOf, receiptOf } = await world();
    const reader = clientOf(callerWith("read")).store("s");
    const earlier = await reader.find(ANN);
    const { key } = await store.get("packed");
    await store.delete({ ids: ["packed"] });

    const found = await reader.find({ subjects: [ANN] });

    expect(found.summary).toMatchObject({ hits: 3, deleted: 1 });
    expect(JSON.stringify([found, (await reader.found(earlier.id)).hits])).not.toContain(key);
    expect((await store.found(found.id)).hits).toContainEqual({ key, deleted: true, places: ["payload"], terms: [0] });
    const filed = await store.includeHits(await store.forget({ subject: ANN }, { search: found.id }), [key]);
    expect((await receiptOf(await store.waitFor(await store.approve(filed)))).search.left).toBe(2);
  });

  it("shows a reader neither a plan nor another request", async () => {
    const { store, clientOf } = await world();
    const reader = clientOf(callerWith("read")).store("s");
    const { id } = await reader.find({ subjects: [ANN] });
    const filed = await store.forget({ subject: ANN }, { search: id });

    await expect(reader.found(id, { roots: { subject: ANN } })).rejects.toMatchObject({ code: "role_missing" });
    await expect(reader.found(filed)).rejects.toMatchObject({ code: "role_missing" });
  });

  it("names damage in a pack, a large payload and the tail, and still searches what is left of it", async () => {
    const { store, rot } = await world();
    for (const text of ["joann7@", "filler", "cc: "]) rot(text);

    const { hits, unread, summary } = await store.find(ANN);

    expect(unread.map(({ name, cause }) => [name, cause])).toEqual([
      ["large", "damaged"],
      ["other/7", "damaged"],
      ["recent", "damaged"],
    ]);
    expect(summary.unread).toEqual({ damaged: 3 });
    expect(names(hits)).toEqual(["large", "packed", "profile", "recent"]);
  });

  it("names a recent write that is gone, and the stub that a restore leaves of a record", async () => {
    const { store, content, rot, ctx } = await world();
    const backup = await store.backup();
    await store.save(`lost/${ANN}`, "only here");
    await store.cleanup();
    rot("only here");
    await store.restore(backup.id);
    await store.save("vanishes", "x");
    const key = [...content.objects.keys()].find((each) => each.includes("/tail/"));
    content.objects.delete(key);
    evictWhere(ctx, () => true);

    const { hits, unread } = await store.find(ANN);

    expect(names(unread)).toEqual([key, `lost/${ANN}`]);
    expect(hits.find(({ name }) => name === `lost/${ANN}`).places).toContain("id");
  });

  it("follows records that a replacement moves while it runs, and reports no damage", async () => {
    const { store, before, content } = await world();
    // Every task waits with its first read until the old image is gone.
    const scan = content.scan.bind(content);
    before("planSearch", async () => {
      let replaced: Promise<unknown>;
      content.scan = async (...given) => {
        replaced ??= setImmediate().then(() => {
          content.scan = scan;
          return store.forget({ ids: ["packed", "other/3"] }, { approve: true });
        });
        await replaced;
        return scan(...given);
      };
    });

    const { hits, unread } = await store.find(ANN);

    expect([names(hits), unread]).toEqual([["large", "profile", "recent"], []]);
  });

  it("goes on in further rounds when its tasks run out of time", async () => {
    let ahead = 0;
    const { store, content, logs } = await world({ clock: { ...systemClock, now: () => Date.now() + ahead } });
    const scan = content.scan.bind(content);
    content.scan = (...given) => {
      ahead += 6 * 60_000;
      return scan(...given);
    };
    const rounds = new Set();
    const put = content.put.bind(content);
    content.put = (key, ...rest) => {
      if (key.includes("/round-")) rounds.add(key);
      return put(key, ...rest);
    };

    expect(names((await store.find(ANN)).hits)).toEqual(["large", "packed", "profile", "recent"]);
    expect(rounds.size).toBeGreaterThan(1);
    expect(logs.filter(({ event }) => event === "step_failed")).toEqual([]);
  });

  it("keeps its terms in one object, and only until it ends, is cancelled or fails", async () => {
    const { store, ctx, before, traces, rested, content } = await world();
    const TERM = "never-stored-term";
    const query = { texts: [TERM], subjects: [`${TERM}@example.com`] };
    let during: string[];
    before("searchRange", async () => {
      during = traces(TERM);
    });
    const { id } = await store.find(query);
    expect([during, traces(TERM)]).toEqual([[`notes/s/${id}/terms`], []]);

    before("searchRange", async () => store.cancel((await store.requests()[Symbol.asyncIterator]().next()).value));
    expect((await rested(await startSearch(ctx, "s", query, "someone"))).status).toBe("cancelled");
    expect(traces(TERM)).toEqual([]);

    content.scan = () => Promise.reject(new Error(TERM));
    await expect(store.find(query)).rejects.toMatchObject({ category: "failed" });
    await ctx.workflow.idle();
    expect(traces(TERM)).toEqual([]);
  });

  it("leaves no alias to read if its plan is written after it has been cancelled", async () => {
    const { store, ctx, content, traces, rested } = await world();
    await store.alias(ANN, ["login-of-ann"]);
    await store.save("login", "LOGIN-OF-ANN", { about: [ANN] });
    const put = content.put.bind(content);
    let late: string[];
    content.put = async (key, ...rest) => {
      if (!key.endsWith("/round-0")) return put(key, ...rest);
      await store.cancel(key.split("/")[2]);
      await vi.waitUntil(() => content.keysBelow("notes/").length === 0);
      const outcome = await put(key, ...rest);
      late = traces("login-of-ann");
      return outcome;
    };

    await rested(await startSearch(ctx, "s", { subjects: [ANN] }, "someone"));

    expect([late, content.keysBelow("notes/")]).toEqual([[], []]);
  });

  it("is taken up by the schedule if its execution never started", async () => {
    const { store, ctx, rested } = await world();
    const request = await startSearch(
      { ...ctx, workflow: { start: async () => {} } },
      "s",
      { texts: [ANN] },
      "someone",
    );
    await expect(store.found(request)).rejects.toMatchObject({ code: "wrong_status" });

    await tick(ctx);

    expect((await rested(request)).search.hits).toBe(4);
  });
});

it("shares a search among at most 256 tasks where steps run side by side", async () => {
  const tasks: number[] = [];
  const searchRange = (ctx, request, range) => {
    tasks.push(range);
    return HOOKS.searching.searchRange(ctx, request, range);
  };
  const hooks = { ...HOOKS, searching: { ...HOOKS.searching, searchRange } };
  const { store } = await connected({ runsEveryStep: false, hooks });
  await store.saveMany(
    Array.from({ length: 512 }, (_, item) => ({ id: `${item}`, content: `${ANN} ${item}`.padEnd(600) })),
  );
  await store.cleanup();

  expect((await store.find(ANN)).hits).toHaveLength(512);
  expect(tasks.toSorted((a, b) => a - b)).toEqual([...tasks.keys()]);
  expect(tasks.length).toSatisfy((count: number) => count > 128 && count <= 256);
});
