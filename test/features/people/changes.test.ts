import { describe, expect, it } from "vitest";
import { fileAccess } from "../../../lib/features/access-requests/file.ts";
import { placeHold, releaseHold } from "../../../lib/features/holds/holds.ts";
import { listHolds } from "../../../lib/features/holds/list.ts";
import { addAliases, readmit } from "../../../lib/features/people/admit.ts";
import { mergePeople, unalias } from "../../../lib/features/people/change-people.ts";
import { listAbout } from "../../../lib/features/people/holdings.ts";
import { explainRequest } from "../../../lib/features/preview/explain.ts";
import { entryOf, lookUpPerson } from "../../../lib/features/register/entries.ts";
import { approve } from "../../../lib/forget/control/decisions.ts";
import { damageableStore } from "../backups/damaged-store.ts";
import { newPath } from "../transfer/fixtures.ts";
import { ADA, BOB, peopleWorld } from "./people.ts";

const PHONE = "+14155550123";

async function story() {
  const world = await peopleWorld();
  const { ctx } = world;
  return {
    ...world,
    alias: (who, ...aliases) => addAliases(ctx, "s", who, aliases),
    merge: (a, b) => mergePeople(ctx, "s", a, b, "operator"),
    unalias: (who) => unalias(ctx, "s", who, "operator"),
    hold: (target) => placeHold(ctx, "s", target, "counsel"),
    history: async (who) => (await lookUpPerson(ctx, "s", who)).entries.map(({ request }) => request.id),
    about: async (who) => (await listAbout(ctx, "s", who)).items.map(({ id }) => id),
  };
}

async function guestAndAccount() {
  const world = await story();
  await world.put("guest-order", [ADA]);
  await world.put("profile", ["user-1"]);
  await world.alias("user-1", PHONE);
  await world.put("other", [BOB]);
  return world;
}

describe("a merge", () => {
  it.each([ADA, "user-1", PHONE])("makes two people one for an export and an erasure by %s", async (who) => {
    const { merge, alias, about, erase, ids, status } = await guestAndAccount();
    await expect(alias("user-1", ADA)).rejects.toMatchObject({
      code: "alias_taken",
      next: expect.stringContaining("merge"),
    });

    await merge(ADA, "user-1");
    await merge(PHONE, ADA);
    await alias("user-1", ADA);

    expect(await about(who)).toEqual(["guest-order", "profile"]);
    expect([(await erase([who])).status, await ids()]).toEqual(["complete", ["other"]]);
    expect(await Promise.all([ADA, "user-1", PHONE].map(status))).toEqual(["erased", "erased", "erased"]);
  });

  it.each([
    [ADA, "user-1"],
    ["user-1", ADA],
  ])("extends a hold on %s to %s", async (held, other) => {
    const { ctx, merge, hold, erase, ids } = await guestAndAccount();
    const { id } = await hold({ subject: held });

    await merge(ADA, "user-1");

    expect([(await erase([other])).status, await ids()]).toEqual(["held", ["guest-order", "other", "profile"]]);
    expect(await listHolds(ctx, "s", other)).toMatchObject([{ id }]);
  });

  it.each(["begin", "seal"] as const)("just before %s widens a request only with a new approval", async (step) => {
    const { merge, before, erase, ids, rested, approveShown } = await guestAndAccount();
    before(step, () => merge(ADA, "user-1"));

    const request = await erase([ADA]);

    expect([request.status, await ids()]).toEqual(["awaiting", ["guest-order", "other", "profile"]]);
    expect([(await rested(await approveShown(request))).status, await ids()]).toEqual(["complete", ["other"]]);
  });

  it("is seen by a replacement that has already planned for the last time", async () => {
    const { content, merge, erase, ids } = await guestAndAccount();
    const put = content.put;
    content.put = async (key, ...rest) => {
      if (key.endsWith("work/carried")) {
        content.put = put;
        await merge(ADA, "user-1");
      }
      return put.call(content, key, ...rest);
    };

    expect([(await erase([ADA])).status, await ids()]).toEqual(["awaiting", ["guest-order", "other", "profile"]]);
  });

  it.each([ADA, "user-1"])("widens the held erasure of %s only with a new approval", async (who) => {
    const { ctx, merge, hold, erase, ids, rested } = await guestAndAccount();
    const placed = await hold({ subject: who });
    const request = await erase([who]);
    await merge(ADA, "user-1");

    await releaseHold(ctx, "s", placed.id, "counsel");

    expect([(await rested(request)).status, await ids()]).toEqual(["awaiting", ["guest-order", "other", "profile"]]);
  });

  it("counts an identifier and its alias as one person", async () => {
    const { ctx, merge, erase } = await guestAndAccount();
    await merge(ADA, "user-1");

    const { people } = await entryOf(ctx, await erase([PHONE, BOB, ADA]));

    expect(people.map(({ sameAs }) => sameAs)).toEqual([undefined, undefined, 0]);
  });

  it("refuses someone whom the store does not have", async () => {
    const { merge } = await guestAndAccount();

    await expect(merge(ADA, "user-2")).rejects.toMatchObject({ code: "unknown_subject", message: /user-2/ });
  });
});

describe("an unalias", () => {
  const SHAPES = [
    ["an alias", ["user-1", PHONE]],
    ["the identifier that made the person", [PHONE, "user-1"]],
  ] as const;

  async function owner([first, second]: readonly string[]) {
    const world = await story();
    await world.put("old", [first]);
    await world.alias(first, second);
    return world;
  }

  it.each(SHAPES)("of %s passes it to someone else, and bars nothing", async (_, identifiers) => {
    const { unalias, put, about, erase, ids, status } = await owner(identifiers);

    await unalias(PHONE);
    await unalias(PHONE);
    expect([await status(PHONE), await about(PHONE)]).toEqual(["unknown", []]);
    await put("new", [PHONE]);
    expect([await about(PHONE), await about("user-1")]).toEqual([["new"], ["old"]]);

    await erase([PHONE]);
    expect([await ids(), await status(PHONE), await status("user-1")]).toEqual([["old"], "erased", "present"]);
  });

  it.each(SHAPES)("of %s leaves it free when its earlier owner is erased", async (_, identifiers) => {
    const { unalias, put, erase, ids, status } = await owner(identifiers);
    await unalias(PHONE);

    await erase(["user-1"]);

    expect(await status(PHONE)).toBe("unknown");
    await put("new", [PHONE]);
    expect(await ids()).toEqual(["new"]);
  });

  it.each(SHAPES)("of %s leaves a hold and an approved request with the earlier owner", async (_, identifiers) => {
    const { ctx, unalias, put, hold, erase, ids, rested, status } = await owner(identifiers);
    const placed = await hold({ subject: PHONE });
    const request = await erase([PHONE]);
    await unalias(PHONE);
    await put("new", [PHONE]);
    expect([await listHolds(ctx, "s", PHONE), (await listHolds(ctx, "s", "user-1")).length]).toEqual([[], 1]);

    await releaseHold(ctx, "s", placed.id, "counsel");

    expect([(await rested(request)).status, await ids(), await status(PHONE)]).toEqual([
      "complete",
      ["new"],
      "present",
    ]);
  });

  it.each(SHAPES)("of %s between approval and run erases whom the approver saw", async (_, identifiers) => {
    const { unalias, put, before, erase, ids } = await owner(identifiers);
    before("begin", async () => {
      await unalias(PHONE);
      await put("new", [PHONE]);
    });

    expect([(await erase([PHONE])).status, await ids()]).toEqual(["complete", ["new"]]);
  });

  it.each(SHAPES)("of %s keeps the earlier owner's erasure out of the next one's history", async (_, identifiers) => {
    const { unalias, put, hold, erase, history } = await owner(identifiers);
    await hold({ subject: PHONE });
    const request = await erase([PHONE]);

    await unalias(PHONE);
    await put("new", [PHONE]);

    expect([await history(PHONE), await history("user-1")]).toEqual([[], [request.id]]);
  });

  it("before an approval puts the erasure in the history of the person whom it took", async () => {
    const { ctx, unalias, alias, ask, rested, history, ids } = await owner(["user-1", PHONE]);
    const access = await fileAccess(ctx, "s", "user-1", "requester");
    const request = await ask([PHONE]);
    await unalias(PHONE);
    await alias("user-2", PHONE);

    const { effect } = await explainRequest(ctx, request.id);
    await rested(await approve(ctx, request.id, { by: "approver", effect }));

    expect([await ids(), await history("user-1")]).toEqual([["old"], [access.id]]);
    expect([await history("user-2"), await history(PHONE)]).toEqual([[request.id], [request.id]]);
  });

  it("can be followed by giving it back", async () => {
    const { unalias, alias, about } = await owner(["user-1", PHONE]);
    await unalias(PHONE);

    await alias("user-1", PHONE);

    expect(await about(PHONE)).toEqual(["old"]);
  });

  it("frees an identifier that was once erased and readmitted", async () => {
    const { ctx, put, erase, alias, unalias, status } = await story();
    await put("first", [PHONE]);
    await erase([PHONE]);
    await readmit(ctx, "s", PHONE, "operator");
    await alias(PHONE, "user-2");

    await unalias(PHONE);

    expect(await status(PHONE)).toBe("unknown");
  });

  it("is refused for a person's last identifier, and for an unknown one", async () => {
    const { unalias } = await owner(["user-1", PHONE]);
    await unalias(PHONE);

    await expect(unalias("user-1")).rejects.toMatchObject({ code: "last_identifier" });
    await expect(unalias("user-9")).rejects.toMatchObject({ code: "unknown_subject" });
  });
});

describe("an old copy", () => {
  const COPIES = {
    "a bundle": async (store) => {
      const path = newPath();
      await store.backupTo(path);
      return () => store.restoreFrom(path, { salvage: true });
    },
    "a managed backup": async (store) => {
      await store.backup();
      return () => store.restore("latest", { salvage: true });
    },
  };

  it.each(Object.keys(COPIES))("does not split a person, in %s that has only one of the two", async (kind) => {
    const { ctx, store, lose, ids } = await damageableStore();
    await store.save("guest-order", "an order", { about: [ADA] });
    const restore = await COPIES[kind](store);
    await store.save("profile", "a profile", { about: ["user-1"] });
    await mergePeople(ctx, "s", ADA, "user-1", "operator");
    lose();
    await restore();

    await store.forget({ subject: "user-1" }, { approve: true });

    expect(await ids()).toEqual([]);
    for (const who of [ADA, "user-1"]) expect((await store.person(who)).status).toBe("erased");
  });

  it.each(Object.keys(COPIES))("does not point an erasure at a number's earlier owner, in %s", async (kind) => {
    const { ctx, store, lose, ids } = await damageableStore();
    await store.save("old", "the earlier owner's", { about: [PHONE] });
    await store.alias(PHONE, ["user-1"]);
    const restore = await COPIES[kind](store);
    await unalias(ctx, "s", PHONE, "operator");
    await store.save("new", "the later owner's", { about: [PHONE] });
    await store.forget({ subject: PHONE }, { approve: true });
    lose();

    await restore();
    await store.forget({ subject: PHONE }, { approve: true });

    expect([await ids(), (await store.person("user-1")).status]).toEqual([["old"], "present"]);
  });
});
