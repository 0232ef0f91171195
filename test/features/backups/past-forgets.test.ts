import { describe, expect, it, vi } from "vitest";
import { newPath } from "../transfer/fixtures.ts";
import { ADA, damageableStore } from "./damaged-store.ts";

/** A store that has gone back to an old bundle, and a newer bundle with what `later` saved. */
async function rolledBack(later: (store) => Promise<unknown>) {
  const world = await damageableStore();
  const { store, lose } = world;
  const [older, newer] = [newPath(), newPath()];
  await store.save("terms", "first terms");
  await store.backupTo(older);
  await store.save("prices", "survivor");
  await later(store);
  await store.backupTo(newer);
  lose();
  await store.restoreFrom(older);
  return { ...world, newer, salvage: (options = {}) => store.restoreFrom(newer, { salvage: true, ...options }) };
}

const savePerson = async (store) => {
  await store.save("chat", "canary", { about: ["user-1"] });
  await store.alias("user-1", [ADA]);
};

describe("a Forget made while the store had lost data", () => {
  it("by an alias keeps the person out of a newer bundle, and bars them", async () => {
    const { store, newer, salvage, ids, traces } = await rolledBack(savePerson);
    await store.forget({ subject: ADA }, { approve: true });

    await expect(store.restoreFrom(newer)).rejects.toMatchObject({ code: "generation_retired" });
    expect(await salvage({ dryRun: true })).toMatchObject({ added: 1, forgotten: 3 });
    expect(await salvage()).toMatchObject({ added: 1, forgotten: 3 });

    expect([await ids(), traces("canary")]).toEqual([["prices", "terms"], []]);
    for (const who of ["user-1", ADA]) {
      await expect(store.save("chat", "again", { about: [who] })).rejects.toMatchObject({ code: "subject_erased" });
    }
  });

  it("by id keeps out that id's other revisions, but not those saved after it", async () => {
    const { store, salvage, ids, traces, lose } = await rolledBack((store) => store.save("terms", "canary"));
    await store.forget({ ids: ["terms"] }, { approve: true });
    await store.save("terms", "new terms");
    const newest = newPath();
    await store.backupTo(newest);
    lose();

    await salvage();
    await store.restoreFrom(newest);

    expect([await ids(), traces("canary")]).toEqual([["prices", "terms"], []]);
    expect((await store.read(await store.latest("terms"))).text()).toBe("new terms");
  });

  it("of one revision leaves that id's other revisions alone", async () => {
    const { store, salvage } = await rolledBack((store) => store.save("terms", "second terms"));
    await store.forget({ revisions: [await store.latest("terms")] }, { approve: true });

    await salvage();

    expect((await store.read(await store.latest("terms"))).text()).toBe("second terms");
  });

  it("gives way to a hold, and a request for what that keeps awaits approval", async () => {
    const { store, salvage, ids, rested, approveShown } = await rolledBack(savePerson);
    await store.forget({ subject: ADA }, { approve: true });
    const hold = await store.hold({ everything: true });

    const { held, forgotten, request } = await salvage();
    const followUp = await rested({ id: request.results[0].followUp.request });

    expect([held, forgotten, followUp.status]).toEqual([3, 0, "awaiting"]);
    await store.releaseHold(hold);
    expect(await ids()).toContain("chat");
    expect((await rested(await approveShown(followUp))).status).toBe("complete");
    expect(await ids()).toEqual(["prices", "terms"]);
  });

  it("removes nothing that the store has, and asks for that instead", async () => {
    const { store, salvage, ids, rested } = await rolledBack(savePerson);
    await store.forget({ subject: ADA }, { approve: true });
    await store.save("note", "live", { about: ["user-1"] });

    const { request } = await salvage();

    expect(await ids()).toEqual(["note", "prices", "terms"]);
    const followUp = await rested({ id: request.results[0].followUp.request });
    expect(followUp).toMatchObject({ status: "awaiting", preview: { counts: { revisions: 2 } } });
  });

  it.each([
    ["a person by an alias", { subject: ADA }],
    ["an id", { ids: ["terms"] }],
  ])("of %s reaches a managed backup that still has it", async (_, roots) => {
    const { store, traces, ids } = await rolledBack(async (store) => {
      await store.save("terms", "canary", { about: ["user-1"] });
      await store.alias("user-1", [ADA]);
      await store.backup();
    });

    expect((await store.preview(roots)).backups).toHaveLength(1);
    expect((await store.forget(roots, { approve: true })).status).toBe("complete");

    expect(traces("canary")).toEqual([]);
    await store.restore("latest");
    expect([await ids(), traces("canary")]).toEqual([expect.arrayContaining(["prices"]), []]);
  });

  it("redacts a document that only the bundle had, and its certificate still verifies", async () => {
    let certificate: { code: string };
    const { store, client, salvage, traces } = await rolledBack(async (store) => {
      const signers = [{ name: "Sample Signer", address: ADA, subject: "user-1" }];
      const document = await store.documents.create({ title: "canary", text: "canary", signers });
      ({ certificate } = (await store.documents.void(document)).document);
      await store.alias("user-1", ["work@example.org"]);
    });
    await store.forget({ subject: "work@example.org" }, { approve: true });

    await salvage();

    expect([traces("canary"), (await client.verify({ code: certificate.code })).status]).toEqual([[], "redacted"]);
  });
});

describe("an id whose current revision was forgotten", () => {
  async function answers() {
    const world = await damageableStore();
    const { store } = world;
    const bundles = [newPath(), newPath()];
    const yes = await store.save("consent", "yes");
    await store.backupTo(bundles[0]);
    await store.save("consent", "no", { dependencies: [await store.save("chat", "I withdraw")] });
    await store.backupTo(bundles[1]);
    return { ...world, bundles, yes };
  }

  it("has no value until its next save, and its older revisions stay readable", async () => {
    const { store, yes } = await answers();

    await store.forget({ ids: ["chat"] }, { approve: true });
    await store.cleanup();

    expect(await store.latest("consent")).toBeUndefined();
    expect((await store.read(yes, { rebind: true })).text()).toBe("yes");
    await store.save("consent", "yes");
    expect(await store.latest("consent")).toMatchObject({ revision: yes.revision });
  });

  it.each([0, 1])("gets none from bundle %i, even of a save that the Forget did not see", async (which) => {
    const { store, bundles, lose, ids } = await answers();
    await store.save("consent", "yes");
    await store.save("consent", "never", { dependencies: [await store.latest("chat")] });
    await store.forget({ ids: ["chat"] }, { approve: true });
    lose();

    await store.restoreFrom(bundles[which], { salvage: true });

    expect([await ids(), await store.latest("consent")]).toEqual([["consent"], undefined]);
  });
});

describe("a Forget that found nothing", () => {
  it("does not reach a later bundle that a slower clock dated", async () => {
    const { store, lose } = await damageableStore();
    await store.save("terms", "first terms");
    await store.forget({ everything: true }, { approve: true });
    const fastClock = vi.spyOn(Date, "now").mockReturnValue(Date.now() + 60_000);
    await store.forget({ everything: true }, { approve: true }).finally(() => fastClock.mockRestore());
    await store.save("prices", "saved afterwards");
    const bundle = newPath();
    await store.backupTo(bundle);
    lose();

    expect(await store.restoreFrom(bundle)).toMatchObject({ added: 1, held: 0, lingering: 0 });
  });
});

describe("held data that a Forget reaches only in a backup, and that newer backups take over", () => {
  async function takenOver(roots) {
    const world = await damageableStore();
    const { store, lose, restore } = world;
    await store.save("chat", "the chat");
    await store.backup();
    const older = (await store.backups()).backups[0].id.split("@")[1];
    await store.save("order", "the order", { about: [ADA] });
    await store.backup();
    lose();
    await restore({ name: older });
    const hold = await store.hold({ everything: true });
    await store.forget(roots, { approve: true });
    for (let count = 0; count < 4; count++) await store.backup();
    return { ...world, hold };
  }

  describe.each([{ subject: ADA }, { saved: { from: 0 } }])("(%j)", (roots) => {
    it("comes back with a request to forget it while the hold lasts", async () => {
      const { restore, ids } = await takenOver(roots);

      const { intake } = await restore();

      expect([(await ids()).includes("order"), intake.lingering > 0]).toEqual([true, true]);
    });

    it("leaves the next backup, and no restore brings it back, once the hold is released", async () => {
      const { store, hold, restore, ids, traces } = await takenOver(roots);
      await store.releaseHold(hold.id);

      await restore({ salvage: true });
      await store.backup();

      expect([(await ids()).includes("order"), traces("the order")]).toEqual([false, []]);
    });
  });
});

describe("a lost stream whose last decision leads to something forgotten", () => {
  async function salvagedStream(hasBackup: boolean) {
    const world = await damageableStore();
    const { store, lose } = world;
    const [before, shorter, longer] = [newPath(), newPath(), newPath()];
    const [harmless, doomed] = [await store.save("terms", "survivor"), await store.save("chat", "canary")];
    await store.backupTo(before);
    const terms = { actor: "a", reason: "r", purpose: "p" };
    const first = await store.accept("memory", { ...terms, roots: [harmless], key: "1", expected: null });
    await store.backupTo(shorter);
    if (hasBackup) await store.backup();
    await store.accept("memory", { ...terms, roots: [doomed], key: "2", expected: first.id });
    await store.backupTo(longer);
    lose();
    await store.restoreFrom(before);
    await store.forget({ ids: ["chat"] }, { approve: true });
    expect(await store.restoreFrom(longer, { salvage: true })).toMatchObject({ added: 1, forgotten: 4 });
    return { ...world, shorter, longer, first };
  }

  it("keeps the earlier decisions that a managed backup holds, through a salvage and a new backup", async () => {
    const { store, longer, first, traces } = await salvagedStream(true);
    await store.backup();

    expect(await store.restore("latest")).toMatchObject({ added: 1, forgotten: 0 });
    await store.restoreFrom(longer, { salvage: true });

    expect([(await store.history("memory")).map(({ id }) => id), traces("canary")]).toEqual([[first.id], []]);
  });

  it("is barred whole if no managed backup has a part of it", async () => {
    const { store, shorter } = await salvagedStream(false);

    expect(await store.restoreFrom(shorter, { salvage: true })).toMatchObject({ added: 0, forgotten: 2 });
  });
});
