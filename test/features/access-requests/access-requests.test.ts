import { describe, expect, it } from "vitest";
import { tick } from "../../../lib/app/schedule.ts";
import { beginExport, finishExport } from "../../../lib/features/access-requests/answer.ts";
import { fileAccess } from "../../../lib/features/access-requests/file.ts";
import { planAccessExport } from "../../../lib/features/access-requests/plan.ts";
import { diagnose } from "../../../lib/features/health/doctor.ts";
import { addAliases } from "../../../lib/features/people/admit.ts";
import { previewForget } from "../../../lib/features/preview/explain.ts";
import { entryOf, lookUpPerson } from "../../../lib/features/register/entries.ts";
import { listRegister } from "../../../lib/features/register/listing.ts";
import { getRequest } from "../../../lib/forget/requests/request-table.ts";
import { DAY } from "../../../lib/kernel/common/time.ts";
import { ADA, BOB, peopleWorld } from "../people/people.ts";

const filing = { reason: `CANARY: ${ADA} asks about chat/7`, ticket: "CANARY-42" };

async function accessWorld() {
  const world = await peopleWorld();
  const { ctx, put } = world;
  await addAliases(ctx, "s", "user-1", [ADA]);
  await put("chat/7", [ADA]);
  return {
    ...world,
    file: (who: string, given = {}) => fileAccess(ctx, "s", who, "requester", given),
    async answer({ id }) {
      const { end } = await planAccessExport(ctx, "s", { request: id });
      const { handover } = await beginExport(ctx, "s", "reader", { plan: end.plan, included: 0, filing: {} });
      await finishExport(ctx, "s", handover, false);
      return world.rested(await finishExport(ctx, "s", handover, false));
    },
  };
}

describe("an access request", () => {
  it("that is overdue raises the alarm and is named by the doctor, until it is answered", async () => {
    const { ctx, file, answer, logs } = await accessWorld();
    const request = await file(ADA, { receivedAt: Date.now() - 40 * DAY });
    const findings = async () => (await diagnose(ctx, "s")).findings.map(({ code }) => code);

    await tick(ctx);
    expect(logs.filter(({ event }) => event === "request_overdue")).toMatchObject([{ request: request.id }]);
    expect(await findings()).toContain("request_overdue");

    await answer(request);
    expect(await findings()).not.toContain("request_overdue");
  });

  it("outlives the work table, open or answered", async () => {
    const { ctx, work, file, answer } = await accessWorld();
    const answered = await answer(await file(ADA));
    const open = await file(ADA, filing);

    work.partitions.clear();

    expect((await lookUpPerson(ctx, "s", "user-1")).entries).toMatchObject([
      { request: { id: open.id, status: "open" }, ...filing },
      { request: { id: answered.id }, answer: { exported: 1 } },
    ]);
    expect((await answer(open)).status).toBe("complete");
  });

  it("loses its free text once it is answered", async () => {
    const { file, answer, traces } = await accessWorld();

    await answer(await file(ADA, filing));

    expect([traces("CANARY"), traces(ADA), traces("user-1")]).toEqual([[], [], []]);
  });

  it.each([
    ["another identifier of its person", ADA, { subject: "user-1" }, true],
    ["the whole store", ADA, { everything: true }, true],
    ["its identifier, which found nobody", BOB, { subject: BOB }, undefined],
  ])("loses its free text to an erasure of %s, and still needs an answer", async (_, who, roots, askerErased) => {
    const { ctx, file, answer, forget, traces } = await accessWorld();
    const request = await file(who, filing);
    await forget("s", { subject: "user-9" });
    expect(traces("CANARY")).toHaveLength(1);

    expect((await forget("s", roots)).status).toBe("complete");

    expect(traces("CANARY")).toEqual([]);
    expect(await entryOf(ctx, await getRequest(ctx, request.id))).toMatchObject({ endedAt: undefined, askerErased });
    expect((await listRegister(ctx, "s", { ticket: filing.ticket, open: true })).items).toHaveLength(1);
    expect((await answer(request)).register.answer).toMatchObject({ known: false, exported: 0 });
  });

  it("is named by the preview of its person's erasure, while it is open", async () => {
    const { ctx, put, file, answer } = await accessWorld();
    await put("chat/8", [ADA, BOB]);
    const request = await file(ADA);
    const unanswered = async (subject: string) => (await previewForget(ctx, "s", { subject })).unanswered;

    expect([await unanswered("user-1"), await unanswered(BOB)]).toEqual([[request.id], undefined]);
    await answer(request);
    expect(await unanswered("user-1")).toBeUndefined();
  });

  it("is refused for a broken address that stands for nobody", async () => {
    const { file } = await accessWorld();

    await expect(file(`${ADA}, ${BOB}`)).rejects.toMatchObject({ code: "invalid_identifier" });
  });

  it("cannot be closed by a listing that was not followed to its end", async () => {
    const { ctx, put, file } = await accessWorld();
    await put("chat/8", [ADA, BOB]);
    const { id } = await file(ADA);
    const begin = (plan: string, included = 0) => beginExport(ctx, "s", "reader", { plan, included, filing: {} });

    const first = await planAccessExport(ctx, "s", { request: id, limit: 1 });
    await expect(begin(first.next)).rejects.toMatchObject({ code: "invalid_input" });
    const { end } = await planAccessExport(ctx, "s", { cursor: first.next });
    await expect(begin(end.plan, 2)).rejects.toMatchObject({ code: "invalid_input" });
    await expect(finishExport(ctx, "s", end.plan, false)).rejects.toMatchObject({ code: "invalid_input" });

    const closed = await finishExport(ctx, "s", (await begin(end.plan)).handover, false);
    expect(closed.register.answer).toMatchObject({ exported: 1, withheld: 1 });
  });

  it("is in one history with a long list that names its person by another identifier", async () => {
    const { ctx, file, ask } = await accessWorld();
    const access = await file(ADA);
    const list = await ask([...Array.from({ length: 70 }, (_, index) => `p${index}`), ADA]);

    const { entries } = await lookUpPerson(ctx, "s", "user-1");

    expect(entries.map(({ request }) => request.id)).toEqual([list.id, access.id]);
    expect(entries[0].people).toEqual(entries[1].people);
  });
});
