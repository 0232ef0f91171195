import { randomUUID } from "node:crypto";
import { describe, expect, it, vi } from "vitest";
import { tidyRecentStores } from "../../../lib/features/health/dead-copies.ts";
import { DAY, MINUTE } from "../../../lib/kernel/common/time.ts";
import { openBase } from "../../../lib/storage/base/base-objects.ts";
import { newPath } from "../../features/transfer/fixtures.ts";
import { largeStore } from "../../support/large-store.ts";
import { breakDown, intercept } from "../faults/intercept.ts";

const baseOf = async ({ ctx, head }) => (await openBase(ctx, "content", "s", (await head()).image)).descriptor;
const items = (length: number, prefix: string, bytes: number) =>
  Array.from({ length }, (_, item) => ({ id: `${prefix}/${item}`, content: `${prefix} ${item}`.padEnd(bytes, ".") }));

/** Imports far more than a quick cleanup merges, in packs that are not grouped. */
async function importInto({ client, store }) {
  const path = newPath();
  await client.store("other").saveMany(items(60, "imported", 400));
  await client.store("other").export(path);
  await store.import(path);
}

describe("recent writes", () => {
  it("are packed once within the hour, and most of them cost no request for that", async () => {
    const { store, work, keys, tickAfter, automaticCleanups } = await largeStore();
    await tickAfter(60 * MINUTE);
    const put = vi.spyOn(work, "put");
    for (let count = 0; count < 10; count++) await store.save(`new/${count}`, "text");
    expect(put.mock.calls.filter(([{ partition }]) => partition === "due#cleanup").length).toBeLessThanOrEqual(2);

    await tickAfter(9 * MINUTE);
    expect(await automaticCleanups()).toEqual([]);
    await tickAfter(42 * MINUTE);
    expect(keys("content", "/tail/")).toEqual([]);
    for (let day = 0; day < 3; day++) await tickAfter(DAY);
    expect(await automaticCleanups()).toMatchObject([{ status: "complete" }]);
  });

  it("are packed by the daily pass if they could not be marked", async () => {
    const { store, work, keys, tickAfter } = await largeStore();
    await tickAfter(60 * MINUTE);
    await tickAfter(60 * MINUTE);
    const failures = intercept(work, "put", /due#cleanup/, breakDown);
    await store.save("new", "text");
    await tickAfter(DAY);
    await tickAfter(60 * MINUTE);
    expect([failures(), keys("content", "/tail/")]).toEqual([1, []]);
  });

  it.each([
    ["records", 600, 400],
    ["large payloads", 1, 12 * 2 ** 20],
  ])("start a cleanup at once when one batch has many bytes of %s", async (_, length, bytes) => {
    const { store, keys, automaticCleanups } = await largeStore({
      longTail: 16,
      packBytes: 2 ** 20,
      catalogBlockRows: 512,
    });
    const before = (await automaticCleanups()).length;
    await store.saveMany(items(length, "batch", bytes));
    expect([(await automaticCleanups()).length - before, keys("content", "/tail/")]).toEqual([1, []]);
  });

  describe("in the pause after a cleanup", () => {
    const paused = () => largeStore({ longTail: 1, cleanupPauseMilliseconds: 10 * MINUTE, inlineBytes: 2 ** 20 });
    // A batch weighs so much that it always has the tail weighed.
    const saveBatches = async (store, count) => {
      for (let batch = 0; batch < count; batch++) await store.saveMany(items(2, randomUUID(), 1));
    };

    it.each([
      ["they weigh twenty times the limit", ({ store }) => saveBatches(store, 1)],
      ["their bytes reach the usual limit", ({ store }) => store.saveMany(items(1, "large", 33 * 1024))],
      [
        "the pause is over",
        ({ store, jump }) => Promise.resolve(jump(11 * MINUTE)).then(() => store.save("b", "text")),
      ],
    ])("wait until %s", async (_, goOn) => {
      const world = await paused();
      const before = (await world.automaticCleanups()).length;
      await saveBatches(world.store, 2);
      expect((await world.automaticCleanups()).length).toBe(before);
      await goOn(world);
      expect((await world.automaticCleanups()).length).toBe(before + 1);
    });
  });

  it("are packed without the deletion pass in a large store, which follows when it is due", async () => {
    const world = await largeStore({ longTail: 16, catalogBlockRows: 512 });
    const { store, keys, traces, tickAfter } = world;
    await store.delete("item/11");
    await store.saveMany(items(900, "batch", 400));
    await world.automaticCleanups();
    expect([keys("content", "/tail/"), await store.get("item/11")]).toEqual([[], undefined]);
    expect(traces("text 11.")).not.toEqual([]);

    await tickAfter(41 * MINUTE);

    expect(traces("text 11.")).toEqual([]);
  });

  it("lose no delete that fell due while an earlier pass was blocked", async () => {
    const { store, traces, rot, tickAfter } = await largeStore();
    await tickAfter(60 * MINUTE);
    await store.delete("item/11");
    const flipLeaf = () => rot("content", /\/catalog-/);
    flipLeaf();
    await expect(store.cleanup({ verify: "all" })).rejects.toMatchObject({ code: "damaged" });
    flipLeaf();
    await store.delete("item/12");
    await tickAfter(41 * MINUTE);
    for await (const { id, status } of store.requests()) if (status === "blocked") await store.retry(id);
    await tickAfter(MINUTE);
    expect(traces("text 11.")).toEqual([]);

    await tickAfter(41 * MINUTE);

    expect(traces("text 12.")).toEqual([]);
  });

  it("get one deletion pass, and no more, while a hold keeps the deleted item", async () => {
    const { store, traces, tickAfter } = await largeStore();
    await store.delete("item/11");
    await store.hold({ subject: "user-3" });

    for (let period = 0; period < 4; period++) await tickAfter(41 * MINUTE);

    const passes = [];
    for await (const { kind, status } of store.requests()) if (kind === "forget") passes.push(status);
    expect([passes, traces("text 11.").length]).toEqual([["complete"], 1]);
  });

  it("are packed without a schedule by a process that closes, which leaves a large run alone", async () => {
    const world = await largeStore({ smallPackBytes: 512 });
    const { ctx, store, keys, jump } = world;
    await importInto(world);
    const imported = (await baseOf(world)).runs.at(-1);
    await store.save("new", "text");

    jump(51 * MINUTE);
    await tidyRecentStores(ctx);
    await ctx.workflow.idle();

    expect([imported.isGrouped, keys("content", "images/s/").filter((key) => key.includes("/tail/"))]).toEqual([
      false,
      [],
    ]);
    expect((await baseOf(world)).runs).toContainEqual(imported);
  });
});

describe("runs", () => {
  it("are merged at once when Forgets have left too many", async () => {
    const world = await largeStore();
    const counts = [];
    for (let round = 0; round < 8; round++) {
      await world.store.saveMany(items(4, `round-${round}`, 400));
      await world.store.forget({ ids: [`item/${round}`] }, { approve: true });
      await world.ctx.workflow.idle();
      counts.push((await baseOf(world)).runs.length);
    }
    expect(Math.max(...counts)).toBeLessThanOrEqual(5);
    expect((await world.automaticCleanups()).length).toBeGreaterThan(0);
  });

  it.each([
    ["an import", importInto],
    ["a Forget of most", ({ store }) => store.forget({ subjects: ["user-0", "user-1", "user-2"] }, { approve: true })],
  ])("are regrouped after %s by the schedule, and only once", async (_, change) => {
    const world = await largeStore();
    await change(world);
    expect(await world.automaticCleanups()).toEqual([]);

    await world.tickAfter(51 * MINUTE);
    for (let day = 0; day < 3; day++) await world.tickAfter(DAY);

    expect(await world.automaticCleanups()).toMatchObject([{ requestedBy: "policy:merge", status: "complete" }]);
    for (const run of (await baseOf(world)).runs) expect(run).toMatchObject({ isGrouped: true, builtRows: run.rows });
  });

  it("are left alone in a store with a lost record, which no cleanup regroups", async () => {
    const world = await largeStore();
    await world.store.backup();
    await importInto(world);
    world.corrupt("content", "imported 7.");
    await world.store.restore("latest");
    expect((await baseOf(world)).isPlain).toBe(false);

    for (let day = 0; day < 3; day++) await world.tickAfter(DAY);

    expect(await world.automaticCleanups()).toEqual([]);
  });
});
