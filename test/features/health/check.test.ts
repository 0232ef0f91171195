import { describe, expect, it } from "vitest";
import { tick } from "../../../lib/app/schedule.ts";
import { encodeRecords, WIRE_FORMAT } from "../../../lib/features/transfer/wire.ts";
import { systemClock } from "../../../lib/kernel/ports/system.ts";
import { revision } from "../../kernel/graft/fixtures.ts";
import { connected, folderOf } from "../transfer/fixtures.ts";

const many = Array.from({ length: 60 }, (_, n) => revision(`r${n}`, `text ${n};`.padEnd(n === 0 ? 900 : 300)));

describe("check", () => {
  it.each([
    ["pack", "missing"],
    ["payload", "missing"],
    ["leaf", "unreadable"],
    ["node", "unreadable"],
    ["tableNode", "unreadable"],
    ["descriptor", "unreadable"],
  ])("finds from the structure alone that %s is gone", async (part, fault) => {
    const { store, content, keys } = await connected();
    await store.import(await folderOf(many));
    content.objects.delete(keys("content", part)[0]);

    const { intact, damage } = await store.check();

    expect([intact, damage[0].fault]).toEqual([false, fault]);
  });

  it("finds changed bytes only when deep, over as many calls as it takes", async () => {
    let skew = 0;
    let step = 0;
    const now = () => {
      skew += step;
      return Date.now() + skew;
    };
    const { store, corrupt } = await connected({ clock: { ...systemClock, now } });
    await store.import(await folderOf(many));
    for (const n of [0, 7, 59]) corrupt("content", `text ${n};`);
    const pauses = [];
    step = 20_000;

    const report = await store.check({ deep: true, onProgress: (read) => pauses.push(read) });

    expect(await store.check()).toMatchObject({ intact: true, read: 0 });
    expect(report).toMatchObject({ intact: false, read: 60, damaged: 3 });
    expect(report.damage.map(({ name }) => name).sort()).toEqual(["r0", "r59", "r7"]);
    expect(pauses.length).toBeGreaterThan(1);
  });
});

describe("the schedule", () => {
  async function withDeadImage() {
    const time = { hours: 0 };
    const product = await connected({ clock: { ...systemClock, now: () => Date.now() + time.hours * 3_600_000 } });
    const { store, content, ctx } = product;
    await store.save("note", "canary");
    const old = [...content.objects];
    await product.forget("s", { ids: ["note"] });
    const tracesAt = async (hours: number) => {
      time.hours = hours;
      await tick(ctx);
      await ctx.workflow.idle();
      return product.traces("canary");
    };
    await tracesAt(0);
    for (const [key, body] of old) content.objects.set(key, body);
    return { ...product, tracesAt };
  }

  it("disposes of a dead image within a day", async () => {
    const { tracesAt } = await withDeadImage();

    expect(await tracesAt(1)).not.toEqual([]);
    expect(await tracesAt(25)).toEqual([]);
  });

  it("disposes of one at once after a journal rebuild", async () => {
    const { tracesAt, journal, store } = await withDeadImage();
    journal.partitions.clear();

    expect(await store.status()).toMatchObject({ generation: 2 });
    expect(await tracesAt(1)).toEqual([]);
  });

  it("disposes of the parts of an import that never finished", async () => {
    const { tracesAt, client } = await withDeadImage();
    const { staging } = await client.call("startStaging", { store: "s", format: WIRE_FORMAT });
    await client.call(
      "stagePart",
      { store: "s", staging, part: 0 },
      { body: encodeRecords([revision("x", "canary")]) },
    );

    expect(await tracesAt(25)).toEqual([]);
  });
});
