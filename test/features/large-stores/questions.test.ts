import { describe, expect, it } from "vitest";
import { placeHold } from "../../../lib/features/holds/holds.ts";
import { listHolds } from "../../../lib/features/holds/list.ts";
import { addAliases } from "../../../lib/features/people/admit.ts";
import { mergePeople, unalias } from "../../../lib/features/people/change-people.ts";
import { listAbout } from "../../../lib/features/people/holdings.ts";
import { findAsker, isInUse } from "../../../lib/features/register/asker.ts";
import { entryOf } from "../../../lib/features/register/entries.ts";
import { fileRequest } from "../../../lib/features/register/file-request.ts";
import { pinNamedPeople } from "../../../lib/features/register/named-people.ts";
import { reviewRequest } from "../../../lib/features/register/review.ts";
import { resolveRoots } from "../../../lib/forget/planner/resolve-roots.ts";
import { noteObjects } from "../../../lib/storage/image/damaged-objects.ts";
import { indexPartsOf } from "../../../lib/storage/image/index-faults.ts";
import { enter } from "../../../lib/storage/journal/gate.ts";
import { lineageOf } from "../../../lib/store/reads/lineage.ts";
import { listRevisions } from "../../../lib/store/reads/list.ts";
import { ADA, BOB } from "../people/people.ts";
import { bothWays, crowdedStore, SMALL_SHARE, times } from "./crowded-store.ts";

describe("an index that the scrub has found wrong", () => {
  it("is not trusted by a listing", async () => {
    const { ctx, cold } = await crowdedStore();
    const head = await enter(ctx, "s");
    const [{ key }] = await indexPartsOf(ctx, "s", "content", head.image);
    await noteObjects(ctx, "s", "content", new Map([[key, "mismatched"]]));

    expect((await cold((fresh) => listAbout(fresh, "s", ADA))).share).toBe(1);
  });
});

describe("in a large store, from a small part of the catalog", () => {
  it("an erasure goes from filing through review to its receipt", async () => {
    const { ctx, cold, rested, approveShown, ids } = await crowdedStore();

    const { answer, share } = await cold(async (fresh) => {
      const request = await rested(await fileRequest(fresh, "s", { subjects: ["ada-7"] }, "requester"));
      const { streams } = await reviewRequest(fresh, request.id);
      return { streams, entry: await entryOf(ctx, await rested(await approveShown(request))) };
    });

    expect(answer).toMatchObject({ streams: { names: ["memory"] }, entry: { people: [{ outcome: "erased" }] } });
    expect(share).toBeLessThan(SMALL_SHARE);
    expect((await ids()).filter((id) => !id.startsWith("other/"))).toEqual(["desk-note", "letter"]);
  });

  it("a person's data is listed under any of their identifiers", async () => {
    const world = await crowdedStore();

    for (const who of [ADA, "ada-7", "ada-before"]) {
      const { items } = await bothWays(world, (ctx) => listAbout(ctx, "s", who));
      expect(items.map(({ id }) => id)).toEqual(["chat", "old-account", "recent", "scan", "summary", "transcript"]);
      expect(items.filter(({ aboutOthers }) => aboutOthers).map(({ id }) => id)).toEqual(["recent", "summary"]);
    }
    expect((await bothWays(world, (ctx) => listAbout(ctx, "s", "ada-desk"))).items).toMatchObject([
      { id: "desk-note" },
    ]);
    expect((await bothWays(world, (ctx) => listAbout(ctx, "s", "nobody"))).items).toEqual([]);
  });

  it("a lineage follows attributions and merges", async () => {
    const world = await crowdedStore();

    for (const reference of [world.scan, world.summary]) {
      const { sources, derived } = await bothWays(world, (ctx) => lineageOf(ctx, "s", reference));
      expect(Math.min(sources.count, derived.count)).toBeGreaterThan(0);
    }
  });

  it("holds are named, and found by person", async () => {
    const world = await crowdedStore();
    for (const target of [{ subject: "ada-7" }, { subject: BOB }, { id: "scan" }])
      await placeHold(world.ctx, "s", target, "counsel");

    const all = await bothWays(world, (ctx) => listHolds(ctx, "s"));
    expect(all.filter(({ target }) => target !== undefined)).toHaveLength(3);
    expect(await bothWays(world, (ctx) => listHolds(ctx, "s", "ada-before"))).toEqual([all[0]]);
    expect(await bothWays(world, (ctx) => listHolds(ctx, "s", "ada-desk"))).toEqual([]);
  });

  it("the register finds whom a long list names, and whether an identifier is in use", async () => {
    const world = await crowdedStore();
    const list = ["ada-7", "ada-desk", BOB, ...times(70).map((n) => `stranger-${n}`)];
    const inUse = (who) => async (ctx) => isInUse(ctx, "s", (await findAsker(ctx, "s", who)).identifier);

    expect(await bothWays(world, (ctx) => pinNamedPeople(ctx, "s", list))).toBeDefined();
    expect(await bothWays(world, inUse("ada-7"))).toBe(true);
    expect(await bothWays(world, inUse("nobody"))).toBe(false);
  });

  it("many roots are checked together", async () => {
    const world = await crowdedStore();
    const { items } = await listRevisions(world.ctx, "s", { prefix: "other/", limit: 70 });
    const revisions = items.map(({ id, revision }) => ({ id, revision }));
    const misnamed = [...revisions, { ...world.chat, id: "letter" }];

    expect((await bothWays(world, (ctx) => resolveRoots(ctx, "s", { revisions }))).objects).toHaveLength(70);
    await expect(resolveRoots(world.ctx, "s", { revisions: misnamed })).rejects.toMatchObject({ code: "unknown_root" });
  });

  it("an identifier is freed unless it is its person's last", async () => {
    const { cold } = await crowdedStore();

    expect((await cold((ctx) => unalias(ctx, "s", "ada-before", "admin"))).share).toBeLessThan(SMALL_SHARE);
    await expect(cold((ctx) => unalias(ctx, "s", BOB, "admin"))).rejects.toMatchObject({ code: "last_identifier" });
  });

  it("an alias finds the erasure that missed someone merged with its person", async () => {
    const { ctx, cold, erase, put, rested } = await crowdedStore();
    await erase(["bob-work"]);
    await put("newer", ["bob-new"]);
    await mergePeople(ctx, "s", "bob-new", BOB, "admin");

    const { answer, share } = await cold((fresh) => addAliases(fresh, "s", "bob-new", ["bob-work"]));

    expect(await rested({ id: answer.followUps[0] })).toMatchObject({ status: "awaiting" });
    expect(share).toBeLessThan(SMALL_SHARE);
  });
});
