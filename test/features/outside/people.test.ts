import { describe, expect, it, vi } from "vitest";
import { explanationLines } from "../../../lib/cli/output/explanation-lines.ts";
import { receiptLines } from "../../../lib/cli/output/receipt-lines.ts";
import { requestLines } from "../../../lib/cli/output/request-output.ts";
import { keptIdentifiers } from "../../../lib/features/outside/given-identifiers.ts";
import { DAY, MINUTE } from "../../../lib/kernel/common/time.ts";
import { answering } from "./destination.ts";
import { all, outsideWorld } from "./world.ts";

describe("an erasure", () => {
  it("names a person by the handles of all their identifiers", async () => {
    const { store, add, erase } = await outsideWorld();
    const db = await add("db");
    await store.save("note", "text", { about: ["user-1"] });
    await store.alias("user-1", ["ada@example.com"]);
    await store.save("other", "text", { about: ["user-2"] });

    await erase("Ada@Example.com", "user-1");

    const handles = await store.handleOf(["ADA@example.com", "user-1"]);
    expect(db.people()).toEqual([{ handles }]);
  });

  it("calls destinations, leaves tasks and ends the generation when the store held nothing, each time", async () => {
    const { store, add, erase, receiptOf } = await outsideWorld();
    const db = await add("db", {}, () => ({ count: 3 }));
    await store.addDestination("paper");
    const preview = await store.preview({ subject: 7 });
    expect(preview).toMatchObject({ announced: 1 });
    expect(explanationLines(preview).join("\n")).toMatch(/nothing in the store is erased.*the people named goes too/s);

    const first = await erase(7);
    expect((await store.forget({ subject: 7 })).status).toBe("awaiting");
    const again = await erase(7);

    const handles = await store.handleOf([7]);
    expect(db.purges).toMatchObject([2, 3].map((generation) => ({ generation, keys: [], people: [{ handles }] })));
    expect(await all(store.copies())).toMatchObject([first, again].map(({ id }) => ({ kind: "manual", request: id })));
    const receipt = await receiptOf(first);
    expect(receipt.verified).toMatchObject({ acknowledgedBy: ["db"], reported: [{ destination: "db", count: 3 }] });
    expect(receiptLines(receipt)).toContain("  db reports that it removed 3 items.");
  });

  it("is not sent again after the work table is lost, when the person may have come back", async () => {
    const { store, add, erase, ctx } = await outsideWorld();
    const db = await add("db");
    await erase("returning");
    await store.readmit("returning");
    ctx.work.partitions.clear();
    await store.addDestination("db", db.url);

    await erase("other");

    expect(db.people().flatMap(({ handles }) => handles)).toEqual(await store.handleOf(["returning", "other"]));
  });

  it("says when it took effect, however late the call comes", async () => {
    const { store, add, erase, jump, rested } = await outsideWorld();
    const db = await add("db");
    const { mark } = await store.recordCopy();
    db.fault = answering(403);
    await expect(erase("late")).rejects.toMatchObject({ code: "destination_unavailable" });
    const [request] = await all(store.requests());
    await jump(2 * MINUTE);
    db.fault = undefined;

    await rested(await store.retry(request));

    const expected = [{ at: request.results[0].at }];
    expect([db.purges, await all(store.purgesSince(mark))]).toMatchObject([expected, expected]);
  });

  it("is found by an alias while it waits for a destination", async () => {
    const { store, add, erase } = await outsideWorld();
    await add("slow", { deferred: true });
    await store.alias("user-1", ["ada@example.com"]);

    const { id } = await erase("ada@example.com");

    expect((await store.person("user-1")).entries).toMatchObject([{ request: { id, status: "disposing" } }]);
  });

  it("needs no second approval if nobody outside could have the person", async () => {
    const { store, erase } = await outsideWorld();
    await store.create();
    await erase("nobody");

    expect(await store.forget({ subject: "nobody" })).toMatchObject({
      status: "complete",
      results: [{ generation: 2 }],
    });
  });

  it("splits a long list into pages that a receiver of any release can take", async () => {
    const { store, add, erase } = await outsideWorld();
    const db = await add("db");
    const people = Array.from({ length: 500 }, (_, index) => `user-${index}`);

    await erase(...people);

    expect(db.people().flatMap(({ handles }) => handles)).toEqual(await store.handleOf(people));
    expect(db.purges.length).toBeGreaterThan(1);
  });

  it("names an identifier that was taken from the person and given back", async () => {
    const { store, add, erase } = await outsideWorld();
    const db = await add("db");
    await store.alias("user-1", ["desk@example.com"]);
    await store.unalias("desk@example.com");
    await store.alias("user-1", ["desk@example.com"]);

    await erase("desk@example.com");

    expect(db.people()).toEqual([{ handles: await store.handleOf(["desk@example.com", "user-1"]) }]);
  });

  it("does not name an identifier that has passed to someone else since its approval", async () => {
    const { store, add, rested } = await outsideWorld();
    const db = await add("db");
    await store.save("note", "text", { about: ["user-1"] });
    await store.alias("user-1", ["desk@example.com"]);
    const hold = await store.hold({ subject: "user-1" });
    const request = await store.forget({ subject: "desk@example.com" }, { approve: true });
    await store.unalias("desk@example.com");
    await store.save("new", "text", { about: ["desk@example.com"] });

    await store.releaseHold(hold);
    await rested(request);

    expect(db.people()).toEqual([{ handles: await store.handleOf(["user-1"]) }]);
  });
});

describe("a hold", () => {
  it("keeps a person out of the calls until it is released, and nobody is named twice", async () => {
    const { store, add, erase, rested } = await outsideWorld();
    const db = await add("db");
    await store.save("note", "text", { about: ["held"] });
    const hold = await store.hold({ id: "note" });

    const request = await erase("held", "stranger");
    expect(request.status).toBe("held");
    expect(db.people()).toEqual([{ handles: await store.handleOf(["stranger"]) }]);

    await store.releaseHold(hold);
    expect((await rested(request)).status).toBe("complete");
    expect(db.people().flatMap(({ handles }) => handles)).toEqual(await store.handleOf(["stranger", "held"]));
  });

  it.each(["new", "already erased"])(
    "on the whole store keeps back someone who is %s and only outside",
    async (was) => {
      const { store, add, erase, rested } = await outsideWorld();
      await store.create();
      if (was !== "new") await erase("stranger");
      const db = await add("db");
      const { mark } = await store.recordCopy();
      const hold = await store.hold({ everything: true });

      const request = await erase("stranger");
      expect(request).toMatchObject({ status: "held", results: [{ peopleCounts: { held: 1 } }] });
      expect((await rested(await store.retry(request))).status).toBe("held");
      expect([db.purges, await store.erasedAmong(["stranger"], { since: mark })]).toEqual([[], []]);

      await store.releaseHold(hold);
      expect((await rested(request)).status).toBe("complete");
      expect(db.people()).toEqual([{ handles: await store.handleOf(["stranger"]) }]);
      expect(await store.erasedAmong(["stranger"], { since: mark })).toEqual(["stranger"]);
    },
  );

  it.each(["released", "cancelled"])("keeps such a person from being readmitted until it is %s", async (end) => {
    const { store, add, erase, rested } = await outsideWorld();
    await store.create();
    await erase("stranger");
    const db = await add("db");
    const hold = await store.hold({ everything: true });
    const request = await erase("stranger");

    await expect(store.readmit("stranger")).rejects.toMatchObject({ code: "erasure_waits" });
    await expect(store.alias("new-account", ["stranger"], { readmit: true })).rejects.toMatchObject({
      code: "erasure_waits",
    });
    expect((await store.person("new-account")).status).toBe("unknown");

    await (end === "released" ? store.releaseHold(hold) : store.cancel(request));
    await rested(request);
    await store.readmit("stranger");
    expect((await store.person("stranger")).status).toBe("present");
    expect(db.people()).toHaveLength(end === "released" ? 1 : 0);
  });
});

describe("identifiers as they were given", () => {
  it("go only to a destination that asks, and are kept encrypted until it has acknowledged", async () => {
    const { store, add, erase, traces, keys, rested } = await outsideWorld();
    const [asking, other] = [await add("asking", { identifiers: true }), await add("other")];
    asking.fault = other.fault = answering(403);
    await expect(erase("Canary@Example.com")).rejects.toMatchObject({ code: "destination_unavailable" });
    const [request] = await all(store.requests());
    expect(request.blocker.waitsFor).toEqual(["asking", "other"]);
    expect([traces("Canary"), keys("content", "/identifiers/").length]).toEqual([[], 1]);

    asking.fault = undefined;
    expect((await rested(await store.retry(request))).blocker.waitsFor).toEqual(["other"]);
    expect(keys("content", "/identifiers/")).toEqual([]);

    other.fault = undefined;
    await rested(await store.retry(request));
    const handles = await store.handleOf(["canary@example.com"]);
    expect([asking.people(), other.people()]).toEqual([
      [{ handles, identifiers: ["Canary@Example.com"] }],
      [{ handles }],
    ]);
  });

  it("stay only for those who are held, and go with a rejection", async () => {
    const { store, add, erase, keys, rested, ctx } = await outsideWorld();
    const db = await add("db", { identifiers: true });
    await store.save("note", "text", { about: ["held"] });
    const hold = await store.hold({ subject: "held" });
    const request = await erase("held", "free");
    expect([...(await keptIdentifiers(ctx, "s", request.id)).values()]).toEqual([["held"]]);

    await store.releaseHold(hold);
    await rested(request);
    await store.reject(await store.forget({ subject: "spared" }));

    expect(db.people().map(({ identifiers }) => identifiers)).toEqual([["free"], ["held"]]);
    await vi.waitFor(() => expect(keys("content", "notes/")).toEqual([]));
  });

  it("go with the follow-up of an erasure that found nobody", async () => {
    const { store, add, erase, keys, rested } = await outsideWorld();
    const db = await add("db", { identifiers: true });
    await store.save("note", "text", { about: ["user-1"] });
    await erase("ada@example.com");
    const [followUp] = (await store.alias("user-1", ["Ada@example.com"])).followUps;

    await rested(await store.approve(await rested({ id: followUp })));

    expect(db.people().map(({ identifiers }) => identifiers)).toEqual([["ada@example.com"], ["Ada@example.com"]]);
    expect(keys("content", "notes/")).toEqual([]);
  });

  it("are missed by a destination that was added after the request, and the receipt says so", async () => {
    const { store, add, rested, receiptOf } = await outsideWorld();
    await store.create();
    const request = await store.forget({ subject: "early" });
    const db = await add("db", { identifiers: true });

    await rested(await store.approve(request));

    expect(db.people()).toMatchObject([{ identifiers: [] }]);
    expect(receiptLines(await receiptOf(request))).toContain(
      "  db asks for identifiers, and got only handles for 1 person.",
    );
  });
});

describe("a deferred destination", () => {
  it("is waited for until it has acknowledged every call, and can be overdue", async () => {
    const { store, add, erase, rested, receiptOf, jump, clientOf } = await outsideWorld();
    const slow = await add("slow", { deferred: true }, () => ({ count: 99 }));
    const request = await erase(...Array.from({ length: 150 }, (_, index) => `user-${index}`));
    expect(request).toMatchObject({
      status: "disposing",
      blocker: { code: "destination_pending", waitsFor: ["slow"] },
    });
    expect(requestLines(request)).toContain("It waits for an acknowledgement from: slow.");
    expect(await store.destinations()).toMatchObject([{ deferred: true, acknowledged: 1, isAwaited: true }]);
    await jump(40 * DAY);
    expect((await store.registerEntry(request)).overdue).toBe(true);
    const job = clientOf({ principal: "job", grants: [{ store: "s", role: "write" }], selfApproval: "never" }).store(
      "s",
    );

    const [first, second] = slow.purges;
    await job.acknowledgePurge(second, { count: 5 });
    await job.acknowledgePurge(second, { count: 6 });
    expect((await rested(await store.retry(request))).status).toBe("disposing");
    await job.acknowledgePurge(first, { count: 2 });

    expect((await rested(request)).status).toBe("complete");
    expect(slow.calls).toHaveLength(2);
    expect((await receiptOf(request)).verified.reported).toEqual([{ destination: "slow", count: 7 }]);
    expect(await store.destinations()).toEqual([expect.not.objectContaining({ isAwaited: true })]);
  });

  it.each(["before it answers", "just before the request rests"])("can acknowledge %s", async (when) => {
    const { store, add, erase, ctx } = await outsideWorld();
    const slow = await add(
      "slow",
      { deferred: true },
      (purge) => when === "before it answers" && store.acknowledgePurge(purge, { count: 1 }),
    );
    const put = ctx.work.put.bind(ctx.work);
    ctx.work.put = async (item, ...rest) => {
      if (item.value.includes("destination_pending")) await store.acknowledgePurge(slow.purges[0], { count: 1 });
      return put(item, ...rest);
    };

    const request = await erase("user-1");

    await vi.waitUntil(async () => (await store.request(request)).status === "complete", { timeout: 30_000 });
    expect(slow.calls).toHaveLength(1);
  });

  it("is listed as outstanding if it is removed first", async () => {
    const { store, add, erase, rested, receiptOf } = await outsideWorld();
    await add("slow", { deferred: true });
    const request = await erase("user-1");

    await store.removeDestination("slow");

    expect(await receiptOf(await rested(request))).toMatchObject({
      verified: { acknowledgedBy: [] },
      stays: { outsideCopies: { listed: [{ kind: "destination", generation: 1 }] } },
    });
  });

  it("is refused with another store's ticket, no ticket, or other options", async () => {
    const { store, client, add, erase } = await outsideWorld();
    const slow = await add("slow", { deferred: true });
    await erase("user-1");
    const other = client.store("other");
    await other.create();

    for (const refused of [
      other.acknowledgePurge(slow.purges[0], { count: 1 }),
      store.acknowledgePurge({}, { count: 1 }),
    ]) {
      await expect(refused).rejects.toMatchObject({ code: "invalid_ticket" });
    }
    await expect(store.addDestination("slow", slow.url, { deferred: false })).rejects.toMatchObject({
      code: "destination_exists",
    });
    expect(await store.addDestination("slow", slow.url)).toMatchObject({ deferred: true });
  });
});
