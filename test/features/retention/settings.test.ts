import { describe, expect, it } from "vitest";
import { changeSettings, getSettings, settingsHistory } from "../../../lib/features/retention/settings.ts";
import { DAY, HOUR } from "../../../lib/kernel/common/time.ts";
import { START, tenant } from "./tenant.ts";

const rule = (prefix: string, period: string | null) => ({ prefixes: [{ prefix, period }] });

describe("retention settings", () => {
  it("shows what would fall due, and shortens only with that preview's confirmation", async () => {
    const acme = await tenant();
    await acme.set(rule("chat/", "1y"));
    await acme.save("summary/1", [await acme.save("chat/1")]);
    acme.setTime(START + 40 * DAY);
    const change = (period, confirmation?) =>
      changeSettings(acme.ctx, "acme", rule("chat/", period), { by: "admin", confirmation });

    const preview = await change("30d");
    expect(preview).toMatchObject({ applied: false, outlook: { artifacts: 1, derived: 1, items: [{ id: "chat/1" }] } });
    const { confirmation } = preview as { confirmation: string };
    await acme.sweepAt(START + 40 * DAY);
    expect(await acme.ids()).toHaveLength(2);

    await expect(change("1d", confirmation)).rejects.toMatchObject({ code: "stale_confirmation" });
    acme.setTime(START + 40 * DAY + HOUR + 1);
    await expect(change("30d", confirmation)).rejects.toMatchObject({ code: "stale_confirmation" });
    acme.setTime(START + 40 * DAY + HOUR);
    expect(await change("30d", confirmation)).toMatchObject({ applied: true });
    await acme.sweepAt(START + 40 * DAY + HOUR);
    expect(await acme.ids()).toEqual([]);
  });

  it.each([
    ["a longer period", { documents: "3y" }, true],
    ["no period", { documents: null }, true],
    ["a longer period for a longer prefix", rule("chat/new/", "2y"), true],
    ["a first period", { messages: "9y" }, false],
    ["a shorter period", { documents: "23mo" }, false],
    ["handing ids back to a shorter prefix", rule("chat/kept/", null), false],
    ["closure", { closedAt: START }, false],
    ["becoming a demo", { demo: true }, false],
  ])("%s applies at once: %j, %s", async (_, changes, applied) => {
    const acme = await tenant();
    await acme.set({
      documents: "2y",
      prefixes: [
        { prefix: "chat/", period: "30d" },
        { prefix: "chat/kept/", period: "5y" },
      ],
    });
    expect(await changeSettings(acme.ctx, "acme", changes, { by: "admin" })).toMatchObject({ applied });
  });

  it.each([
    [{ documents: "11mo" }, "period_too_short"],
    [{ messages: "soon" }, "invalid_period"],
    [rule("forgetgate/evidence/", "1d"), "reserved_id"],
    [rule("never-set/", null), "unknown_prefix"],
    [{ closedAt: START / 1000 }, "invalid_time"],
    [{ prefixes: Array.from({ length: 101 }, (_, index) => ({ prefix: `${index}/`, period: "1d" })) }, "limit"],
  ])("refuses bad change %#", async (changes, code) => {
    const acme = await tenant();
    await expect(acme.set(changes)).rejects.toMatchObject({ code });
    expect(await settingsHistory(acme.ctx, "acme", 10)).toEqual([]);
  });

  it("keeps settings and their history without either table", async () => {
    const acme = await tenant();
    await acme.set({ documents: "1y" });
    acme.setTime(START + DAY);
    await changeSettings(acme.ctx, "acme", { documents: "2y" }, { by: "second" });
    acme.work.restore([]);
    acme.journal.restore([]);
    expect(await settingsHistory(acme.ctx, "acme", 10)).toMatchObject([
      { by: "second", at: START + DAY, settings: { documents: "2y" } },
      { by: "admin", at: START, settings: { documents: "1y" } },
    ]);
  });

  it("keeps a prefix's text only where a Forget reaches it, and its period afterwards", async () => {
    const acme = await tenant();
    await acme.set(rule("sample-person/", "1d"));
    expect((await getSettings(acme.ctx, "acme")).prefixes).toEqual([{ prefix: "sample-person/", period: "1d" }]);
    expect(acme.traces("sample-person").filter((place) => !acme.content.objects.has(place))).toEqual([]);

    await acme.forget("acme", { everything: true });
    expect(acme.traces("sample-person")).toEqual([]);
    expect((await getSettings(acme.ctx, "acme")).prefixes).toEqual([{ period: "1d" }]);
    await acme.save("sample-person/1");
    await acme.sweepAt(START + DAY);
    expect(await acme.ids()).toEqual([]);
  });
});
