import { describe, expect, it } from "vitest";
import { placeHold, releaseHold } from "../../../lib/features/holds/holds.ts";
import { addAliases, readmit } from "../../../lib/features/people/admit.ts";
import { mergePeople } from "../../../lib/features/people/change-people.ts";
import { entryOf, lookUpPerson } from "../../../lib/features/register/entries.ts";
import { ADA, BOB, peopleWorld } from "./people.ts";

async function missed() {
  const world = await peopleWorld();
  await world.put("chat", ["user-1"]);
  await world.ctx.clock.sleep(5);
  const request = await world.erase([ADA], { ticket: "DSR-1", receivedAt: Date.now() - 86_400_000 });
  await world.ctx.clock.sleep(5);
  return { ...world, request };
}

describe("an identifier that an erasure did not find", () => {
  it("has a standing of its own, is barred, and can be readmitted", async () => {
    const { ctx, request, status, outcomes, put, erase } = await missed();

    expect([await status(ADA), await outcomes(request)]).toEqual(["not-found", ["nothing-found"]]);
    await expect(put("new", [ADA])).rejects.toMatchObject({ code: "subject_erased", message: /found nobody/ });

    await readmit(ctx, "s", ADA, "operator");
    await put("new", [ADA]);
    expect([await outcomes(await erase([ADA])), await status(ADA)]).toEqual([["erased"], "erased"]);
    expect([await outcomes(await erase([ADA])), await status(ADA)]).toEqual([["already-erased"], "erased"]);
  });

  it("files one follow-up, with the first due date, when it is linked to a person who was there", async () => {
    const { ctx, request, rested, approveShown, ids, status } = await missed();

    const { followUps } = await addAliases(ctx, "s", "user-1", [ADA]);
    const followUp = await rested({ id: followUps[0] });

    expect([followUp.status, await ids()]).toEqual(["awaiting", ["chat"]]);
    const { dueAt, ticketHandle } = await entryOf(ctx, request);
    expect(await entryOf(ctx, followUp)).toMatchObject({ dueAt, ticketHandle });
    expect((await addAliases(ctx, "s", "user-1", [ADA])).followUps).toEqual(followUps);
    await rested(await approveShown(followUp));
    expect([await ids(), await status(ADA), await status("user-1")]).toEqual([[], "erased", "erased"]);
  });

  it("files one when it is readmitted and then merged with such a person", async () => {
    const { ctx, rested } = await missed();
    await readmit(ctx, "s", ADA, "operator");

    const { followUps } = await mergePeople(ctx, "s", "user-1", ADA, "operator");

    expect(await rested({ id: followUps[0] })).toMatchObject({
      status: "awaiting",
      preview: { counts: { revisions: 3 } },
    });
  });

  it("files one when it is linked to a later account that is merged with such a person", async () => {
    const { ctx, put } = await missed();
    await put("profile", ["user-2"]);
    await mergePeople(ctx, "s", "user-2", "user-1", "operator");

    expect((await addAliases(ctx, "s", "user-2", [ADA])).followUps).toHaveLength(1);
  });

  it("needs a readmission, and files nothing, for a person who came later", async () => {
    const { ctx, put } = await missed();
    await put("profile", ["user-2"]);

    await expect(addAliases(ctx, "s", "user-2", [ADA])).rejects.toMatchObject({ code: "subject_erased" });
    expect(await addAliases(ctx, "s", "user-2", [ADA], { readmitBy: "operator" })).toMatchObject({ followUps: [] });
  });

  it("asks again if it becomes someone's alias between approval and run", async () => {
    const { ctx, put, before, erase, ids } = await peopleWorld();
    await put("chat", ["user-1"]);
    before("begin", () => addAliases(ctx, "s", "user-1", [ADA]));

    expect([(await erase([ADA])).status, await ids()]).toEqual(["awaiting", ["chat"]]);
  });
});

describe("emptying a store", () => {
  it("bars nobody, and what it removed still cannot return", async () => {
    const { ctx, put, forget, status, erase, ids } = await peopleWorld();
    const chat = await put("chat", ["user-1"]);
    await addAliases(ctx, "s", "user-1", [ADA]);

    await forget("s", { everything: true });

    expect([await status("user-1"), await status(ADA)]).toEqual(["unknown", "unknown"]);
    await expect(put("summary", [], chat)).rejects.toMatchObject({ code: "forgotten" });
    await put("new", ["user-1"]);
    await addAliases(ctx, "s", "user-1", [ADA]);
    expect([(await erase([ADA])).status, await ids(), await status("user-1")]).toEqual(["complete", [], "erased"]);
  });

  it("keeps earlier bars, lifts none anew for a readmitted person, and bars whom it also names", async () => {
    const { ctx, put, forget, status, erase } = await peopleWorld();
    for (const who of [ADA, BOB, "user-1"]) await put(who, [who]);
    await erase([ADA, BOB]);
    await readmit(ctx, "s", BOB, "operator");

    await forget("s", { everything: true, subject: "user-1" });

    expect(await Promise.all([ADA, BOB, "user-1"].map(status))).toEqual(["erased", "unknown", "erased"]);
  });

  it("leaves a held erasure to bar its person, though it takes them first", async () => {
    const { ctx, put, forget, status, erase, rested, approveShown, outcomes } = await peopleWorld();
    await put("chat", ["user-1"]);
    await put("order", ["guest"]);
    await put("other", [BOB]);
    await addAliases(ctx, "s", "user-1", [ADA]);
    const hold = await placeHold(ctx, "s", { subject: ADA }, "counsel");
    const request = await erase([ADA]);
    await mergePeople(ctx, "s", "user-1", "guest", "operator");
    await releaseHold(ctx, "s", hold.id, "counsel");
    expect((await rested(request)).status).toBe("awaiting");

    await forget("s", { everything: true });
    const ended = await rested(await approveShown(request));

    expect([ended.status, await outcomes(ended)]).toEqual(["complete", ["erased"]]);
    expect(await Promise.all([ADA, "user-1", BOB].map(status))).toEqual(["erased", "erased", "unknown"]);
  });

  it("leaves a later erasure of one of its people to bar them", async () => {
    const { put, forget, status, erase } = await peopleWorld();
    await put("chat", [ADA]);
    await forget("s", { everything: true });

    await erase([ADA]);

    expect(await status(ADA)).toBe("not-found");
  });
});

it("a follow-up is in the history of the person whom it is for, under their other identifiers too", async () => {
  const { ctx } = await missed();

  const { followUps } = await addAliases(ctx, "s", "user-1", [ADA]);

  expect(followUps).toHaveLength(1);
  expect((await lookUpPerson(ctx, "s", "user-1")).entries.map(({ request }) => request.id)).toEqual(followUps);
});
