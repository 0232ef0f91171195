import { expect, it } from "vitest";
import { collect } from "../../lib/client/calls/pages.ts";
import { verifyReceipt } from "../../lib/index.ts";
import { describeClients } from "../support/clients.ts";

const ADA = "ada@example.org";
const PHONE = "+14155550123";
const NOBODY = { erased: 0, partly: 0, held: 0, "already-erased": 0, "nothing-found": 0 };

const idsOf = async (items) => (await collect(items)).map(({ id }) => id).sort();

describeClients("people", ({ client, newStore }) => {
  /** A store with one chat, about `user-1` and known by these aliases. */
  async function storeWithUser(...aliases: string[]) {
    const store = newStore();
    await store.save("chat", "text", { about: ["user-1"] });
    if (aliases.length > 0) await store.alias("user-1", aliases);
    return store;
  }

  async function lastReceipt(store, request) {
    return verifyReceipt((await store.receipts(request)).at(-1).jws, await client().call("jwks", {}));
  }

  it("an erasure that finds nobody says so, and is followed up once the link is made", async () => {
    const store = await storeWithUser();
    const missed = await store.forget({ subject: ADA }, { approve: true });

    const receipt = await lastReceipt(store, missed);
    expect(receipt.people).toEqual({ ...NOBODY, "nothing-found": 1 });
    expect(receipt.notClaimed[0]).toContain("1 identifier matched nobody");
    expect((await store.person(ADA)).status).toBe("not-found");
    await expect(store.save("late", "", { about: [ADA] })).rejects.toMatchObject({ code: "subject_erased" });

    const { followUps } = await store.alias("user-1", [ADA]);
    expect((await store.alias("user-1", [ADA])).followUps).toEqual(followUps);
    expect((await store.waitFor(followUps[0])).status).toBe("awaiting");
    const { dueAt } = await store.registerEntry(missed);
    expect(await store.registerEntry(followUps[0])).toMatchObject({ follows: missed.id, dueAt });
    expect(await idsOf(store.about(ADA))).toEqual(["chat"]);

    await store.waitFor(followUps[0], { approve: true });
    expect([(await store.person(ADA)).status, await store.latest("chat")]).toEqual(["erased", undefined]);
  });

  it("a receipt counts each person once, over all the passes so far", async () => {
    const store = await storeWithUser(ADA);
    await store.saveMany(["held", "gone"].map((who) => ({ id: who, content: who, about: [who] })));
    await store.forget({ subject: "gone" }, { approve: true });
    const hold = await store.hold({ subject: "held" });
    const others = { ...NOBODY, "already-erased": 1, "nothing-found": 1 };

    const request = await store.forget({ subjects: ["user-1", ADA, "held", "gone", "stranger"] }, { approve: true });
    expect((await lastReceipt(store, request)).people).toEqual({ ...others, erased: 1, held: 1 });

    await store.releaseHold(hold);
    await store.waitFor(request, { until: ({ status }) => status === "complete" });
    expect((await lastReceipt(store, request)).people).toEqual({ ...others, erased: 2 });
  });

  it("an erasure in every store tells the stores apart", async () => {
    const who = "everywhere@example.org";
    const [known, erased, missed, unknown] = await Promise.all(
      [[who], [who], [], []].map((all) => storeWithUser(...all)),
    );
    for (const store of [erased, missed]) await store.forget({ subject: who }, { approve: true });
    const options = { wherePresent: true };

    const { items, skipped } = await client().forgetEverywhere(`Sample Person <${who}>`, options);

    expect(items).toMatchObject([{ store: known.name, standing: "present" }]);
    const standingIn = ({ name }) => skipped.find(({ store }) => store === name)?.standing;
    expect([erased, missed, unknown].map(standingIn)).toEqual(["erased", "not-found", "unknown"]);
    const repeat = () => client().call("forgetEverywhere", { who, ...options }, { idempotencyKey: "everywhere" });
    expect((await repeat()).skipped).toEqual(skipped);
    expect(await repeat()).toMatchObject({ items: [{ standing: "present" }], skipped });
  });

  it("a guest and their account become one person", async () => {
    const store = await storeWithUser();
    await store.save("order", "text", { about: [ADA] });
    await expect(store.alias("user-1", [ADA])).rejects.toMatchObject({
      code: "alias_taken",
      next: expect.stringContaining("people merge"),
    });

    expect(await store.merge("user-1", ADA)).toMatchObject({ followUps: [] });

    expect(await idsOf((await store.exportPerson(ADA)).revisions)).toEqual(["chat", "order"]);
    const hold = await store.hold({ subject: "user-1" });
    expect((await store.preview({ ids: ["order"] })).counts.held).toBe(1);
    await store.releaseHold(hold);
    await store.forget({ subject: ADA }, { approve: true });
    expect([await store.latest("chat"), await store.latest("order")]).toEqual([undefined, undefined]);
  });

  it("a number passes to someone else, and a repeat of the call does not take it from them", async () => {
    const store = await storeWithUser(PHONE);
    await store.save("theirs", "text", { about: [2] });
    await expect(store.unalias(2)).rejects.toMatchObject({ code: "last_identifier" });

    await store.unalias("+1 (415) 555-0123", { idempotencyKey: "passed-on" });
    expect((await store.person(PHONE)).status).toBe("unknown");
    await store.alias(2, [PHONE]);
    await store.unalias("+1 (415) 555-0123", { idempotencyKey: "passed-on" });

    expect([await idsOf(store.about(PHONE)), await idsOf(store.about("user-1"))]).toEqual([["theirs"], ["chat"]]);
  });

  it.each(["user-1", ADA, "nickname"])("someone erased as %s signs up again", async (subject) => {
    const store = await storeWithUser(ADA, "nickname");
    await store.forget({ subject }, { approve: true });
    const next = expect.stringMatching(/people alias \S+ USER_ID WHO --readmit/);

    await expect(store.alias("user-2", [ADA])).rejects.toMatchObject({ code: "subject_erased", next });
    for (const alias of [ADA, "nickname"]) {
      await expect(store.readmit(alias)).rejects.toMatchObject({ code: "was_linked", next });
    }
    expect(await store.alias("user-2", [ADA], { readmit: true })).toMatchObject({ followUps: [] });
    await store.save("again", "text", { about: ["user-2"] });

    await store.forget({ subject: ADA }, { approve: true });
    expect(await store.latest("again")).toBeUndefined();
  });

  it("an identifier that is a person of its own is readmitted", async () => {
    const store = await storeWithUser(ADA);
    await store.save("guest", "text", { about: [PHONE] });
    await store.forget({ subjects: [ADA, PHONE, "typo@example.org"] }, { approve: true });

    for (const who of ["user-1", PHONE, "typo@example.org"]) await store.readmit(who);
    await store.readmit(ADA, { ownPerson: true });

    await store.save("again", "text", { about: ["user-1", PHONE, "typo@example.org", ADA] });
    expect(await idsOf(store.about(ADA))).toEqual(["again"]);
  });

  it("an attributed revision goes with its person, and so does what derives from it", async () => {
    const store = await storeWithUser();
    const note = await store.save("note", "text");
    await store.save("summary", "text", { dependencies: [note] });
    expect(await idsOf(store.unattributed())).toEqual(["note", "summary"]);

    await store.attribute(note, ["user-1"]);

    expect(await idsOf(store.unattributed())).toEqual([]);
    await store.forget({ subject: "user-1" }, { approve: true });
    expect(await store.latest("summary")).toBeUndefined();
  });
});
