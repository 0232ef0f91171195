import { describe, expect, it } from "vitest";
import { finishDocument } from "../../../lib/features/evidence/finish.ts";
import { getMessage, recordMessage } from "../../../lib/features/evidence/messages.ts";
import { getDocument } from "../../../lib/features/evidence/record.ts";
import { recordsPage } from "../../../lib/features/retention/records.ts";
import { changeSettings, getSettings, settingsHistory } from "../../../lib/features/retention/settings.ts";
import { upcoming } from "../../../lib/features/retention/upcoming.ts";
import { visitSoon } from "../../../lib/features/retention/visits.ts";
import { DAY, HOUR } from "../../../lib/kernel/common/time.ts";
import { append } from "../../../lib/storage/journal/journal.ts";
import { pinJson } from "../../../lib/storage/journal/pins.ts";
import { START, tenant } from "./tenant.ts";

const notice = { kind: "notice", to: "reader@example.com", body: "Sample notice" } as const;
const day = (days: number) => START + days * DAY;

describe("closure", () => {
  it("takes each finished document at its period's end or after 30 days, and says which", async () => {
    const acme = await tenant();
    await acme.set({ documents: "1y" });
    const old = await acme.document({ outcome: "void" });
    acme.setTime("2031-03-01");
    const [recent, exempt] = [
      await acme.document({ outcome: "void" }),
      await acme.document({ outcome: "void", exempt: true }),
    ];
    const open = await acme.document();
    const before = await getDocument(acme.ctx, "acme", recent);
    await acme.set({ closedAt: Date.parse("2031-03-01") });
    const reasons = () => Promise.all([old, recent, exempt, open].map(acme.reasonOf));

    await acme.sweepAt("2031-03-30T23:59:59.999Z");
    expect(await reasons()).toEqual(["retention", undefined, undefined, undefined]);
    await acme.sweepAt("2031-03-31");
    expect(await reasons()).toEqual(["retention", "closure", "closure", undefined]);
    const after = await getDocument(acme.ctx, "acme", recent);
    expect([after.trail, after.certificate.hash]).toEqual([before.trail, before.certificate.hash]);
  });

  it("takes an undelivered message", async () => {
    const acme = await tenant();
    const { id } = await recordMessage(acme.ctx, "acme", notice, "app");
    await acme.set({ closedAt: START });
    await acme.sweepAt(day(30) - 1);
    expect((await getMessage(acme.ctx, "acme", id)).redaction).toBeUndefined();
    await acme.sweepAt(day(30));
    expect((await getMessage(acme.ctx, "acme", id)).redaction?.reason).toBe("closure");
  });

  it.each([29, 50])("gives what is finished or recorded on day %i its own 30 days to be downloaded", async (late) => {
    const acme = await tenant();
    const document = await acme.document();
    await acme.set({ closedAt: START });
    await acme.sweepAt(day(late));
    await finishDocument(acme.ctx, "acme", document, { outcome: "void" }, "app");
    acme.setTime(day(late + 1));
    const message = await recordMessage(acme.ctx, "acme", notice, "app");
    const downloaded = async (type) => (await recordsPage(acme.ctx, "acme", type)).items[0];

    await acme.sweepAt(day(late + 30) - 1);
    expect(await downloaded("document")).toMatchObject({ personal: { title: "Sample" } });
    await acme.sweepAt(day(late + 30));
    expect(await acme.reasonOf(document)).toBe("closure");
    expect(await downloaded("message")).toMatchObject({ personal: { body: notice.body } });
    await acme.sweepAt(day(late + 31));
    expect((await getMessage(acme.ctx, "acme", message.id)).redaction?.reason).toBe("closure");
    await expect(downloaded("message")).rejects.toMatchObject({ code: "download_ended" });
  });

  // Each change is the day on which it is made, and the closing day that it sets.
  it.each<[string, number, ...[number, number | null | undefined][]]>([
    ["a date in the past", 30, [0, -400]],
    ["a date in the future", 130, [0, 100]],
    ["a future date moved into the past", 80, [0, 100], [50, -400]],
    ["a future date moved nearer", 90, [0, 100], [50, 60]],
    ["a running closure moved back", 30, [0, 0], [20, -400]],
    ["a running closure moved on", 40, [0, 0], [20, 10]],
    ["a running closure put off and brought back", 55, [0, 0], [20, 100], [25, 0]],
    ["reopening, and closing on the old date", 55, [0, 0], [20, null], [25, 0]],
    ["another setting changed meanwhile", 30, [0, -400], [20, undefined]],
  ])("after %s, previews, states and keeps day %i as the end", async (_, end, ...changes) => {
    const acme = await tenant();
    const id = await acme.document({ outcome: "void" });
    for (const [today, closing] of changes) {
      await acme.sweepAt(day(today));
      const change = closing === undefined ? { messages: "9y" } : { closedAt: closing === null ? null : day(closing) };
      const first = await changeSettings(acme.ctx, "acme", change, { by: "admin" });
      if ("outlook" in first) expect(first.outlook.documents).toBe(0);
      expect((await acme.set(change)).settings).toEqual(first.settings);
    }

    expect((await getSettings(acme.ctx, "acme")).downloadUntil).toBe(day(end));
    expect((await settingsHistory(acme.ctx, "acme", 1))[0].settings.downloadUntil).toBe(day(end));
    expect((await upcoming(acme.ctx, "acme", 365)).items).toMatchObject([{ id, dueAt: day(end) }]);
    await acme.sweepAt(day(end) - 1);
    expect((await recordsPage(acme.ctx, "acme", "document")).items[0].personal).toBeDefined();
    await acme.sweepAt(day(end) + HOUR);
    expect(await acme.reasonOf(id)).toBe("closure");
  });

  it("gives 30 days to a backdated closure as version 0.1.0 stored it", async () => {
    const acme = await tenant(day(-500));
    const id = await acme.document({ outcome: "void" });
    const policy = { prefixes: [], demo: false, closedAt: day(-400) };
    const retention = await pinJson(acme.ctx, "acme", { format: 1, policy, by: "admin", at: START });
    await append(acme.ctx, "acme", () => ({ kind: "retention", retention }));
    await visitSoon(acme.ctx, "acme");

    await acme.sweepAt(day(30) - 1);
    expect(await acme.reasonOf(id)).toBeUndefined();
    await acme.sweepAt(day(30));
    expect(await acme.reasonOf(id)).toBe("closure");
  });

  it("allows the download until the 30 days end", async () => {
    const acme = await tenant();
    const id = await acme.document({ outcome: "void" });
    await acme.set({ closedAt: START });
    acme.setTime(START + 30 * DAY - 1);
    expect((await recordsPage(acme.ctx, "acme", "document")).items).toEqual([await getDocument(acme.ctx, "acme", id)]);
    acme.setTime(START + 30 * DAY);
    await expect(recordsPage(acme.ctx, "acme", "document")).rejects.toMatchObject({ code: "download_ended" });
  });

  it("can be taken back", async () => {
    const acme = await tenant();
    const id = await acme.document({ outcome: "void" });
    await acme.set({ closedAt: START });
    await acme.sweepAt(START + 29 * DAY);
    await acme.set({ closedAt: null });
    await acme.sweepAt(START + 31 * DAY);
    expect(await acme.reasonOf(id)).toBeUndefined();
  });
});
