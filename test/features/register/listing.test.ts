import { describe, expect, it } from "vitest";
import { fileAccess } from "../../../lib/features/access-requests/file.ts";
import { markDestroyed } from "../../../lib/features/outside/copies.ts";
import { addDestination, removeDestination } from "../../../lib/features/outside/registration.ts";
import { previewForget } from "../../../lib/features/preview/explain.ts";
import { entryOf } from "../../../lib/features/register/entries.ts";
import { registerCsv } from "../../../lib/features/register/export.ts";
import { listRegister } from "../../../lib/features/register/listing.ts";
import { outsideSystemsOf } from "../../../lib/features/register/outside-systems.ts";
import { extendDeadline } from "../../../lib/features/register/overdue.ts";
import { reject } from "../../../lib/forget/control/decisions.ts";
import { DAY } from "../../../lib/kernel/common/time.ts";
import { systemClock } from "../../../lib/kernel/ports/system.ts";
import { ADA, BOB, peopleWorld } from "../people/people.ts";

describe("a listing of the register", () => {
  /** Four old requests, and then 405 newer ones, of which every second has ended. */
  async function busyRegister() {
    let now = Date.UTC(2030, 5, 15);
    const { ctx, put } = await peopleWorld({ clock: { ...systemClock, now: () => now } });
    await put("chat", [ADA]);
    const file = async (daysAgo: number) => {
      now += 1;
      return (await fileAccess(ctx, "s", ADA, "clerk", { receivedAt: now - daysAgo * DAY })).id;
    };
    const [soon, overdue, late, longOverdue] = [await file(28), await file(40), await file(50), await file(60)];
    await reject(ctx, late, "officer", "duplicate");
    const [open, ended] = [[], []];
    for (let index = 0; index < 405; index++) (index % 2 ? ended : open).push(await file(0));
    for (const id of ended) await reject(ctx, id, "officer");
    const firstPage = async (query) => (await listRegister(ctx, "s", query)).items.map(({ request }) => request.id);
    const all = async (query, after?: string) => {
      const { items, next } = await listRegister(ctx, "s", { ...query, after });
      return [...items.map(({ request }) => request.id), ...(next ? await all(query, next) : [])];
    };
    return { soon, overdue, late, longOverdue, open, ended, firstPage, all };
  }

  it("has old matches on its first page", async () => {
    const { soon, overdue, late, longOverdue, firstPage } = await busyRegister();

    expect(await firstPage({ overdue: true })).toEqual([longOverdue, late, overdue]);
    expect(await firstPage({ overdue: true, open: true, order: "oldest" })).toEqual([overdue, longOverdue]);
    expect(await firstPage({ overdue: true, order: "due" })).toEqual([longOverdue, overdue, late]);
    expect(await firstPage({ overdue: true, status: "rejected" })).toEqual([late]);
    expect(await firstPage({ dueSoon: true })).toEqual([soon]);
  });

  it("gives each request once, in each order, across pages", async () => {
    const { soon, overdue, late, longOverdue, open, ended, all } = await busyRegister();
    const oldestFirst = [soon, overdue, late, longOverdue, ...open, ...ended].sort();
    const byDue = [longOverdue, overdue, soon, ...open];

    expect(await all({})).toEqual(oldestFirst.toReversed());
    expect(await all({ order: "oldest" })).toEqual(oldestFirst);
    expect(await all({ order: "due" })).toEqual([...byDue, ...ended.toReversed(), late]);
    expect(await all({ order: "due", open: true })).toEqual(byDue);
  });
});

describe("a request's dates", () => {
  it.each([
    ["Australia/Sydney", "2030-01-31T22:00Z", "2030-02-01", "2030-03-01", "2030-03-01T12:59:59.999Z"],
    ["America/Los_Angeles", "2030-02-01T03:00Z", "2030-01-31", "2030-02-28", "2030-03-01T07:59:59.999Z"],
  ])("are those of %s, where it was filed", async (timeZone, now, received, due, dueAt) => {
    const { ctx, put } = await peopleWorld({ clock: { ...systemClock, now: () => Date.parse(now) } });
    await put("chat", [ADA]);

    const entry = await entryOf(ctx, await fileAccess(ctx, "s", ADA, "clerk", { timeZone }));

    expect(new Date(entry.dueAt).toISOString()).toBe(dueAt);
    expect(registerCsv([entry], { header: false })).toContain(`${received},${due}`);
  });

  it("allow a notice dated today in Sydney, and none dated after the last day in Los Angeles", async () => {
    const { ctx, put } = await peopleWorld({ clock: { ...systemClock, now: () => Date.parse("2030-03-01T22:00Z") } });
    await put("chat", [ADA]);
    const sydney = await fileAccess(ctx, "s", ADA, "clerk", { timeZone: "Australia/Sydney" });
    const receivedAt = Date.parse("2030-01-28T20:00Z");
    const { id } = await fileAccess(ctx, "s", ADA, "clerk", { receivedAt, timeZone: "America/Los_Angeles" });
    const extend = (request: string, date: string) => extendDeadline(ctx, request, "officer", Date.parse(date), "UTC");

    await expect(extend(sydney.id, "2030-03-03")).rejects.toMatchObject({ code: "invalid_date" });
    expect((await extend(sydney.id, "2030-03-02")).register.extension).toBeDefined();
    await expect(extend(id, "2030-03-01")).rejects.toMatchObject({ code: "extension_too_late" });
    expect((await extend(id, "2030-02-28")).register.extension).toBeDefined();
  });
});

it("keeps a manual task outstanding until it is done, though its destination is removed", async () => {
  const { ctx, put, erase } = await peopleWorld();
  await put("chat", [ADA]);
  await put("other", [BOB]);
  await addDestination(ctx, "s", { name: "crm", by: "admin" });
  const request = await erase([ADA]);
  await addDestination(ctx, "s", { name: "later", by: "admin" });
  await markDestroyed(ctx, "s", (await removeDestination(ctx, "s", "crm", "admin")).id, "admin");
  const standing = async () => ({
    listed: (await listRegister(ctx, "s", { outstanding: true })).items.map(({ request: { id } }) => id),
    inPreview: (await previewForget(ctx, "s", { subject: BOB })).outside.copies.count,
    systems: (await outsideSystemsOf(ctx, request)).map(({ name, state }) => `${name} ${state}`),
  });

  expect(await standing()).toEqual({
    listed: [request.id],
    inPreview: 1,
    systems: ["later not-called", "crm task-open"],
  });
  await markDestroyed(ctx, "s", (await entryOf(ctx, request)).tasks[0].id, "admin");
  expect(await standing()).toEqual({ listed: [], inPreview: 0, systems: ["later not-called", "crm task-done"] });
});
