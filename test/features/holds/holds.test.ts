import { describe, expect, it } from "vitest";
import { placeHold, releaseHold } from "../../../lib/features/holds/holds.ts";
import { listHolds } from "../../../lib/features/holds/list.ts";
import { addAliases } from "../../../lib/features/people/admit.ts";
import { previewForget } from "../../../lib/features/preview/explain.ts";
import { sum } from "../../../lib/kernel/common/collections.ts";
import { changeHolds, holdsOf } from "../../../lib/storage/journal/holds.ts";
import { headOf } from "../../../lib/storage/journal/journal.ts";
import { ADA, BOB, peopleWorld } from "../people/people.ts";

async function story() {
  const world = await peopleWorld();
  const { ctx, put } = world;
  await put("invoice", [], await put("order", ["user-1"]));
  await addAliases(ctx, "s", "user-1", [ADA]);
  await put("chat", [ADA]);
  await put("other", [BOB]);
  return {
    ...world,
    hold: (target) => placeHold(ctx, "s", target, "counsel"),
    release: ({ id }) => releaseHold(ctx, "s", id, "counsel"),
  };
}

describe("a hold", () => {
  it.each([
    [{ id: "invoce" }, /no id "invoce"/],
    [{ subject: "eve@example.org" }, /no person "eve@example.org"/],
  ])("on the unknown %j is refused by name", async (target, message) => {
    const { ctx, hold } = await story();

    await expect(hold(target)).rejects.toThrow(message);
    expect(await listHolds(ctx, "s")).toEqual([]);
  });

  it("stands among hundreds that come and go, and the witness grows little faster than their number", async () => {
    const { ctx, witness, hold, release } = await story();
    const pinnedBytes = () => sum(witness.keysBelow("pins/"), (key) => witness.objects.get(key).length);
    const standing = [];
    for (let count = 0; count < 300; count++) {
      standing.push(await hold({ id: "invoice" }));
      if (count % 3 === 2) await release(standing.splice((count * 7) % standing.length, 1)[0]);
      expect(await holdsOf({ ...ctx }, await headOf(ctx, "s"))).toEqual(standing);
    }
    expect(pinnedBytes()).toBeLessThan(15 * JSON.stringify(standing).length);

    for (const each of standing.splice(1)) await release(each);
    expect(await listHolds(ctx, "s")).toMatchObject([{ id: standing[0].id, target: "invoice" }]);
  });

  it("stays released when a repeat has placed it a second time", async () => {
    const { ctx, hold } = await story();
    const others = [];
    for (let count = 0; count < 7; count++) others.push(await hold({ id: "invoice" }));
    const repeated = await hold({ id: "chat" });
    let head = await headOf(ctx, "s");

    for (const change of [repeated.id, repeated, repeated.id])
      head = { ...head, holds: await changeHolds(ctx, head, change) };

    expect(await holdsOf(ctx, head)).toEqual(others);
  });

  it("leaves who released it in the journal, on that entry alone", async () => {
    const { ctx, hold, release } = await story();
    const placed = await hold({ everything: true });

    await release(placed);
    expect((await headOf(ctx, "s")).released).toEqual({ hold: placed.id, by: "counsel" });
    await hold({ everything: true });
    expect((await headOf(ctx, "s")).released).toBeUndefined();
  });

  it("on an id keeps it and its dependencies, lets the rest go, and the request ends by itself on release", async () => {
    const { ctx, hold, release, erase, ids, outcomes, rested, status, traces } = await story();
    const placed = await hold({ id: "invoice" });
    const { items } = await previewForget(ctx, "s", { subject: ADA });
    expect(items.find(({ name }) => name === "order")).toMatchObject({ held: true, heldBy: placed.id });

    const request = await erase([ADA]);
    expect([request.status, await outcomes(request)]).toEqual(["held", ["partly"]]);
    expect(await ids()).toEqual(["invoice", "order", "other"]);

    await release(placed);
    const resumed = await rested(request);
    expect([resumed.status, await outcomes(resumed)]).toEqual(["complete", ["erased"]]);
    expect([await ids(), await status("user-1"), traces("invoice")]).toEqual([["other"], "erased", []]);
  });

  it("on a person, by an alias, keeps all of theirs while others on the list are erased", async () => {
    const { ctx, hold, erase, ids, outcomes } = await story();
    const { id } = await hold({ subject: ADA });

    expect(await outcomes(await erase(["user-1", BOB, "nobody"]))).toEqual(["held", "erased", "nothing-found"]);
    expect(await ids()).toEqual(["chat", "invoice", "order"]);
    expect(await listHolds(ctx, "s", "user-1")).toMatchObject([{ id, scope: "subject", by: "counsel" }]);
    expect(await listHolds(ctx, "s", BOB)).toEqual([]);
  });

  it("keeps its part until the last hold on it is released", async () => {
    const { ctx, hold, release, erase, ids, rested } = await story();
    const holds = [await hold({ everything: true }), await hold({ id: "other" })];
    expect(await listHolds(ctx, "s")).toMatchObject([{ scope: "store" }, { scope: "id", target: "other" }]);
    const request = await erase([BOB]);

    await release(holds[0]);
    expect((await rested(request)).status).toBe("held");
    expect(await ids()).toContain("other");

    await release(holds[1]);
    expect((await rested(request)).status).toBe("complete");
    await expect(release(holds[1])).rejects.toMatchObject({ code: "unknown_hold" });
  });

  it.each(["begin", "seal", "retire"] as const)("that is placed just before %s is honoured", async (step) => {
    const { hold, before, erase, ids } = await story();
    before(step, () => hold({ id: "chat" }));

    expect((await erase([ADA])).status).toBe("held");
    expect(await ids()).toEqual(["chat", "other"]);
  });

  it("that comes after retire is refused, so nobody believes that the data is kept", async () => {
    const { hold, before, erase } = await story();
    let refusal: unknown;
    before("switchImage", async () => {
      refusal = await hold({ id: "chat" }).catch((error) => error);
    });

    expect((await erase([ADA])).status).toBe("complete");
    expect(refusal).toMatchObject({ code: "unknown_id" });
  });

  it("is not lost when several are placed at once", async () => {
    const { ctx, hold } = await story();

    await Promise.all(["chat", "order", "other", "invoice"].map((id) => hold({ id })));

    expect(await listHolds(ctx, "s")).toHaveLength(4);
  });
});
