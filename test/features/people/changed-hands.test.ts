import { describe, expect, it } from "vitest";
import { placeHold, releaseHold } from "../../../lib/features/holds/holds.ts";
import { addAliases } from "../../../lib/features/people/admit.ts";
import { mergePeople, unalias } from "../../../lib/features/people/change-people.ts";
import { damageableStore } from "../backups/damaged-store.ts";
import { newPath } from "../transfer/fixtures.ts";
import { ADA, peopleWorld } from "./people.ts";

describe("an erasure that names an identifier and its earlier owner", () => {
  async function freed() {
    const world = await peopleWorld();
    await world.put("chat", ["user-1"]);
    await addAliases(world.ctx, "s", "user-1", [ADA]);
    await unalias(world.ctx, "s", ADA, "operator");
    return world;
  }

  it("finds nobody by the identifier, and bars it", async () => {
    const { erase, outcomes, status } = await freed();

    const request = await erase(["user-1", ADA]);

    expect([await outcomes(request), await status(ADA)]).toEqual([["erased", "nothing-found"], "not-found"]);
  });

  it("gives its next owner an outcome of their own", async () => {
    const { ctx, put, erase, outcomes } = await freed();
    await put("profile", [ADA]);
    await placeHold(ctx, "s", { subject: ADA }, "counsel");

    expect(await outcomes(await erase(["user-1", ADA]))).toEqual(["erased", "held"]);
  });
});

describe("an erasure that found its person, who is held", () => {
  it.each([false, true])("gets no follow-up when their alias is repeated (not found before: %s)", async (wasMissed) => {
    const { ctx, put, erase, outcomes } = await peopleWorld();
    await put("other", []);
    if (wasMissed) await erase([ADA]);
    await ctx.clock.sleep(5);
    await addAliases(ctx, "s", "user-2", [ADA], { readmitBy: "operator" });
    await placeHold(ctx, "s", { subject: "user-2" }, "counsel");
    await ctx.clock.sleep(5);
    expect(await outcomes(await erase([ADA]))).toEqual(["held"]);

    expect((await addAliases(ctx, "s", "user-2", [ADA])).followUps).toEqual([]);
  });
});

describe("an erasure of someone whom only a bundle still has", () => {
  it("bars their aliases when the bundle comes in, though it brings nothing else", async () => {
    const { store, lose } = await damageableStore();
    const [before, after] = [newPath(), newPath()];
    await store.save("other", "nobody's");
    await store.backupTo(before);
    await store.save("profile", "a profile", { about: ["user-1"] });
    await store.alias("user-1", [ADA]);
    await store.backupTo(after);
    lose();
    await store.restoreFrom(before, { salvage: true });
    await store.forget({ subject: "user-1" }, { approve: true });

    await store.restoreFrom(after, { salvage: true });

    expect((await store.person(ADA)).status).toBe("erased");
  });
});

describe("a held person who is merged with another", () => {
  it.each([
    ["user-1", "user-2"],
    ["user-2", "user-1"],
  ])("gets no second request from a restore (%s)", async (erased, other) => {
    const { store, lose } = await damageableStore();
    const path = newPath();
    for (const who of [erased, other]) await store.save(`profile of ${who}`, who, { about: [who] });
    await store.backupTo(path);
    await store.hold({ subject: erased });
    await store.save("later", "moves the journal on");
    await store.forget({ subject: erased }, { approve: true });
    await store.merge(erased, other);
    lose();

    expect((await store.restoreFrom(path, { salvage: true })).lingering).toBe(0);
  });
});

describe("a save that an erasure reached only in a bundle", () => {
  it("keeps the value that it replaced from coming back with an older bundle", async () => {
    const { store, lose } = await damageableStore();
    const [before, after] = [newPath(), newPath()];
    await store.save("page", "first");
    await store.backupTo(before);
    await store.save("page", "second", { about: ["user-1"] });
    await store.save("page", "third");
    await store.backupTo(after);
    lose();
    await store.restoreFrom(before, { salvage: true });
    await store.forget({ subject: "user-1" }, { approve: true });
    await store.restoreFrom(after, { salvage: true });
    lose();

    await store.restoreFrom(before, { salvage: true });

    expect(await store.latest("page")).toBeUndefined();
  });
});

describe("a Forget of the whole store that holds someone back", () => {
  it.each([
    ["user-1", "user-2"],
    ["user-2", "user-1"],
  ])("asks again once they are merged with a newcomer (%s)", async (held, newcomer) => {
    const { ctx, put, forget, rested, ids } = await peopleWorld();
    await put("old", [held]);
    const hold = await placeHold(ctx, "s", { subject: held }, "counsel");
    const request = await forget("s", { everything: true }, "cascade");
    await put("new", [newcomer]);
    await mergePeople(ctx, "s", held, newcomer, "operator");

    await releaseHold(ctx, "s", hold.id, "counsel");

    expect([(await rested(request)).status, (await ids()).sort()]).toEqual(["awaiting", ["new", "old"]]);
  });
});

describe.each([
  ["user-1", "user-2"],
  ["user-2", "user-1"],
])("an erasure of %s, whom the store had lost", (erased, other) => {
  /** The store is back at a state that has only the profiles of `kept`. Gives a bundle that has everything. */
  async function afterLoss(kept: string[], held?) {
    const { store, lose, ids } = await damageableStore();
    const [before, after] = [newPath(), newPath()];
    await store.save("other", "nobody's");
    for (const who of kept) await store.save("early", who, { about: [who] });
    await store.backupTo(before);
    for (const who of [erased, other]) await store.save(`late ${who}`, `text of ${who}`, { about: [who] });
    await store.merge(erased, other);
    await store.backupTo(after);
    if (held) await store.hold(held);
    lose();
    await store.restoreFrom(before, { salvage: true });
    return { store, ids, after };
  }

  it("keeps all that is held of someone merged with them", async () => {
    const { store, ids, after } = await afterLoss([other]);
    await store.hold({ subject: other });
    await store.forget({ subject: erased }, { approve: true });

    await store.restoreFrom(after, { salvage: true });

    expect((await ids()).sort()).toEqual(["early", "late user-1", "late user-2", "other"]);
  });

  it.each([{ everything: true }, { subject: erased }, { subject: other }])(
    "bars them, and lets a restore bring back what the hold %j covers for a follow-up",
    async (target) => {
      const { store, ids, after } = await afterLoss([], target);
      await store.forget({ subject: erased }, { approve: true });
      await expect(store.save("new", "text", { about: [erased] })).rejects.toThrow("It is barred");

      const { lingering } = await store.restoreFrom(after, { salvage: true });

      expect((await ids()).sort()).toEqual(["late user-1", "late user-2", "other"]);
      expect(lingering).toBeGreaterThan(0);
    },
  );

  it("bars a lost person who was merged with them, whose next record is then a new one", async () => {
    const { store, ids, after } = await afterLoss([]);
    await store.forget({ subject: erased }, { approve: true });
    await expect(store.save("new", "text", { about: [other] })).rejects.toThrow("It is barred");
    await store.readmit(other);
    await store.save("new", "text", { about: [other] });

    const { lingering } = await store.restoreFrom(after, { salvage: true });

    expect([(await ids()).sort(), lingering]).toEqual([["new", "other"], 0]);
  });

  it("reaches a lost person who was merged with them, whatever is held afterwards", async () => {
    const { store, ids, after } = await afterLoss([]);
    await store.forget({ subject: erased }, { approve: true });
    await store.save(`late ${other}`, "nobody's");
    await store.hold({ id: `late ${other}` });

    await store.restoreFrom(after, { salvage: true });

    expect((await ids()).sort()).toEqual([`late ${other}`, "other"]);
    expect((await store.person(other)).status).toBe("erased");
  });
});

describe("an identifier that is in use again when a bundle brings its forgotten alias", () => {
  it("is not called erased after the store loses its new record", async () => {
    const { store, lose } = await damageableStore();
    const [before, after] = [newPath(), newPath()];
    await store.save("other", "nobody's");
    await store.backupTo(before);
    await store.alias("user-1", [ADA]);
    await store.backupTo(after);
    lose();
    await store.restoreFrom(before, { salvage: true });
    await store.forget({ everything: true }, { approve: true });
    await store.save("profile", "a profile", { about: [ADA] });
    await store.restoreFrom(after, { salvage: true });

    lose();
    await store.restoreFrom(after, { salvage: true });

    expect((await store.person(ADA)).status).toBe("unknown");
  });
});
