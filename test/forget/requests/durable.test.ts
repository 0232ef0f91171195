import { describe, expect, it, vi } from "vitest";
import { placeHold, releaseHold } from "../../../lib/features/holds/holds.ts";
import { addDestination } from "../../../lib/features/outside/registration.ts";
import { addAliases } from "../../../lib/features/people/admit.ts";
import { receiptsOf } from "../../../lib/features/receipts/issue.ts";
import { lookUpPerson } from "../../../lib/features/register/entries.ts";
import { listRegister } from "../../../lib/features/register/listing.ts";
import { extendDeadline } from "../../../lib/features/register/overdue.ts";
import { cancel, recordApproval } from "../../../lib/forget/control/decisions.ts";
import { resumeOpenRequests } from "../../../lib/forget/control/resume.ts";
import { everyRequest, getRequest, listRequests, openRequests } from "../../../lib/forget/requests/request-table.ts";
import { requestDisposal } from "../../../lib/forget/requests/submit.ts";
import { DAY, MINUTE } from "../../../lib/kernel/common/time.ts";
import { systemClock } from "../../../lib/kernel/ports/system.ts";
import { destination } from "../../features/outside/destination.ts";
import { ADA, BOB, peopleWorld } from "../../features/people/people.ts";

const FILING = { reason: "CANARY reason", ticket: "T-1" };

async function story() {
  let ahead = 0;
  const world = await peopleWorld({ clock: { ...systemClock, now: () => Date.now() + ahead } });
  const { ctx, work, journal, put } = world;
  await put("chat", [ADA]);
  await put("order", [BOB]);
  return {
    ...world,
    pass: (milliseconds: number) => (ahead += milliseconds),
    loseTables: () => [work, journal].map((table) => table.restore([])),
    approveOnly: ({ id, preview }) =>
      recordApproval(ctx, id, { by: "approver", effect: preview.effect, secondPerson: true }),
  };
}

describe("when the tables are lost", () => {
  it("an approved erasure goes on, and takes its reason with it", async () => {
    const { ctx, ask, approveOnly, loseTables, rested, ids, traces } = await story();
    const request = await approveOnly(await ask([ADA], FILING));
    loseTables();

    await resumeOpenRequests(ctx);

    expect(await rested(request)).toMatchObject({ status: "complete", approval: { by: "approver" } });
    expect(await ids()).toEqual(["order"]);
    expect(traces("CANARY")).toEqual([]);
  });

  it.each(["begin", "seal", "retire", "switchImage", "dispose"] as const)(
    "an erasure that has come to %s gets its one receipt",
    async (step) => {
      const { ctx, before, erase, loseTables, ids } = await story();
      before(step, async () => loseTables());

      const request = await erase([ADA], FILING);

      expect(request).toMatchObject({ status: "complete", results: [{ generation: 2 }] });
      expect(await receiptsOf(ctx, request.id)).toHaveLength(1);
      expect(await ids()).toEqual(["order"]);
    },
  );

  it("a held erasure keeps its reason, and ends when the hold does", async () => {
    const { ctx, erase, loseTables, rested, ids, traces } = await story();
    const hold = await placeHold(ctx, "s", { id: "chat" }, "counsel");
    const request = await erase([ADA], FILING);
    loseTables();

    await rested(await requestDisposal(ctx, "s"));
    expect((await listRegister(ctx, "s")).items).toMatchObject([{ ...FILING, request: { status: "held" } }]);
    loseTables();
    await releaseHold(ctx, "s", hold.id, "counsel");

    expect((await rested(request)).status).toBe("complete");
    expect(await ids()).toEqual(["order"]);
    expect(traces("CANARY")).toEqual([]);
  });

  it("the register lists and finds what it did before", async () => {
    const { ctx, ask, erase, loseTables, approveShown, rested } = await story();
    await addAliases(ctx, "s", ADA, ["ada-1"]);
    await erase([ADA], FILING);
    const waiting = await ask([BOB], { ticket: "T-2", regime: "ccpa" });
    await extendDeadline(ctx, waiting.id, "officer");
    const questions = [
      async () => (await listRegister(ctx, "s")).items,
      async () => (await listRegister(ctx, "s", { open: true })).items,
      async () => (await listRegister(ctx, "s", { ticket: "t-1" })).items,
      async () => (await lookUpPerson(ctx, "s", BOB)).entries,
      async () => (await lookUpPerson(ctx, "s", "ada-1")).entries,
    ];
    const shown = (entries) => entries.map(({ request, ...entry }) => [entry, request.id, request.status]);

    for (const question of questions) {
      const answer = shown(await question());
      loseTables();
      expect(shown(await question())).toEqual(answer);
      expect(answer).not.toEqual([]);
    }
    expect((await rested(await approveShown(waiting))).status).toBe("complete");
  });

  it("an erasure waits until a destination has its URL again", async () => {
    const { ctx, before, erase, loseTables, rested } = await story();
    const cache = await destination((url) => addDestination(ctx, "s", { name: "cache", url, by: "admin" }));
    before("dispose", async () => loseTables());

    const request = await erase([ADA]);
    expect(request).toMatchObject({ status: "disposing", blocker: { code: "destination_unavailable" } });
    await addDestination(ctx, "s", { name: "cache", url: cache.url, by: "admin" });

    expect((await rested(request)).status).toBe("complete");
    expect(cache.purges).toHaveLength(1);
  });
});

describe("when the work table is rolled back", () => {
  it("no request is shown, approved or run in a state that it has left", async () => {
    const { ctx, work, ask, approveOnly, rested, ids } = await story();
    const request = await ask([ADA]);
    const awaiting = work.snapshot();
    await approveOnly(request);
    const approved = work.snapshot();
    await rested(await cancel(ctx, request.id, "requester"));

    work.restore(awaiting);
    await expect(approveOnly(request)).rejects.toMatchObject({ code: "wrong_status" });
    work.restore(approved);
    await resumeOpenRequests(ctx);

    expect((await rested(request)).status).toBe("cancelled");
    expect(await ids()).toEqual(["chat", "order"]);
  });

  it("a disposal spares the reason of an open request that the table lacks", async () => {
    const { ctx, work, ask, rested, traces } = await story();
    await openRequests(ctx, "s");
    const snapshot = work.snapshot();
    await ask([ADA], FILING);
    work.restore(snapshot);

    await rested(await requestDisposal(ctx, "s"));

    expect(traces("CANARY reason")).toHaveLength(1);
  });

  it.each([
    ["the next owner of the folder", ({ ctx }) => listRequests({ ...ctx, processName: "next" }, "s")],
    ["a listing some minutes later", ({ ctx, pass }) => pass(6 * MINUTE) && listRequests(ctx, "s")],
    ["whoever needs every request", ({ ctx }) => everyRequest(ctx, "s")],
  ])("%s finds old requests that have changed, and new ones", async (_, look) => {
    const world = await story();
    const { ctx, work, ask, rested, pass } = world;
    const old = await ask([ADA]);
    pass(100 * DAY);
    await openRequests(ctx, "s");
    const snapshot = work.snapshot();
    await rested(await cancel(ctx, old.id, "requester"));
    const recent = await ask([BOB]);
    work.restore(snapshot);

    await look(world);

    expect((await listRequests(ctx, "s")).items).toMatchObject([{ id: recent.id }, { status: "cancelled" }]);
  });
});

describe("the witness", () => {
  it("takes five versions of a Forget, and none with a task token", async () => {
    const { witness, ask, approveShown, rested } = await story();
    const request = await ask([ADA]);
    await rested(await approveShown(request));

    const versions = [...witness.objects].filter(([key]) => key.startsWith("request-versions/"));
    expect(versions.map(([, bytes]) => JSON.parse(bytes.toString()).status)).toEqual([
      "previewing",
      "awaiting",
      "approved",
      "running",
      "complete",
    ]);
    expect(versions.filter(([, bytes]) => bytes.includes(request.token))).toEqual([]);
  });

  it("has an approval before the table does", async () => {
    const { ctx, work, witness, ask, approveOnly } = await story();
    const request = await ask([ADA]);

    vi.spyOn(witness, "put").mockRejectedValueOnce(new Error("unreachable"));
    await expect(approveOnly(request)).rejects.toThrow("unreachable");
    expect((await getRequest(ctx, request.id)).status).toBe("awaiting");

    vi.spyOn(work, "put").mockRejectedValueOnce(new Error("unreachable"));
    await expect(approveOnly(request)).rejects.toThrow("unreachable");
    expect((await approveOnly(request)).status).toBe("approved");
  });

  it("is not listed for old requests that have ended", async () => {
    const { ctx, witness, erase, pass } = await story();
    await erase([ADA]);
    pass(100 * DAY);
    await listRequests(ctx, "s");
    pass(DAY);
    const list = vi.spyOn(witness, "list");

    expect((await listRequests(ctx, "s")).items).toHaveLength(1);
    expect(list).not.toHaveBeenCalled();
  });
});
