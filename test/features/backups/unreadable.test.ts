import { describe, expect, it } from "vitest";
import { ADA, BOB, damageableStore, names } from "./damaged-store.ts";

/** Bob is held, so that damage to any recent write blocks nothing. */
async function story() {
  const world = await damageableStore();
  const { store } = world;
  await store.save("chat", "the chat", { about: [BOB] });
  const profile = await store.save("profile", "the profile", { about: [ADA] });
  await store.backup();
  const hold = await store.hold({ subject: BOB });
  const statusOnRelease = async (request) => {
    await store.releaseHold(hold);
    return (await world.rested(request)).status;
  };
  return { ...world, profile, statusOnRelease };
}

const ROOTS = {
  id: () => ({ ids: ["order"] }),
  revision: (order) => ({ revisions: [order] }),
  prefix: () => ({ prefix: "ord" }),
  "save time": (_, from) => ({ saved: { from } }),
};

describe.each(Object.keys(ROOTS))("a Forget by %s", (by) => {
  it.each([
    ["unreadable", "garble"],
    ["deleted", "lose"],
  ])(
    "waits for a write that is %s, if a hold may cover it, and then takes it from the backups too",
    async (_, damage) => {
      const world = await story();
      const { store, keyOf, traces, statusOnRelease } = world;
      const order = await store.save("order", "the order");
      const from = Math.floor((await store.latest("order")).savedAt);
      await store.backup();
      world[damage](keyOf("the order"));

      const request = await store.forget(ROOTS[by](order, from), { approve: true });
      expect(request.status).toBe("held");

      expect([await statusOnRelease(request), traces("the order")]).toEqual(["complete", []]);
    },
  );

  it("reaches such a write after a restore has kept it", async () => {
    const { store, keyOf, garble, restore, traces, statusOnRelease } = await story();
    const order = await store.save("order", "the order");
    const from = Math.floor((await store.latest("order")).savedAt);
    garble(keyOf("the order"));
    await restore();

    const request = await store.forget(ROOTS[by](order, from), { approve: true });

    expect([await statusOnRelease(request), traces("the order")]).toEqual(["complete", []]);
  });
});

describe("a Forget", () => {
  it("takes a held item that was deleted out of a backup made while it waited", async () => {
    const { store, keyOf, lose, traces, rested } = await damageableStore();
    await store.save("order", "the order");
    await store.backup();
    const hold = await store.hold({ id: "order" });
    lose(keyOf("the order"));
    const request = await store.forget({ ids: ["order"] }, { approve: true });
    await store.backup();
    expect([request.status, traces("the order").length]).toEqual(["held", 2]);

    await store.releaseHold(hold);

    expect([(await rested(request)).status, traces("the order")]).toEqual(["complete", []]);
  });

  it("leaves an unreadable write of another id, and its receipt counts that", async () => {
    const { store, keyOf, garble, profile } = await story();
    await store.save("order", "the order", { dependencies: [profile] });
    garble(keyOf("the order"));

    const request = await store.forget({ ids: ["profile"] }, { approve: true });

    expect(request.status).toBe("complete");
    expect((await store.receipts(request)).at(-1).receipt.stays.unexamined).toBe(1);
  });

  it("of a person asks about an object that became unreadable while it was held", async () => {
    const { store, keyOf, garble, restore, statusOnRelease } = await story();
    const request = await store.forget({ subject: BOB }, { approve: true });
    await store.save("order", "the order", { about: [BOB] });
    garble(keyOf("the order"));
    await restore();

    expect(await statusOnRelease(request)).toBe("awaiting");
  });

  it("that finds its roots only in a backup takes them out of that", async () => {
    const { store, lose, restore, traces } = await damageableStore();
    await store.save("chat", "the chat");
    await store.backup();
    const older = (await store.backups()).backups[0].id.split("@")[1];
    await store.save("order", "the order");
    const from = Math.floor((await store.latest("order")).savedAt);
    await store.backup();
    lose();
    await restore({ name: older });

    const { status } = await store.forget({ saved: { from } }, { approve: true });

    expect([status, traces("the order")]).toEqual(["complete", []]);
  });
});

describe("an id whose latest save is lost", () => {
  it.each(["garble", "lose"])("gets no older value through someone else's erasure (%s)", async (damage) => {
    const world = await story();
    const { store, keyOf, restore } = world;
    await store.save("consent", "given");
    await store.save("consent", "withdrawn");
    await store.backup();
    world[damage](keyOf("withdrawn"));

    await store.forget({ ids: ["profile"] }, { approve: true });
    expect(await store.latest("consent")).toBeUndefined();

    await restore();
    expect((await store.read(await store.latest("consent"))).text()).toBe("withdrawn");
  });

  it("keeps its value if the lost save was an older one", async () => {
    const { store, keyOf, lose } = await story();
    await store.save("consent", "given");
    await store.save("consent", "withdrawn");
    lose(keyOf("given"));

    await store.forget({ ids: ["profile"] }, { approve: true });

    expect((await store.read(await store.latest("consent"))).text()).toBe("withdrawn");
  });

  it("is named by a restore and its dry run", async () => {
    const { store, keyOf, lose, dryRun, restore } = await story();
    await store.save("consent", "given");
    await store.save("consent", "withdrawn");
    lose(keyOf("withdrawn"));

    const lists = [(await dryRun()).items.lost, (await restore()).items.lost];

    expect(lists.map(names)).toEqual([["a revision of consent"], ["a revision of consent"]]);
  });
});

describe("a large payload whose record was deleted", () => {
  async function strayPayload() {
    const world = await damageableStore();
    await world.store.save("chat", "the chat");
    await world.store.backup();
    await world.store.save("contract", "the terms ".repeat(100));
    const key = world.keyOf('"contract"');
    world.lose(key);
    return { ...world, key };
  }

  it("outlasts a restore under a hold", async () => {
    const { store, restore, traces, key } = await strayPayload();
    await store.hold({ id: "contract" });

    expect((await restore({ giveUp: [key] })).intake).toMatchObject({ lost: 1, unreadable: 1, dropped: 0 });
    expect(traces("the terms")).toHaveLength(1);
  });

  it("is otherwise given up only by name", async () => {
    const { dryRun, restore, traces, key } = await strayPayload();

    expect((await dryRun()).items.unapproved).toEqual([key]);
    expect((await restore({ giveUp: [key] })).intake).toMatchObject({ lost: 1, dropped: 1 });
    expect(traces("the terms")).toEqual([]);
  });
});

it("asks to give up nothing for a deleted write beside a large payload that was only saved again", async () => {
  const { store, keyOf, lose } = await damageableStore();
  const large = "a large file ".padEnd(5000, "#");
  await store.save("file", large);
  await store.cleanup();
  await store.backup();
  await store.save("file", large);
  await store.save("order", "the order");
  lose(keyOf("the order"));

  expect(await store.restore("latest")).toMatchObject({ lost: 1, dropped: 0 });
});
