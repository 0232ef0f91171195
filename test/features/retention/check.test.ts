import { importJWK, jwtVerify } from "jose";
import { describe, expect, it } from "vitest";
import { tick } from "../../../lib/app/schedule.ts";
import { placeHold } from "../../../lib/features/holds/holds.ts";
import { CHECK_TYPE, checkStore, listChecks } from "../../../lib/features/retention/check.ts";
import { noteRound } from "../../../lib/features/retention/visits.ts";
import { DAY, HOUR } from "../../../lib/kernel/common/time.ts";
import { START, tenant } from "./tenant.ts";

const DUE = START + 30 * DAY;

async function withChat() {
  const acme = await tenant();
  await acme.set({ prefixes: [{ prefix: "chat/", period: "30d" }] });
  await acme.save("chat/1");
  const tickAt = async (time: number) => {
    acme.setTime(time);
    await tick(acme.ctx);
    await acme.idle();
  };
  const failuresAt = async (time: number) => {
    acme.setTime(time);
    return (await checkStore(acme.ctx, "acme")).failures;
  };
  await tickAt(START);
  return { ...acme, tickAt, failuresAt, checks: () => listChecks(acme.ctx, "acme", 100) };
}

describe("retention_in_force", () => {
  it("keeps signed evidence once a day", async () => {
    const acme = await withChat();
    for (let hour = 1; hour <= 36; hour++) await acme.tickAt(START + hour * HOUR);
    const checks = await acme.checks();
    expect(checks.map(({ at, passed }) => [(at - START) / HOUR, passed])).toEqual([
      [36, true],
      [12, true],
      [0, true],
    ]);
    const key = await importJWK(await acme.ctx.keys.publicKey(), "ES256");
    const { payload } = await jwtVerify(checks[0].jws, key, { typ: CHECK_TYPE });
    expect(payload).toMatchObject({ check: "retention_in_force", store: "acme", passed: true, overdue: 0 });
  });

  it("fails when no sweep has finished for over three hours", async () => {
    const acme = await withChat();
    expect(await acme.failuresAt(START + 3 * HOUR)).toEqual([]);
    expect(await acme.failuresAt(START + 3 * HOUR + 1)).toEqual(["sweep_stopped"]);
    expect(acme.logs).toContainEqual({ event: "retention_check_failed", store: "acme", code: "sweep_stopped" });
  });

  it("fails when something has been due for over three hours, unless it is held", async () => {
    const acme = await withChat();
    await noteRound(acme.ctx, "sweep", DUE + 8 * HOUR);
    expect(await acme.failuresAt(DUE + 3 * HOUR)).toEqual([]);
    expect(await acme.failuresAt(DUE + 3 * HOUR + 1)).toEqual(["overdue"]);
    await placeHold(acme.ctx, "acme", { everything: true }, "counsel");
    expect(await acme.failuresAt(DUE + 8 * HOUR)).toEqual([]);
    expect((await acme.checks())[0]).toMatchObject({ overdue: 0, skipped: 1 });
  });

  it("notices a lost work table and mends it, so that data still expires on time", async () => {
    const acme = await withChat();
    acme.work.restore([]);
    await acme.tickAt(START + HOUR);
    expect((await acme.checks())[0]).toMatchObject({ passed: false, failures: ["schedule_lost"] });
    await acme.sweepAt(DUE);
    expect(await acme.ids()).toEqual([]);
  });

  it("mends a table that was rolled back to before a period was shortened", async () => {
    const acme = await withChat();
    const earlier = acme.work.snapshot();
    await acme.set({ prefixes: [{ prefix: "chat/", period: "2d" }] });
    acme.work.restore(earlier);
    await acme.tickAt(START + DAY);
    await acme.sweepAt(START + 2 * DAY);
    expect(await acme.ids()).toEqual([]);
  });

  it("is not needed for a sweep by hand to find the stores of a lost table", async () => {
    const acme = await withChat();
    acme.work.restore([]);
    await acme.sweepAt(DUE);
    expect(await acme.ids()).toEqual([]);
  });

  it("fails for a store that cannot be read", async () => {
    const acme = await withChat();
    acme.content.restore(new Map());
    acme.content.list = () => Promise.reject(new Error("down"));
    await acme.tickAt(START + DAY);
    expect((await acme.checks())[0]).toMatchObject({ passed: false, failures: ["unreadable"] });
  });
});
