import { describe, expect, it } from "vitest";
import { placeHold } from "../../../lib/features/holds/holds.ts";
import { addAliases, readmit } from "../../../lib/features/people/admit.ts";
import { listAbout, listUnattributed } from "../../../lib/features/people/holdings.ts";
import { previewForget } from "../../../lib/features/preview/explain.ts";
import { lookUpPerson } from "../../../lib/features/register/entries.ts";
import { requestCleanup } from "../../../lib/forget/control/cleanups.ts";
import { submitRequest } from "../../../lib/forget/requests/submit.ts";
import { enter } from "../../../lib/storage/journal/gate.ts";
import { normalizeIdentifier } from "../../../lib/store/identifiers/identifier.ts";
import { ADA, aboutReferences, BOB, peopleWorld } from "./people.ts";

describe("an identifier", () => {
  it.each([
    ["  Ada@Example.ORG\u00a0", ADA],
    ["\u200bRENE\u0301@example.org", "ren\u00e9@example.org"],
    [" User-7 ", "User-7"],
    ["@Ada", "@Ada"],
  ])("%j is read as %j", (given, normal) => {
    expect(normalizeIdentifier(given)).toBe(normal);
  });

  it.each(["", " \t", "a\nb", "x".repeat(1025), undefined])("is refused if it is empty or malformed (%#)", (given) => {
    expect(() => normalizeIdentifier(given)).toThrow(/person's identifier/);
  });
});

describe("a person", () => {
  it("is saved once, and their identifier is kept nowhere", async () => {
    const { ctx, content, put, traces } = await peopleWorld();
    await put("chat", [ADA]);
    const objects = content.objects.size;

    const [first, second] = await aboutReferences(ctx, "s", [ADA, " ADA@example.org"]);

    expect(second).toEqual(first);
    expect(content.objects.size).toBe(objects);
    expect(traces("example.org")).toEqual([]);
  });

  it.each(["user-1", ADA])("is erased by %s, with every alias and all that derives from their data", async (who) => {
    const { ctx, put, erase, ids, traces } = await peopleWorld();
    const chat = await put("chat", ["user-1"]);
    const { person } = await addAliases(ctx, "s", "user-1", [ADA, "+1 555 0100"]);
    await put("mail", [ADA]);
    await put("summary", [], chat);
    await put("other", [BOB]);

    const request = await erase([who]);

    expect(request.status).toBe("complete");
    expect(await ids()).toEqual(["other"]);
    for (const trace of [person.id, person.revision]) expect(traces(trace)).toEqual([]);
    for (const alias of ["user-1", ADA, "+1 555 0100"]) {
      await expect(put("late", [alias])).rejects.toMatchObject({ code: "subject_erased" });
      expect(await lookUpPerson(ctx, "s", alias)).toMatchObject({
        status: "erased",
        entries: [{ request: { id: request.id }, people: [{ outcome: "erased", removed: 3 }] }],
      });
    }
  });

  it("is barred even if the store has never seen them, which ends the generation", async () => {
    const { ctx, put, erase, outcomes } = await peopleWorld();
    await put("other", [BOB]);

    expect(await outcomes(await erase([ADA]))).toEqual(["nothing-found"]);

    await expect(put("late", [ADA])).rejects.toMatchObject({ code: "subject_erased" });
    await expect(addAliases(ctx, "s", "newcomer", [ADA])).rejects.toMatchObject({ code: "subject_erased" });
    expect((await enter(ctx, "s")).generation).toBe(2);
  });

  it.each(["begin", "seal"] as const)("loses an alias that is added just before %s", async (step) => {
    const { ctx, put, erase, before, status } = await peopleWorld();
    await put("chat", ["user-1"]);
    before(step, () => addAliases(ctx, "s", "user-1", [ADA]));

    await erase(["user-1"]);

    expect(await status(ADA)).toBe("erased");
  });

  it("is found through an identifier that became their alias after the request", async () => {
    const { ctx, put, ask, approveShown, rested, ids } = await peopleWorld();
    await put("chat", ["user-1"]);
    const request = await ask([ADA]);
    await addAliases(ctx, "s", "user-1", [ADA]);

    expect((await rested(await approveShown(request))).status).toBe("awaiting");
    expect((await rested(await approveShown(request))).status).toBe("complete");
    expect(await ids()).toEqual([]);
  });

  it("does not come back with a backup, which is renewed without them", async () => {
    const { ctx, put, erase, rested, ids, status, traces } = await peopleWorld();
    await put("CANARY", [ADA]);
    await put("other", [BOB]);
    await rested(await submitRequest(ctx, "s", { kind: "backup", by: "operator" }));
    await erase([ADA]);
    const [{ image, generation }] = (await enter(ctx, "s")).backups;

    const source = { kind: "backup", name: image.name, generation, salvage: true } as const;
    expect((await rested(await submitRequest(ctx, "s", { kind: "restore", by: "operator", source }))).status).toBe(
      "complete",
    );

    expect([await ids(), await status(ADA), traces("CANARY")]).toEqual([["other"], "erased", []]);
  });

  it("is readmitted only by an explicit call, under a new revision each time", async () => {
    const { ctx, put, erase, status } = await peopleWorld();
    const revisions = [(await aboutReferences(ctx, "s", ["user-1"]))[0]];
    await addAliases(ctx, "s", "user-1", [ADA]);

    for (const round of [1, 2]) {
      await erase([ADA]);
      revisions.push(await readmit(ctx, "s", "user-1", "operator"));
      expect(await status(ADA)).toBe("erased");
      await addAliases(ctx, "s", "user-1", [ADA], { readmitBy: "operator" });
      await put(`chat-${round}`, [ADA]);
    }

    expect(new Set(revisions.map(({ revision }) => revision)).size).toBe(3);
    await expect(put("stale", [], revisions[0])).rejects.toMatchObject({ code: "forgotten" });
    await expect(readmit(ctx, "s", "nobody", "operator")).rejects.toMatchObject({ code: "unknown_subject" });
  });

  it("outlives a Forget of the time in which they were first seen", async () => {
    const { ctx, put, forget, ids } = await peopleWorld();
    await put("old", [ADA]);
    await ctx.clock.sleep(10);
    const before = ctx.clock.now();
    await ctx.clock.sleep(10);
    await put("new", [ADA]);

    await forget("s", { saved: { before } });

    expect(await ids()).toEqual(["new"]);
  });
});

describe("an alias", () => {
  it("goes to exactly one of the people who race for it", async () => {
    const { ctx, rested } = await peopleWorld();
    const people = ["a", "b", "c", "d"];
    await aboutReferences(ctx, "s", people);

    const race = await Promise.allSettled(people.map((who) => addAliases(ctx, "s", who, [ADA])));
    await rested(await requestCleanup(ctx, "s", "operator"));

    const winners = race.flatMap((result) => (result.status === "fulfilled" ? result.value.person : []));
    expect(await aboutReferences(ctx, "s", [ADA])).toEqual(winners);
    expect(race.flatMap((result) => result.reason?.code ?? [])).toEqual(Array(3).fill("alias_taken"));
  });

  it("never splits from a first save that races with it", async () => {
    const { ctx } = await peopleWorld();
    await aboutReferences(ctx, "s", ["user-1"]);

    const [aliased, saved] = await Promise.allSettled([
      addAliases(ctx, "s", "user-1", [ADA]),
      aboutReferences(ctx, "s", [ADA]),
    ]);

    expect(await aboutReferences(ctx, "s", [ADA])).toEqual(saved.value);
    expect(aliased.reason?.code ?? aliased.value).toBeOneOf(["alias_taken", saved.value[0]]);
  });

  it("is finished by the next caller if its writer died after claiming it", async () => {
    const { ctx, content } = await peopleWorld();
    const person = await aboutReferences(ctx, "s", ["user-1"]);
    const { put } = content;
    content.put = (key, ...rest) =>
      key.includes("/tail/") ? Promise.reject(new Error("died")) : put.call(content, key, ...rest);
    await expect(addAliases(ctx, "s", "user-1", [ADA])).rejects.toThrow("died");
    content.put = put;

    expect(await aboutReferences(ctx, "s", [ADA])).toEqual(person);
  });
});

describe("what is held", () => {
  it("shows in the preview where other people's data is caught up", async () => {
    const { ctx, put } = await peopleWorld();
    const digest = await put("digest", [], await put("ada", [ADA]), await put("bob", [BOB]));
    await put("meeting", [ADA, "user-3"]);

    const { others, people } = await previewForget(ctx, "s", { subject: ADA });

    expect(people).toEqual([{ outcome: "erased", removed: 3, held: 0 }]);
    expect(others).toMatchObject({ people: 2, revisions: 2 });
    expect(others.items.map(({ id }) => id).sort()).toEqual([digest.id, "meeting"]);
  });

  it("shows that too while a hold keeps it, since an approval covers what goes on release", async () => {
    const { ctx, put } = await peopleWorld();
    await put("meeting", [ADA, BOB]);
    await placeHold(ctx, "s", { id: "meeting" }, "counsel");

    const { others, counts } = await previewForget(ctx, "s", { subject: ADA });

    expect(counts.revisions).toBe(0);
    expect(others).toMatchObject({ people: 1, revisions: 1, items: [{ id: "meeting" }] });
  });

  it("is listed in pages, as is what belongs to nobody", async () => {
    const { ctx, put } = await peopleWorld();
    await put("c", [], await put("a", [ADA]));
    await put("b", [ADA, BOB]);
    await put("copy", [], await put("loose", []));

    const first = await listAbout(ctx, "s", ADA, { limit: 2 });
    const second = await listAbout(ctx, "s", ADA, { limit: 2, after: first.next });

    expect(first.items).toMatchObject([
      { id: "a", aboutOthers: false },
      { id: "b", aboutOthers: true },
    ]);
    expect(second).toEqual({ items: [expect.objectContaining({ id: "c" })] });
    expect((await listUnattributed(ctx, "s")).items).toMatchObject([{ id: "copy" }, { id: "loose" }]);
  });
});
