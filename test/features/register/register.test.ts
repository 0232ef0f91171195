import Papa from "papaparse";
import { describe, expect, it } from "vitest";
import { tick } from "../../../lib/app/schedule.ts";
import { dueAt } from "../../../lib/features/register/deadline.ts";
import { entryOf } from "../../../lib/features/register/entries.ts";
import { registerCsv } from "../../../lib/features/register/export.ts";
import { fileRequest } from "../../../lib/features/register/file-request.ts";
import { listRegister } from "../../../lib/features/register/listing.ts";
import { extendDeadline, warnOfOverdue } from "../../../lib/features/register/overdue.ts";
import { cancel, reject } from "../../../lib/forget/control/decisions.ts";
import { DAY } from "../../../lib/kernel/common/time.ts";
import { systemClock } from "../../../lib/kernel/ports/system.ts";
import { enter } from "../../../lib/storage/journal/gate.ts";
import { saveMany } from "../../../lib/store/saves/save.ts";
import { ADA, BOB, peopleWorld } from "../people/people.ts";

const filing = { reason: `CANARY: ${ADA} wrote about chat/7`, ticket: "CANARY-42" };

describe("a due date", () => {
  it.each([
    ["gdpr", "2030-03-15T23:30Z", false, "2030-04-15"],
    ["gdpr", "2030-01-31", false, "2030-02-28"],
    ["gdpr", "2032-01-31", false, "2032-02-29"],
    ["gdpr", "2030-01-31", true, "2030-04-30"],
    ["ccpa", "2030-01-01", false, "2030-02-15"],
    ["ccpa", "2030-01-01", true, "2030-04-01"],
  ] as const)("under %s from %s (extended: %s) is %s", (regime, received, extended, due) => {
    const extension = extended ? { by: "officer", at: 0 } : undefined;

    const time = dueAt({ regime, receivedAt: Date.parse(received), extension, hasNote: false });

    expect(new Date(time).toISOString()).toBe(`${due}T23:59:59.999Z`);
  });

  it("that has passed is logged once a day and shown, unless the person was told of an extension in time", async () => {
    let ahead = 0;
    const { ctx, put, ask, logs } = await peopleWorld({ clock: { ...systemClock, now: () => Date.now() + ahead } });
    await put("chat", [ADA]);
    const { id } = await ask([ADA], { receivedAt: Date.now() - 40 * DAY });
    await ask([BOB], { receivedAt: Date.now() - 40 * DAY, regime: "ccpa" });
    const warnings = () => logs.filter(({ event }) => event === "request_overdue");

    await tick(ctx);
    await tick(ctx);
    expect(warnings()).toMatchObject([{ request: id }]);
    expect((await listRegister(ctx, "s", { overdue: true })).items).toMatchObject([{ request: { id } }]);
    ahead = DAY;
    await warnOfOverdue(ctx);
    expect(warnings()).toHaveLength(2);

    await expect(extendDeadline(ctx, id, "officer")).rejects.toMatchObject({ code: "extension_too_late" });
    await extendDeadline(ctx, id, "officer", Date.now() - 20 * DAY);
    expect((await listRegister(ctx, "s", { overdue: true })).items).toEqual([]);
  });

  it.each([Date.now() + 3 * DAY, Date.now() / 1000])(
    "cannot count from the future or from seconds (%#)",
    async (receivedAt) => {
      const { put, ask } = await peopleWorld();
      await put("chat", [ADA]);

      await expect(ask([ADA], { receivedAt })).rejects.toMatchObject({ code: "invalid_date" });
    },
  );
});

describe("free text", () => {
  it.each(["complete", "rejected", "cancelled"])(
    "is gone once its request is %s, which its ticket still finds",
    async (end) => {
      const { ctx, put, ask, approveShown, rested, traces } = await peopleWorld();
      await put("chat/7", [ADA]);
      const request = await ask([ADA], filing);
      expect(await entryOf(ctx, request)).toMatchObject(filing);
      expect(traces("CANARY")).toEqual([`notes/s/${request.id}/note`]);

      const act = { complete: (_, id) => approveShown({ id }), rejected: reject, cancelled: cancel }[end];
      await rested(await act(ctx, request.id, "approver"));

      expect([traces("CANARY"), traces(ADA)]).toEqual([[], []]);
      const { items } = await listRegister(ctx, "s", { ticket: "canary-42" });
      expect(items).toMatchObject([{ request: { id: request.id, status: end } }]);
      expect(items[0].reason).toBeUndefined();
    },
  );

  it("outlasts the replacements of other requests", async () => {
    const { ctx, put, ask, erase } = await peopleWorld();
    await put("chat", [ADA]);
    const waiting = await ask([ADA], filing);

    await erase([BOB], { reason: "other" });

    expect(await entryOf(ctx, waiting)).toMatchObject(filing);
  });

  it("is gone even if there was nothing left to erase", async () => {
    const { put, erase, traces, outcomes } = await peopleWorld();
    await put("chat", [ADA]);
    await erase([ADA]);

    const repeat = await erase([ADA], filing);

    expect([repeat.status, await outcomes(repeat), traces("CANARY")]).toEqual(["complete", ["already-erased"], []]);
  });
});

describe("the register", () => {
  it("erases 200 people in one replacement, with an outcome each", async () => {
    const { ctx, erase, outcomes, ids } = await peopleWorld();
    const people = Array.from({ length: 200 }, (_, index) => `p${index}@example.org`);
    const items = [...people.slice(0, 150), BOB].map((who, index) => ({
      id: `chat/${index}`,
      payload: "x",
      about: [who],
    }));
    await saveMany(ctx, "s", items);

    const request = await erase(people);

    expect(await outcomes(request)).toEqual([...Array(150).fill("erased"), ...Array(50).fill("nothing-found")]);
    expect([(await enter(ctx, "s")).generation, await ids()]).toEqual([2, ["chat/150"]]);
  });

  it("exports a row for each person, with no free text and no formula", async () => {
    const { ctx, put, rested, approveShown } = await peopleWorld();
    await put("chat", [ADA]);
    await rested(await approveShown(await fileRequest(ctx, "s", { subjects: [ADA, BOB] }, "=1+1\nx", filing)));
    await rested(await fileRequest(ctx, "s", { subject: "user-3" }, "requester", filing));

    const csv = registerCsv((await listRegister(ctx, "s")).items, { header: true });

    expect(csv).not.toMatch(/CANARY|example\.org/);
    expect(Papa.parse(csv, { header: true, skipEmptyLines: true }).data).toMatchObject([
      { status: "awaiting", outcome: "" },
      { requested_by: "'=1+1\nx", approved_by: "approver", regime: "gdpr", outcome: "erased", revisions_removed: "1" },
      { outcome: "nothing-found", overdue: "false" },
    ]);
  });
});
