import { describe, expect, it, vi } from "vitest";
import { requestCleanup } from "../../lib/forget/control/cleanups.ts";
import { DAY, MINUTE } from "../../lib/kernel/common/time.ts";
import { DEFAULT_TUNING } from "../../lib/kernel/ports/context.ts";
import { latest, listRevisions } from "../../lib/store/reads/list.ts";
import { read } from "../../lib/store/reads/read.ts";
import { save, saveMany } from "../../lib/store/saves/save.ts";
import { intercept } from "../forget/faults/intercept.ts";
import { installation, TINY } from "../support/installation.ts";

const YEARS = 365 * DAY;
const times = (length: number) => Array.from({ length }, (_, index) => index);
const others = (length: number) => times(length).map((index) => ({ id: `other/${index}`, payload: "" }));

async function world(tuning = TINY) {
  const installed = await installation({ tuning });
  const { ctx, rested } = installed;
  await save(ctx, "s", { id: "first", payload: "" });
  return {
    ...installed,
    /** Another process, with caches of its own and a clock that is off. */
    process: (ahead = 0) => ({ ...ctx, clock: { ...ctx.clock, now: () => ctx.clock.now() + ahead } }),
    value: async () => (await read({ ...ctx }, "s", await latest({ ...ctx }, "s", "k"))).bytes.toString(),
    pack: async () => rested(await requestCleanup(ctx, "s", "operator")),
  };
}

const WAYS = {
  singly: (ctx, payload) => save(ctx, "s", { id: "k", payload }),
  "in a small batch": (ctx, payload) => saveMany(ctx, "s", [{ id: "k", payload }, ...others(2)]),
  "in a large batch": (ctx, payload) => saveMany(ctx, "s", [...others(60), { id: "k", payload }]),
};

describe("a save that starts after another was acknowledged", () => {
  const cases = Object.keys(WAYS).flatMap((first) =>
    Object.keys(WAYS).flatMap((second) => [false, true].map((packed) => ({ first, second, packed }))),
  );

  it.each(cases)("is later: $first, then $second, packed between: $packed", async ({ first, second, packed }) => {
    const { process, value, pack } = await world();
    await WAYS[first](process(MINUTE), "yes");
    if (packed) await pack();
    await WAYS[second](process(), "no");
    expect(await value()).toBe("no");

    await WAYS[second](process(-DAY), "yes");
    expect(await value()).toBe("yes");
    await WAYS[first](process(), "no");
    await pack();
    expect(await value()).toBe("no");
  });

  it.each([0, 1, 999, 1000, 8000 * YEARS])("is later with a stopped clock that is %d ms behind", async (behind) => {
    const { ctx } = await world();
    const now = ctx.clock.now();
    const stoppedAt = (time) => ({ ...ctx, clock: { ...ctx.clock, now: () => time } });
    const saved = [await save(stoppedAt(now + behind), "s", { id: "k", payload: "first" })];
    for (const index of times(4)) {
      const items = times(3).map((item) => ({ id: "k", payload: `${index}/${item}` }));
      saved.push(...(await saveMany(stoppedAt(now), "s", items)));
    }

    expect((await listRevisions(ctx, "s", { id: "k" })).items).toMatchObject(saved);
  });

  it("is later when it is redone, having first looked in an image that was being deleted", async () => {
    const { content, process, value, pack } = await world();
    await WAYS.singly(process(MINUTE), "yes");
    intercept(content, "list", /tail\/revisions\/./, async (go) => go(await pack()));

    await WAYS.singly(process(), "no");

    expect(await value()).toBe("no");
  });

  it("is not overtaken by an earlier save that is redone", async () => {
    const { content, process, value, pack } = await world();
    intercept(content, "put", /tail\/revisions/, async (go) => {
      const outcome = await go();
      await WAYS.singly(process(), "no");
      await pack();
      return outcome;
    });

    await WAYS.singly(process(MINUTE), "yes");

    expect(await value()).toBe("no");
  });

  it.each([/tail\/batches/, /\/catalog-/, /\/tree-/])("is not refused for damage to %s", async (place) => {
    const { content, process, pack, value } = await world();
    await WAYS["in a small batch"](process(MINUTE), "yes");
    await saveMany(process(), "s", others(9));
    if (!place.source.startsWith("tail")) await pack();
    const intact = [...content.objects].filter(([key]) => place.test(key));
    expect(intact).not.toEqual([]);
    for (const [key] of intact) content.objects.set(key, Buffer.from("nonsense"));

    await WAYS.singly(process(), "no");

    for (const [key, bytes] of intact) content.objects.set(key, bytes);
    expect(await value()).toBe("no");
  });
});

describe("a clock that was far ahead", () => {
  it("lends its time to no later save, of that id or in that process", async () => {
    const { ctx, pack, forget } = await world();
    const start = ctx.clock.now();
    let now = start + 70 * YEARS;
    const drifting = { ...ctx, clock: { ...ctx.clock, now: () => now } };
    await save(drifting, "s", { id: "k", payload: "yes" });
    now = start;
    await save(drifting, "s", { id: "k", payload: "no" });
    await save(drifting, "s", { id: "k2", payload: "" });
    const listed = async () => (await listRevisions(ctx, "s", { prefix: "k" })).items.map(({ savedAt }) => savedAt);

    expect(await listed()).toEqual([start + 70 * YEARS, start, start]);
    await pack();
    expect(await listed()).toEqual([start + 70 * YEARS, start, start]);
    await forget("s", { saved: { from: start, before: start + 1 } });
    expect(await listed()).toEqual([start + 70 * YEARS]);
  });
});

describe("the requests of a save", () => {
  async function requestsOf(content, work) {
    const spies = ["get", "list"].map((method) => vi.spyOn(content, method));
    await work();
    // Now and then a save weighs the tail, by two listings.
    const weighsTail = (key) => /\/(tail|uploads)\/$/.test(key);
    const [get, list] = spies.map((spy) => spy.mock.calls.filter(([key]) => !weighsTail(key)).length);
    for (const spy of spies) spy.mockRestore();
    return { get, list };
  }

  it("do not grow with the revisions of its id that are packed", async () => {
    const { content, process, pack, value } = await world({ ...DEFAULT_TUNING, catalogBlockRows: 16 });
    const versions = times(1500).map((index) => ({ id: "k", payload: `${index}` }));
    await saveMany(process(MINUTE), "s", versions);
    await pack();

    expect((await requestsOf(content, () => WAYS.singly(process(), "no"))).get).toBeLessThan(10);
    expect(await value()).toBe("no");
  });

  it("do not grow with those that are not, whichever of them is the newest", async () => {
    const { content, process, value } = await world();
    const writer = { ...process(MINUTE), seesEveryWrite: false };
    for (const index of times(100)) await WAYS.singly(writer, `${index}`);

    for (const index of times(14)) {
      const { get, list } = await requestsOf(content, () => WAYS.singly(process(), `late ${index}`));
      expect([get < 15, list, await value()]).toEqual([true, 3, `late ${index}`]);
    }
  });

  it("do not grow with the ids of a batch", async () => {
    const { ctx, content, process, pack } = await world(DEFAULT_TUNING);
    await saveMany(ctx, "s", others(2000));
    await pack();
    await saveMany(ctx, "s", others(2000));

    const { get, list } = await requestsOf(content, () => saveMany(process(MINUTE), "s", others(2000)));
    expect([get < 3, list]).toEqual([true, 2]);
  });
});
