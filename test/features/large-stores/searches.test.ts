import { describe, expect, it } from "vitest";
import { createDocument } from "../../../lib/features/evidence/events.ts";
import { documentsAbout } from "../../../lib/features/evidence/listing.ts";
import { placeHold } from "../../../lib/features/holds/holds.ts";
import { attribute } from "../../../lib/features/people/attribute.ts";
import { listUnattributed } from "../../../lib/features/people/holdings.ts";
import { policyOf } from "../../../lib/features/retention/policy.ts";
import { surveyRetention } from "../../../lib/features/retention/survey.ts";
import { requestCleanup } from "../../../lib/forget/control/cleanups.ts";
import { allPages } from "../../../lib/kernel/common/all-pages.ts";
import { DAY } from "../../../lib/kernel/common/time.ts";
import { enter } from "../../../lib/storage/journal/gate.ts";
import { lineageOf } from "../../../lib/store/reads/lineage.ts";
import { saveMany } from "../../../lib/store/saves/save.ts";
import { ADA, BOB } from "../people/people.ts";
import { START, tenant } from "../retention/tenant.ts";
import { askingCold, bothWays, crowdedStore, LARGE, times } from "./crowded-store.ts";

const notes = (prefix: string, count: number) =>
  times(count).map((n) => ({ id: `${prefix}${String(n).padStart(4, "0")}`, payload: `${prefix} ${n}` }));

const allUnattributed = (limit: number) => async (ctx) => {
  const items = [];
  for await (const item of allPages((after) => listUnattributed(ctx, "s", { after, limit }))) items.push(item);
  return items;
};

describe("the unattributed listing of a large store", () => {
  it.each([1, 2, 1000])("reads only where such data lies, in pages of %i", async (limit) => {
    const world = await crowdedStore();
    const { ctx, put, pack, forget } = world;
    const [first, second] = await saveMany(ctx, "s", notes("loose/", 4));
    await put("other/150-stray", []);
    await put("derived-from-first", [], first);
    await pack();
    await put("derived-from-second", [], second);
    await forget("s", { ids: ["loose/0003"] });
    await attribute(ctx, "s", first, [BOB]);
    await put("a-recent-stray", []);

    const items = await bothWays(world, allUnattributed(limit));

    expect(items.map(({ id }) => id)).toEqual([
      "a-recent-stray",
      "derived-from-second",
      "loose/0001",
      "loose/0002",
      "other/150-stray",
    ]);
  });

  it("reads no more than a page needs where there is much of it", async () => {
    const world = await crowdedStore();
    const saved = await saveMany(world.ctx, "s", notes("loose/", 600));
    await world.pack();
    for (const reference of saved.slice(301, 330)) await attribute(world.ctx, "s", reference, [BOB]);
    const after = { id: saved[299].id, revision: saved[299].revision };

    const { items, next } = await bothWays(world, (ctx) => listUnattributed(ctx, "s", { after, limit: 3 }));

    expect(items.map(({ id }) => id)).toEqual(["loose/0300", "loose/0330", "loose/0331"]);
    expect(next.id).toBe("loose/0331");
  });

  it("has what derives from a source that a merged run needs too", async () => {
    const world = await crowdedStore();
    const { ctx, put, pack } = world;
    const sources = await saveMany(ctx, "s", [
      ...notes("source/", 12),
      ...notes("z/", 100).map((note) => ({ ...note, about: [BOB] })),
    ]);
    await pack();
    for (const round of ["first", "second"]) {
      for (const source of sources.slice(0, 12)) await put(`${round}/${source.id}`, [], source);
      await pack();
    }

    expect(await bothWays(world, allUnattributed(1000))).toHaveLength(36);
  });
});

describe("a person's documents in a large store", () => {
  it("are found from the person", async () => {
    const world = await crowdedStore();
    const open = (address: string) =>
      createDocument(world.ctx, "s", { title: "Loan", text: "Terms", signers: [{ name: "Sample", address }] }, "app");
    const [packed] = [await open(ADA), await open(BOB)];
    await world.pack();
    const recent = await open(ADA);

    const { items } = await bothWays(world, (ctx) => documentsAbout(ctx, "s", "ada-7"));

    expect(items.map(({ id }) => id)).toEqual([packed.id, recent.id]);
  });
});

describe("a chain of derivations with neighbouring ids", () => {
  it("is followed a leaf at a time, in both directions", async () => {
    const world = await crowdedStore({ tuning: { ...LARGE, catalogBlockRows: 32 } });
    await saveMany(world.ctx, "s", notes("z/", 2500));
    const chain = [];
    for (const { id } of notes("turn/", 300)) chain.push(await world.put(id, [], ...chain.slice(-1)));
    await world.pack();

    // A link at a time, it would give up after 200 and load everything.
    const first = await bothWays(world, (ctx) => lineageOf(ctx, "s", chain[0]));
    const last = await bothWays(world, (ctx) => lineageOf(ctx, "s", chain.at(-1)));

    expect([first.derived.count, last.sources.count]).toEqual([299, 299]);
  });
});

describe("retention in a large store", () => {
  async function largeTenant() {
    const world = await tenant(START, { tuning: LARGE });
    const pack = async () => world.rested(await requestCleanup(world.ctx, "acme", "admin"));
    const surveyAt = (days: number) => async (ctx) =>
      surveyRetention(ctx, "acme", await policyOf(ctx, await enter(ctx, "acme")), START + days * DAY);
    return { ...world, ...askingCold(world, "acme"), pack, surveyAt };
  }

  it("skips what no rule covers and what is too young, and weighs the rest alike", async () => {
    const world = await largeTenant();
    const { ctx, save, setTime, pack, set, surveyAt } = world;
    await saveMany(ctx, "acme", notes("kept/for/good/", 300));
    const [draft, , resaved] = await saveMany(ctx, "acme", notes("tmp/old/", 4));
    await save("summary", [draft]);
    setTime(START + 20 * DAY);
    await saveMany(ctx, "acme", notes("tmp/young/", 300));
    await pack();
    await saveMany(ctx, "acme", [{ id: resaved.id, payload: "tmp/old/ 2" }]);
    await placeHold(ctx, "acme", { id: "tmp/old/0001" }, "counsel");
    await set({ prefixes: [{ prefix: "tmp/", period: "30d" }] });

    const { due, derived, next } = await bothWays(world, surveyAt(31));

    expect(due.map(({ id, standing }) => [id, standing])).toEqual([
      ["tmp/old/0000", "free"],
      ["tmp/old/0001", "held"],
      ["tmp/old/0003", "free"],
    ]);
    expect([derived, next]).toEqual([1, START + 50 * DAY]);
  });

  it("leaves young documents unread, and still keeps what they need", async () => {
    const world = await largeTenant();
    const { save, setTime, document, pack, set, surveyAt } = world;
    const template = await save("tmp/template");
    const old = await document({ outcome: "void" });
    setTime(START + 100 * DAY);
    await document({ outcome: "void" });
    setTime(START + 200 * DAY);
    for (const _ of times(400)) await document();
    setTime(START + 201 * DAY);
    await document({ outcome: "void", dependencies: [template] });
    await set({ documents: "1y", prefixes: [{ prefix: "tmp/", period: "1y" }] });
    await pack();

    const { due, next } = await bothWays(world, surveyAt(366));

    expect(due.map(({ id, standing }) => [id, standing])).toEqual([
      [old, "free"],
      ["tmp/template", "needed"],
    ]);
    expect(next).toBe(START + 465 * DAY);
  });
});
