import { describe, expect, it } from "vitest";
import { placeHold, releaseHold } from "../../../lib/features/holds/holds.ts";
import { holdsKeeping } from "../../../lib/features/holds/keeping.ts";
import { previewRelease } from "../../../lib/features/holds/preview-release.ts";
import { addAliases } from "../../../lib/features/people/admit.ts";
import { bothWays, crowdedStore } from "../large-stores/crowded-store.ts";
import { ADA, BOB, peopleWorld } from "../people/people.ts";

async function story() {
  const world = await peopleWorld();
  const { ctx, put } = world;
  await put("invoice", [], await put("order", ["user-1"]));
  await addAliases(ctx, "s", "user-1", [ADA]);
  await put("group", [ADA, BOB]);
  await put("bob", [BOB]);
  await put("eve", ["eve"]);
  return {
    ...world,
    hold: async (target) => (await placeHold(ctx, "s", target, "counsel")).id,
    keeping: async (who) => (await holdsKeeping(ctx, "s", who)).map(({ id }) => id),
    freed: async (hold) => (await previewRelease(ctx, "s", hold)).items,
  };
}

describe("the holds that keep a person's data", () => {
  it("are those on them, on what derives from their data, on someone who shares an item, and on the store", async () => {
    const { ctx, hold, keeping } = await story();
    const theirs = [await hold({ subject: "user-1" }), await hold({ id: "invoice" }), await hold({ subject: BOB })];
    await hold({ id: "bob" });
    const onEve = await hold({ subject: "eve" });
    expect(await keeping(ADA)).toEqual(theirs);

    const onAll = await hold({ everything: true });

    expect(await keeping(ADA)).toEqual([...theirs, onAll]);
    expect([await keeping("eve"), await keeping("nobody")]).toEqual([[onEve, onAll], [onAll]]);
    expect((await holdsKeeping(ctx, "s", ADA)).filter((each) => each.onThisPerson)).toMatchObject([{ id: theirs[0] }]);
  });

  it("are the same from part of a large store's catalog as from all of it", async () => {
    const world = await crowdedStore();
    for (const target of [{ subject: "ada-7" }, { subject: BOB }, { id: "scan" }])
      await placeHold(world.ctx, "s", target, "counsel");

    expect((await bothWays(world, (ctx) => holdsKeeping(ctx, "s", ADA))).length).toBeGreaterThan(1);
  });
});

describe("the preview of a release", () => {
  it("names the approved requests that then run, and not those that another hold keeps or nobody approved", async () => {
    const { ctx, hold, erase, ask, freed, rested, ids } = await story();
    await hold({ subject: "eve" });
    await hold({ id: "group" });
    const onAll = await hold({ everything: true });
    const [bob] = [await erase([BOB]), await erase(["eve"]), await ask([ADA])];

    expect(await freed(onAll)).toMatchObject([{ request: bob.id, freed: 1, held: 2, needsApproval: false }]);

    await releaseHold(ctx, "s", onAll, "counsel");
    expect((await rested(bob)).results.at(-1).counts).toMatchObject({ revisions: 1, held: 2 });
    expect(await ids()).toEqual(["eve", "group", "invoice", "order"]);
  });

  it("says when a request has outgrown its approval", async () => {
    const { ctx, hold, ask, approveShown, put, freed, rested } = await story();
    const onEve = await hold({ subject: "eve" });
    const request = await rested(await approveShown(await ask(["eve"]), "exact"));
    await put("later", ["eve"]);

    expect(await freed(onEve)).toMatchObject([{ request: request.id, held: 0, needsApproval: true }]);
    await releaseHold(ctx, "s", onEve, "counsel");
    expect((await rested(request)).status).toBe("awaiting");
  });

  it("comes in pages, and refuses an unknown hold", async () => {
    const { ctx, hold, erase } = await story();
    const onAll = await hold({ everything: true });
    const requests = [];
    for (let count = 0; count < 22; count++) requests.push((await erase(["eve"])).id);

    const first = await previewRelease(ctx, "s", onAll);
    const second = await previewRelease(ctx, "s", onAll, first.next);

    expect([...first.items, ...second.items].map(({ request }) => request)).toEqual(requests.sort());
    expect(second.next).toBeUndefined();
    await expect(previewRelease(ctx, "s", "hold-0")).rejects.toMatchObject({ code: "unknown_hold" });
  });
});
