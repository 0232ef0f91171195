import { describe, expect, it } from "vitest";
import { ADA, BOB, damageableStore, names } from "./damaged-store.ts";

const all = async (items) => {
  const found = [];
  for await (const item of items) found.push(item);
  return found;
};

/** A backup, and then an order and an invoice that it lacks. */
async function story({ packed = false, order: text = "the order" } = {}) {
  const world = await damageableStore();
  const { store } = world;
  await store.save("chat", "the chat", { about: [BOB] });
  await store.save("profile", "the profile", { about: [ADA] });
  await store.backup();
  const order = await store.save("order", text, { about: [ADA] });
  const invoice = await store.save("invoice", "the invoice", { dependencies: [order] });
  if (packed) await store.cleanup();
  return { ...world, order, invoice };
}

const SHAPES = [
  ["in the tail", {}],
  ["in a pack", { packed: true }],
  ["in a large payload", { packed: true, order: `the order${" and more".repeat(100)}` }],
] as const;

describe("a restore", () => {
  it.each(SHAPES)("keeps what depends on a record damaged %s, as its dry run says", async (_, shape) => {
    const { store, flip, dryRun, restore, order, invoice, traces, ids } = await story(shape);
    await store.hold({ id: "invoice" });
    flip("the order");

    const planned = await dryRun();
    const { intake, items } = await restore();

    expect(intake).toMatchObject({ added: 0, repaired: 0, lost: 1, dropped: 0 });
    expect([intake, items]).toEqual([planned.intake, planned.items]);
    expect(names(items.lost)).toEqual(["order"]);
    expect((await store.read(invoice)).text()).toBe("the invoice");
    await expect(store.read(order)).rejects.toMatchObject({ code: "lost" });
    expect(traces("#he order")).toHaveLength(1);
    expect((await store.forget({ subject: BOB }, { approve: true })).status).toBe("complete");
    expect(await ids()).toEqual(["invoice", "order", "profile"]);
  });

  it.each(SHAPES)("leaves a stub %s that an erasure reaches, with all that derives from it", async (_, shape) => {
    const { store, flip, restore, traces, ids } = await story(shape);
    flip("the order");
    await restore();
    await store.backup();

    const { status, results } = await store.forget({ subject: ADA }, { approve: true });

    expect([status, results[0].counts.revisions, await ids()]).toEqual(["complete", 4, ["chat"]]);
    expect([traces("he order"), traces("invoice")]).toEqual([[], []]);
  });

  it("leaves a stub that saving the record again mends, for good", async () => {
    const { store, flip, restore, order, traces } = await story();
    flip("the order");
    await restore();

    await store.save("order", "the order", { about: [ADA] });
    await store.cleanup();

    expect([(await store.read(order)).text(), traces("#he order")]).toEqual(["the order", []]);
  });

  it("counts and names what it repairs, and loses nothing in a full recovery", async () => {
    const { store, flip, lose, dryRun, restore } = await story({ packed: true });
    await store.backup();
    flip("the order");
    flip("the chat");

    const planned = await dryRun();
    const repair = await restore();
    lose();
    const recovery = await restore();

    expect([repair.intake, names(repair.items.repaired)]).toEqual([planned.intake, ["chat", "order"]]);
    expect(repair.intake).toMatchObject({ added: 0, repaired: 2, lost: 0, unreadable: 0 });
    expect(recovery.intake).toMatchObject({ added: 6, repaired: 0, lost: 0, unreadable: 0, dropped: 0 });
    expect(await store.check({ deep: true })).toMatchObject({ intact: true, objects: 6 });
  });

  it("takes what still reads from a damaged last copy, once its damaged objects are named", async () => {
    const { store, corrupt, lose, invoice } = await story();
    await store.backup();
    corrupt("backups", "the order");
    lose();

    await expect(store.restore("latest")).rejects.toMatchObject({ code: "damaged_source" });
    const { next } = await store.restore("latest", { dryRun: true }).catch((error) => error);
    const report = await store.restore("latest", { giveUp: next.split("--give-up ")[1].split(" ") });

    expect([report.added, report.lost, names(report.items.lost)]).toEqual([5, 1, ["order"]]);
    expect((await store.read(invoice)).text()).toBe("the invoice");
  });

  it("says how much at least is lost when the content is gone and the backup is older", async () => {
    const { lose, restore } = await story({ packed: true });
    lose();

    expect((await restore()).intake).toMatchObject({ added: 4, lost: 2, dropped: 0 });
  });

  it("lists the survivors of a deleted record as unattributed, and receipts count them", async () => {
    const { store, keyOf, lose, restore, invoice } = await story();
    lose(keyOf("the order"));

    const { items } = await restore();
    const { results } = await store.forget({ subject: ADA }, { approve: true });

    expect(names(items.lost)).toEqual(["order"]);
    expect((await all(store.unattributed())).map(({ id }) => id)).toContain("invoice");
    expect(results[0].counts).toMatchObject({ revisions: 2, unattributed: 1 });
    expect((await store.read(invoice, { rebind: true })).text()).toBe("the invoice");
    expect((await store.forget({ ids: ["order"] }, { approve: true })).results[0].counts.revisions).toBe(2);
  });

  it("rebuilds a recent write from its document when only its head is damaged", async () => {
    const { store, keyOf, flip, restore, order } = await story();
    const before = await store.latest("order");
    flip("nameHandle", keyOf("the order"));

    const { intake, items } = await restore();

    expect([intake.lost, names(items.repaired)]).toEqual([0, ["order"]]);
    expect([(await store.read(order)).text(), await store.latest("order")]).toEqual(["the order", before]);
  });

  it("deletes an object whose records cannot be told only when it is named", async () => {
    const { keyOf, garble, dryRun, restore, traces } = await story();
    const key = keyOf("the invoice");
    garble(key);

    expect((await dryRun()).items.unapproved).toEqual([key]);
    expect((await restore()).request).toMatchObject({ status: "failed", blocker: { code: "would_give_up" } });
    expect(traces("the invoice")).toEqual([key]);

    expect(await restore({ giveUp: [key] })).toMatchObject({ intake: { dropped: 1 }, items: { givenUp: [key] } });
    expect(traces("the invoice")).toEqual([]);
  });

  it("needs the packs of a lost catalog to be given up, unless its source has all that they hold", async () => {
    const { store, keys, lose, dryRun, restore } = await story({ packed: true });
    const [leaf] = keys("content", "leaf");
    const older = (await store.backups()).backups[0];
    await store.backup();
    lose(leaf);

    const name = older.id.split("@")[1];
    expect((await dryRun({ name })).items.unapproved).toEqual([leaf]);
    expect((await restore()).intake).toMatchObject({ added: 3, lost: 0, dropped: 0 });
    expect(await store.check({ deep: true })).toMatchObject({ intact: true, objects: 6 });
  });

  it("keeps such an object under a hold, and an erasure then waits for it", async () => {
    const { store, keyOf, garble, restore, traces, ids, rested } = await story();
    const hold = await store.hold({ id: "invoice" });
    const key = keyOf("the invoice");
    garble(key);

    expect((await restore({ giveUp: [key] })).intake).toMatchObject({ dropped: 0, unreadable: 1 });
    const request = await store.forget({ subject: BOB }, { approve: true });
    expect([request.status, await ids(), traces("the invoice").length]).toEqual(["held", ["order", "profile"], 2]);

    expect((await store.registerEntry(request)).people).toMatchObject([{ outcome: "partly", held: 1 }]);

    await store.releaseHold(hold);
    expect([(await rested(request)).status, traces("the invoice")]).toEqual(["complete", []]);
    expect((await store.receipts(request)).at(-1).receipt.removed).toMatchObject({ revisions: 0, unreadable: 1 });
  });

  it("leaves the other documents listed when one has lost its evidence", async () => {
    const { store, keyOf, flip, restore } = await story();
    const create = (title) =>
      store.documents.create({ title, text: title, signers: [{ name: "Ada Sample", address: ADA }] });
    await create("broken");
    const intact = await create("intact");
    flip("bodyHash", keyOf("broken"));

    expect((await restore()).intake.lost).toBe(1);

    expect((await all(store.documents.list())).map(({ id }) => id)).toEqual([intact.id]);
    await store.documents.void(intact);
    expect((await store.forget({ subject: ADA }, { approve: true })).status).toBe("complete");
  });

  it.each(["bodyHash", "the title"])("leaves an open document that lost %s free to be redacted", async (text) => {
    const { store, flip, restore, traces } = await story();
    const signers = [{ name: "Ada Sample", address: ADA }];
    const document = await store.documents.create({ title: "the title", text: "the terms", signers });
    await store.cleanup();
    flip(text);
    await restore();

    const { status } = await store.redact([document.id], { reason: "other" });

    expect([status, traces("the terms")]).toEqual(["complete", []]);
  });

  it("keeps a stream that has lost records, and it takes new ones", async () => {
    const { store, keys, lose, restore, order } = await story();
    const terms = { roots: [order], actor: "a", reason: "r", purpose: "p" };
    let head = null;
    for (const key of ["1", "2", "3"]) head = (await store.accept("memory", { ...terms, key, expected: head })).id;
    for (const key of keys("content", "/decisions/").slice(0, 2)) lose(key);

    await restore();
    const next = await store.accept("memory", { ...terms, key: "4", expected: head });

    expect(await store.recall("memory", { purpose: "p", eligible: true })).toMatchObject({
      decision: { id: next.id, sequence: 4 },
    });
  });
});

describe("damage to what is held", () => {
  const faults = {
    "a changed payload": ({ flip }) => flip("the order"),
    "a changed head": ({ flip, keyOf }) => flip("nameHandle", keyOf("the order")),
    "a deleted write": ({ lose, keyOf }) => lose(keyOf("the order")),
  };

  it.each(Object.keys(faults))("does not block someone else's erasure: %s", async (fault) => {
    const world = await story();
    const { store, invoice, traces } = world;
    await store.hold({ id: "invoice" });
    faults[fault](world);

    const { status } = await store.forget({ subject: BOB }, { approve: true });

    expect([status, traces("the chat")]).toEqual(["complete", []]);
    expect((await store.read(invoice, { rebind: true })).text()).toBe("the invoice");
  });

  it("that only a backup still has keeps what it depends on from being forgotten", async () => {
    const { store, keyOf, lose, restore, invoice } = await story();
    await store.backup();
    await store.hold({ id: "invoice" });
    lose(keyOf("the invoice"));

    expect((await store.forget({ subject: ADA }, { approve: true })).status).toBe("held");

    await restore();
    expect((await store.read(invoice, { rebind: true })).text()).toBe("the invoice");
  });

  it("does not keep a hold from being placed", async () => {
    const { store, keyOf, garble } = await story();
    garble(keyOf("the invoice"));

    expect(await store.hold({ id: "invoice" })).toMatchObject({ scope: "id" });
  });

  it("is mended later from a backup, which kept its own copy", async () => {
    const { store, flip, restore, order } = await story({ packed: true });
    await store.backup();
    await store.hold({ subject: ADA });
    flip("the order");
    await store.forget({ subject: BOB }, { approve: true });

    expect(names((await restore()).items.repaired)).toEqual(["order"]);
    expect((await store.read(order, { rebind: true })).text()).toBe("the order");
  });
});

describe.each([20, 5000])("a damaged record of %i bytes that was saved again", (size) => {
  async function savedAgain() {
    const world = await damageableStore();
    const { store, flip } = world;
    const text = "the ledger".padEnd(size, ".");
    await store.save("note", "a note");
    await store.backup();
    await store.save("ledger", text);
    await store.cleanup();
    flip("the ledger");
    const reference = await store.save("ledger", text);
    const expectMended = async () => {
      expect(Buffer.from((await store.read(reference, { rebind: true })).bytes).toString()).toBe(text);
      expect(await store.check({ deep: true })).toMatchObject({ intact: true, lost: 0 });
    };
    return { ...world, expectMended };
  }

  it("is repaired from that save by a restore whose backup lacks it", async () => {
    const { store, expectMended } = await savedAgain();

    for (const dryRun of [true, false]) {
      expect(await store.restore("latest", { dryRun })).toMatchObject({ repaired: 1, lost: 0 });
    }

    await expectMended();
  });

  it.each([false, true])("is repaired by a Forget of something else (under a hold: %s)", async (isHeld) => {
    const { store, expectMended } = await savedAgain();
    if (isHeld) await store.hold({ id: "ledger" });

    expect(await store.forget({ ids: ["note"] }, { approve: true })).toMatchObject({ status: "complete" });

    await expectMended();
  });

  it("becomes a stub if that save is damaged too", async () => {
    const { store, flip } = await savedAgain();
    flip("the ledger");

    expect(await store.restore("latest")).toMatchObject({ repaired: 0, lost: 1 });
  });
});
