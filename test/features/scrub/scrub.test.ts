import { describe, expect, it, vi } from "vitest";
import { check } from "../../../lib/features/health/check.ts";
import { checkIndex } from "../../../lib/features/scrub/check-index.ts";
import { checkRecords } from "../../../lib/features/scrub/check-records.ts";
import { continueRound, findRound, startRound } from "../../../lib/features/scrub/round.ts";
import { runDueScrubs } from "../../../lib/features/scrub/scrub.ts";
import { Readings } from "../../../lib/features/scrub/step.ts";
import { sha256 } from "../../../lib/kernel/common/digest.ts";
import { DAY, HOUR } from "../../../lib/kernel/common/time.ts";
import { openBase } from "../../../lib/storage/base/base-objects.ts";
import { encodeIndexPart } from "../../../lib/storage/base/index-part.ts";
import { PinnedReader } from "../../../lib/storage/base/pinned-reader.ts";
import { allLeaves } from "../../../lib/storage/base/span-tree.ts";
import { FIELD } from "../../../lib/storage/catalog/catalog.ts";
import { markDue } from "../../../lib/storage/due-index.ts";
import { noteObjects } from "../../../lib/storage/image/damaged-objects.ts";
import { holdBack, intercept } from "../../forget/faults/intercept.ts";
import { largeStore } from "../../support/large-store.ts";

const PACK = /^packs\/.*\/\d+$/;
const INDEX = /\/index-\d+$/;

const codes = async (store) => (await store.doctor()).findings.map(({ code }) => code);
const conditions = async (store) => (await store.backups()).backups.map(({ condition }) => condition);
const dateOfNext = async (store, id = "item/9") =>
  (await store.forget({ ids: [id] }, { approve: true })).results[0].verified.allReadSince;
const runsOf = async ({ ctx, head }) => (await openBase(ctx, "content", "s", (await head()).image)).descriptor.runs;

/** Gives the keys that have been read whole from a bucket since this call. */
function watchReads(bucket): () => string[] {
  const get = vi.spyOn(bucket, "get");
  return () => get.mock.calls.filter(([, range]) => !range).map(([key]) => key);
}

/** Two runs with holes, a row that was saved again, an attribution and a stream, and two backups that share objects. */
async function agedStore() {
  const world = await largeStore();
  const { store, jump } = world;
  await store.forget({ ids: ["item/5"] }, { approve: true });
  jump(HOUR);
  const again = await store.save("item/1", "text 1.", { about: ["user-1"] });
  await store.attribute(await store.latest("large"), ["user-2"]);
  await store.accept("review", { roots: [again], expected: null, key: "k", actor: "a", reason: "r", purpose: "p" });
  await store.cleanup();
  await store.backup();
  await store.backup();
  return world;
}

describe("the scrub", () => {
  it("starts after 20 days, reads each pack once, and gives later receipts its date", async () => {
    const { ctx, store, content, backups, keys, logs, tickAfter } = await agedStore();
    await tickAfter(19 * DAY);
    expect(logs.filter(({ event }) => event.startsWith("scrub"))).toEqual([]);
    const reads = { content: watchReads(content), backups: watchReads(backups) };
    const before = ctx.clock.now() + 2 * DAY;

    await tickAfter(2 * DAY);

    for (const bucket of ["content", "backups"] as const) {
      const read = reads[bucket]();
      expect(keys(bucket, "packs/").filter((key) => !read.includes(key))).toEqual([]);
      expect(read.filter((key) => PACK.test(key)).sort()).toEqual(
        keys(bucket)
          .filter((key) => PACK.test(key))
          .sort(),
      );
    }
    expect(logs.filter(({ event }) => event.startsWith("scrub"))).toMatchObject([{ passed: true }, { passed: true }]);
    expect((await store.backup()).request.results[0].verified.allReadSince).toBeGreaterThanOrEqual(before);
    expect(await dateOfNext(store)).toBeGreaterThanOrEqual(before);
  });

  it("goes on in later runs of the schedule when its time is up", async () => {
    const { ctx, jump, logs } = await agedStore();
    jump(21 * DAY);
    await markDue(ctx, "scrub", "s", 0);
    let now = ctx.clock.now();
    const slow = { ...ctx, scrubMilliseconds: 2, clock: { ...ctx.clock, now: () => now++ } };
    let runs = 0;
    for (; runs < 200 && logs.filter(({ event }) => event === "scrub_finished").length < 2; runs++)
      await runDueScrubs(slow);
    expect([runs > 5, runs < 200]).toEqual([true, true]);
  });

  it("misses nothing and blames nothing while the image is replaced after every step", async () => {
    const { ctx, store, content, keys, head } = await agedStore();
    const [old, reads] = [keys("content", "packs/"), watchReads(content)];
    let round = await startRound(ctx, await head(), "content");
    for (let step = 0; round.place; step++) {
      round = await continueRound(ctx, "s", "content", await findRound(ctx, "s", "content"), 0);
      await store.save(`new/${step}`, `${step}`.padEnd(400, "."));
      await (step % 3 === 2 ? store.cleanup() : store.forget({ ids: [`item/${10 + (step % 14)}`] }, { approve: true }));
    }
    expect(round.hasFailed).toBe(false);
    expect(keys("content", "packs/").filter((key) => old.includes(key) && !reads().includes(key))).toEqual([]);
  });

  it.each([/\/catalog-\d+$/, /\/tree-\d+$/, PACK])(
    "is not misled by a Forget that deletes %s under it",
    async (pattern) => {
      const { store, content } = await largeStore();
      const forgets = intercept(content, "get", pattern, async (proceed) => {
        await store.forget({ subjects: ["user-0", "user-1"] }, { approve: true });
        return proceed();
      });
      expect([(await store.scrub()).passed, forgets(), await codes(store)]).toEqual([true, 1, []]);
    },
  );

  it("does not vouch for the time before it, when a replacement was under way", async () => {
    const { ctx, store, content, jump } = await largeStore();
    jump(DAY);
    const sealing = holdBack(content, "put", /work\/sealer/);
    const forgetting = store.forget({ ids: ["item/1"] }, { approve: true });
    await sealing.reached;
    const writtenBy = ctx.clock.now();
    jump(60_000);
    await store.scrub();
    sealing.release();
    await forgetting;
    const date = await dateOfNext(store);
    expect([date <= writtenBy, date > writtenBy - HOUR]).toEqual([true, true]);
  });

  it("is overdue after 30 days without a schedule, until it is run", async () => {
    const { store, jump } = await agedStore();
    jump(29 * DAY);
    expect(await codes(store)).toEqual([]);
    jump(2 * DAY);
    expect((await store.doctor()).findings).toMatchObject([{ code: "scrub_overdue", next: "forgetgate scrub s" }]);
    await store.scrub();
    expect(await codes(store)).toEqual([]);
  });
});

describe("damage that the scrub finds", () => {
  it.each([
    ["a pack", PACK],
    ["a large payload", /payload-/],
    ["a leaf", /catalog-/],
    ["a node", /tree-/],
    ["a table's node", /table-/],
  ])("in %s shows in doctor and the alarm's count, keeps the date, and heals through a restore", async (_, pattern) => {
    const { store, rot, logs, head, tickAfter } = await largeStore({ smallPackBytes: 1024 });
    await store.backup();
    const { allReadSince } = (await head()).image;
    const { id } = await store.manifest();
    rot("content", pattern);

    await tickAfter(21 * DAY);
    const alarms = () => logs.filter(({ event }) => event === "scrub_failed").length;
    const first = alarms();
    await tickAfter(DAY);

    expect([first > 0, alarms() - first]).toEqual([true, 1]);
    expect(await codes(store)).toContain("content_changed");
    expect(await store.scrub()).toMatchObject({ passed: false, allReadSince });
    await store.restore("latest");
    expect([await codes(store), (await store.scrub()).passed, (await store.manifest()).id]).toEqual([[], true, id]);
  });

  it("still shows after a replacement has taken the object over, and no longer once it is put right", async () => {
    const { store, rot } = await largeStore();
    rot("content", /payload-/);
    await store.scrub();
    await store.forget({ ids: ["item/1"] }, { approve: true });
    expect(await codes(store)).toEqual(["content_changed"]);
    rot("content", /payload-/);
    await store.check({ deep: true });
    expect(await codes(store)).toEqual([]);
  });

  it.each(["changed", "missing"])("in an index (%s) is known to check, and heals through a cleanup", async (fault) => {
    const { store, rot, content } = await largeStore();
    const key = rot("content", INDEX);
    if (fault === "missing") content.objects.delete(key);
    expect(await codes(store)).toEqual(fault === "missing" ? ["index_damaged"] : []);

    expect([(await store.scrub()).passed, await codes(store)]).toEqual([false, ["index_damaged"]]);
    expect(await store.check({ deep: true })).toMatchObject({
      damage: [{ kind: "index", fault, key }],
      remedy: "forgetgate cleanup s --verify all",
    });
    await store.cleanup({ verify: "all" });
    expect([await codes(store), (await store.scrub()).passed]).toEqual([[], true]);
  });

  it.each([
    ["the scrub", PACK, (store) => store.scrub()],
    ["the scrub", INDEX, (store) => store.scrub()],
    ["a deep check of one", PACK, (store) => store.check({ deep: true, backup: "latest" })],
    ["a deep check of one", INDEX, (store) => store.check({ deep: true, backup: "latest" })],
  ])("%s blames every backup that shares %s, and a fresh one replaces them", async (_, pattern, find) => {
    const { store, rot, keys } = await agedStore();
    const old = keys("backups", "packs/");
    rot("backups", pattern);

    await find(store);

    expect([await conditions(store), await codes(store)]).toEqual([
      ["damaged", "damaged"],
      ["backup_lost", "backup_lost"],
    ]);
    await store.backup();
    expect(keys("backups", "packs/").filter((key) => old.includes(key))).toEqual([]);
    expect([await conditions(store), (await store.scrub()).passed]).toEqual([["sound"], true]);
  });
});

describe("what is as it was written, but wrong", () => {
  /** Runs a check to its end on a changed description of the run, and gives the faults that it finds. */
  async function faultsOf(ctx, checkRun, run) {
    const step = { ctx, store: "s", startedAt: 0, deadline: Infinity, readings: new Readings() };
    const faults = new Set();
    for (let from = 0; typeof from === "number"; ) {
      from = await checkRun(step, run, from);
      for (const fault of step.readings.faults.values()) if (fault) faults.add(fault);
    }
    return [...faults];
  }

  it.each([
    ["nothing", (entries) => entries, []],
    ["an entry that it lacks", (entries) => entries.toSpliced(4, 2), ["mismatched"]],
    ["an entry too many", (entries) => entries.toSpliced(4, 0, entries[4] ^ 1, entries[5]), ["mismatched"]],
    ["entries out of order", (entries) => [...entries.slice(2), ...entries.slice(0, 2)], ["mismatched"]],
  ])("in an index: %s", async (_, change, expected) => {
    const world = await largeStore({ packBytes: 512 });
    const [run] = await runsOf(world);
    const [part, ...others] = run.index;
    const body = world.content.objects.get(part.key).subarray(0, part.head.offset);
    const { bytes, summary } = encodeIndexPart(
      Uint32Array.from(change([...new Uint32Array(new Uint8Array(body).buffer)])),
      6,
    );
    world.content.objects.set(part.key, bytes);
    const index = [{ ...part, ...summary, size: bytes.length, sha256: sha256(bytes) }, ...others];

    expect(others.length).toBeGreaterThan(8);
    expect(await faultsOf(world.ctx, checkIndex, { ...run, index })).toEqual(expected);
  });

  it.each([
    ["nothing", undefined, []],
    ["another offset", FIELD.offset, ["mismatched"]],
    ["another id's handle", FIELD.nameHandle, ["mismatched"]],
    ["a dependency too few", FIELD.needCount, ["mismatched"]],
    ["another pack", FIELD.container, ["mismatched"]],
  ])("in a row: %s", async (_, field, expected) => {
    const world = await largeStore();
    const [run] = await runsOf(world);
    const catalog = await allLeaves(new PinnedReader(world.ctx, "content"), run.catalog);
    const place = catalog.findIndex(({ first }) => first[1].startsWith("item/"));
    const bytes = world.content.objects.get(catalog[place].key);
    if (field !== undefined) bytes[8 + field] ^= 1;
    catalog[place] = { ...catalog[place], sha256: sha256(bytes) };

    expect(await faultsOf(world.ctx, checkRecords, { ...run, catalog })).toEqual(expected);
  });

  it.each([false, true])("an index fails a check (deep: %s), although it matches its digest", async (deep) => {
    const world = await largeStore();
    const [{ key }] = (await runsOf(world))[0].index;
    await noteObjects(world.ctx, "s", "content", new Map([[key, "mismatched"]]));

    expect(await world.store.check({ deep })).toMatchObject({
      intact: false,
      damage: [{ kind: "index", fault: "mismatched", key }],
    });
  });

  it("an index is not trusted by the next plan, which builds a new one", async () => {
    const world = await largeStore();
    const [{ key }] = (await runsOf(world))[0].index;
    await noteObjects(world.ctx, "s", "content", new Map([[key, "mismatched"]]));
    const get = vi.spyOn(world.content, "get");

    await world.store.forget({ ids: ["item/1"] }, { approve: true });

    expect([get.mock.calls.some(([read]) => read === key), await codes(world.store)]).toEqual([false, []]);
  });
});

describe("a deep check", () => {
  /** Each call has time for one batch. */
  async function pagesOf({ ctx }, choose = (next) => next) {
    let now = ctx.clock.now();
    const slow = { ...ctx, clock: { ...ctx.clock, now: () => (now += 10_000) } };
    let pages = 1;
    for (let { next } = await check(slow, "s", { deep: true }); next; pages++) {
      ({ next } = await check(slow, "s", { deep: true, after: choose(next) }));
    }
    return pages;
  }

  it("advances the date once its last page is read", async () => {
    const world = await largeStore({ packBytes: 1024 });
    world.jump(DAY);
    const startedAt = world.ctx.clock.now();
    expect(await pagesOf(world)).toBeGreaterThan(3);
    world.jump(DAY);
    expect(await dateOfNext(world.store)).toBeGreaterThanOrEqual(startedAt);
  });

  it.each(["skips a part", "finds damage"])("does not if it %s", async (flaw) => {
    const world = await largeStore({ packBytes: 1024 });
    const { allReadSince } = (await world.head()).image;
    world.jump(DAY);
    if (flaw === "finds damage") world.rot("content", /payload-/);
    await pagesOf(world, (next) => (flaw === "skips a part" && next.offset >= 0 ? { ...next, key: "z" } : next));
    expect(await dateOfNext(world.store)).toBe(allReadSince);
  });

  it("of a backup advances the date of the next one", async () => {
    const { ctx, store, jump } = await agedStore();
    jump(DAY);
    const startedAt = ctx.clock.now();
    await store.check({ deep: true, backup: "latest" });
    expect((await store.backup()).request.results[0].verified.allReadSince).toBeGreaterThanOrEqual(startedAt);
  });
});
