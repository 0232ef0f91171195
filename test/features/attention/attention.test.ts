import { cpSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it, vi } from "vitest";
import { tick } from "../../../lib/app/schedule.ts";
import { collect } from "../../../lib/client/calls/pages.ts";
import { storesInNeed } from "../../../lib/features/attention/list.ts";
import { connect } from "../../../lib/index.ts";
import { DAY, HOUR } from "../../../lib/kernel/common/time.ts";
import { PARTITIONS } from "../../../lib/kernel/ports/partitions.ts";
import { systemClock } from "../../../lib/kernel/ports/system.ts";
import { countedProcess } from "../../support/round-trips.ts";
import { scratchFolder } from "../../support/scratch.ts";
import { connected } from "../transfer/fixtures.ts";

async function setUp() {
  const clock = { time: Date.parse("2030-03-10T12:00:00Z"), step: 0 };
  const now = () => (clock.time += clock.step);
  const product = await connected({ clock: { now, sleep: () => systemClock.sleep(1) } });
  const { client, ctx, content } = product;
  const withNote = async (name: string) => {
    await client.store(name).save("note", `text of ${name}`);
    return client.store(name);
  };
  return {
    ...product,
    clock,
    withNote,
    needs: async (as = client) =>
      (await as.attention()).stores.map(({ store, needs }) => `${store}: ${needs.map(({ kind }) => kind)}`),
    close: async (name: string) => (await withNote(name)).setRetention({ closedAt: clock.time }, { confirm: true }),
    loseWrites: (name: string) => content.purge(`images/${name}/`, (key) => key.includes("/tail/")),
    async passDay() {
      for (const wait of [0, DAY]) {
        clock.time += wait;
        await tick(ctx);
        await ctx.workflow.idle();
      }
    },
  };
}

describe("what needs attention", () => {
  it("lists each need, most urgent first, and no store that has none", async () => {
    const { client, withNote, needs, close, loseWrites, corrupt } = await setUp();
    await withNote("fine");
    await close("a-closing");
    await (await withNote("b-waiting")).forget({ ids: ["note"] });
    const late = await (await withNote("d-late")).forget(
      { ids: ["note"] },
      { regime: "gdpr", receivedAt: Date.UTC(2029, 0, 5) },
    );
    await (await withNote("e-later")).forget({ ids: ["note"] }, { regime: "gdpr", receivedAt: Date.UTC(2028, 0) });
    await withNote("f-lost");
    await loseWrites("f-lost");
    const blocked = await withNote("c-blocked");
    await blocked.save("other", "other");
    corrupt("content", "text of c-blocked");
    await expect(blocked.forget({ ids: ["other"] }, { approve: true })).rejects.toMatchObject({ code: "damaged" });

    expect(await needs()).toEqual([
      "c-blocked: lost,blocked",
      "f-lost: lost",
      "e-later: overdue,waiting",
      "d-late: overdue,waiting",
      "b-waiting: waiting",
      "a-closing: closing",
    ]);
    const [overdue] = (await client.attention()).stores[3].needs;
    expect(overdue).toMatchObject({ count: 1, request: late.id, at: Date.UTC(2029, 1, 6) - 1 });
  });

  it("lists tasks to erase by hand until they are done, though their requests are complete and the flags are lost", async () => {
    const { ctx, client, clock, withNote, needs, passDay } = await setUp();
    const store = await withNote("clinic");
    await store.save("other", "other");
    await store.addDestination("paper");
    expect(await needs()).toEqual([]);
    const first = await store.forget({ ids: ["note"] }, { approve: true });
    clock.time += HOUR;
    await store.forget({ ids: ["other"] }, { approve: true });

    expect((await client.attention()).stores[0].needs).toMatchObject([{ kind: "tasks", count: 2, request: first.id }]);
    expect((await store.doctor()).findings).toMatchObject([{ code: "tasks_open", severity: "notice" }]);
    for (const { key } of await ctx.work.query(PARTITIONS.attention, {}))
      await ctx.work.delete(PARTITIONS.attention, key);
    await passDay();
    expect(await needs()).toEqual(["clinic: tasks"]);

    for (const { id } of await collect(store.copies())) await store.markDestroyed(id);
    clock.time += HOUR;
    expect([await needs(), await ctx.work.query(PARTITIONS.attention, {})]).toEqual([[], []]);
  });

  it("makes as many requests among 200 stores as among 5, and as few again once the needs are met", async () => {
    const { ctx, client, clock, withNote, close } = await setUp();
    const cost = async () => {
      await client.attention();
      const counted = countedProcess(ctx);
      return (await counted.roundTrips(() => storesInNeed(counted.ctx, () => true))).flat().length;
    };
    for (const name of ["a", "b", "c"]) await withNote(name);
    const ofNone = await cost();
    await close("closing");
    const request = await (await withNote("waiting")).forget({ ids: ["note"] });
    const amongFew = await cost();

    for (let index = 0; index < 195; index++) await withNote(`quiet-${index}`);
    expect(await cost()).toBe(amongFew);
    expect([ofNone, amongFew < 25]).toEqual([4, true]);

    await client.store("closing").setRetention({ closedAt: null });
    await client.store("waiting").cancel(request);
    await ctx.workflow.idle();
    clock.time += HOUR;
    expect(await cost()).toBe(ofNone);
  });

  it("shows a caller only their own stores", async () => {
    const { clientOf, withNote, needs, close } = await setUp();
    await close("mine");
    await close("theirs");
    await (await withNote("mine-too")).forget({ ids: ["note"] });
    const as = (...grants) => clientOf({ principal: "p", grants, selfApproval: "never" });

    expect(await needs(as({ store: "mine", role: "read" }))).toEqual(["mine: closing"]);
    expect(await as().attention()).toEqual({ stores: [], total: 0, unexamined: 0 });
  });

  it("shows a closure whose process died as soon as the journal had it", async () => {
    const { witness, work, needs, close, withNote } = await setUp();
    await withNote("s");
    await needs();
    const put = witness.put.bind(witness);
    vi.spyOn(witness, "put").mockImplementation(async (key, body, options) => {
      const outcome = await put(key, body, options);
      if (Buffer.from(body).includes('"kind":"retention"')) vi.spyOn(work, "put").mockRejectedValue(new Error("died"));
      return outcome;
    });
    await expect(close("s")).rejects.toThrow("died");
    vi.restoreAllMocks();

    expect(await needs()).toEqual(["s: closing"]);
  });

  it("keeps the flag of a closure that is not in the journal yet", async () => {
    const { journal, needs, close, withNote } = await setUp();
    await withNote("s");
    await needs();
    const put = journal.put.bind(journal);
    vi.spyOn(journal, "put").mockImplementationOnce(async (item, condition) => {
      expect(await needs()).toEqual([]);
      return put(item, condition);
    });
    await close("s");

    expect(await needs()).toEqual(["s: closing"]);
  });

  it("shows a failed scrub until a restore has repaired the store", async () => {
    const { withNote, needs, corrupt } = await setUp();
    const store = await withNote("s");
    await store.cleanup();
    await store.backup();
    expect(await needs()).toEqual([]);
    corrupt("content", "text of s");

    expect(await store.scrub()).toMatchObject({ passed: false });
    expect(await needs()).toEqual(["s: lost"]);
    expect((await store.upkeep()).scrub.last).toMatchObject({ finished: true, passed: false });

    await store.restore("latest");
    expect(await needs()).toEqual([]);
  });

  it.each([
    ["a read", ({ store }) => expect(store.get("note")).rejects.toMatchObject({ code: "damaged" })],
    ["the doctor", ({ store }) => store.doctor()],
    ["a check", ({ store }) => store.check()],
    ["the daily pass", ({ passDay }) => passDay()],
  ])("shows lost writes that only %s has met", async (_, meet) => {
    const world = await setUp();
    await world.withNote("s");
    expect(await world.needs()).toEqual([]);
    await world.loseWrites("s");

    await meet(world);

    expect((await world.needs())[0]).toMatch(/^s: lost/);
  });

  it("shows a store whose gate denies access, and the others too", async () => {
    const { witness, withNote, needs, close } = await setUp();
    const store = await withNote("s");
    await close("closing");
    await needs();
    await witness.purge("journal/s/");
    await expect(store.status()).rejects.toMatchObject({ code: "witness_missing" });

    expect(await needs()).toEqual(["s: denied", "closing: closing"]);
  });

  it("finds every need again after the table is lost, in several calls if one has no time", async () => {
    const { client, clock, work, withNote, needs, close } = await setUp();
    for (let index = 0; index < 20; index++) await withNote(`quiet-${index}`);
    await close("z-closing");
    await (await withNote("waiting")).forget({ ids: ["note"] });
    await needs();
    work.partitions.clear();

    clock.step = 200;
    expect((await client.attention()).unexamined).toBe(6);
    clock.step = 0;

    expect(await needs()).toEqual(["waiting: waiting", "z-closing: closing"]);
  });

  it("finds a closure by the next day if only its flag was lost, and says when it is over", async () => {
    const { clock, work, needs, close, passDay } = await setUp();
    await close("s");
    await needs();
    work.partitions.delete(PARTITIONS.attention);

    await passDay();
    expect(await needs()).toEqual(["s: closing"]);
    clock.time += 30 * DAY;
    expect(await needs()).toEqual(["s: closed"]);
  });

  it.each([1, 2, 3, 4])("agrees with the requests and events of a data folder of format %i", async (format) => {
    const home = join(scratchFolder(), "home");
    cpSync(join(import.meta.dirname, `../../fixtures/home-${format}`), home, { recursive: true });
    const client = await connect(home);
    try {
      const { stores } = await client.attention();
      for (const name of await client.stores()) {
        const store = client.store(name);
        const kinds = stores.find((each) => each.store === name)?.needs.map(({ kind }) => kind) ?? [];
        const statuses = (await collect(store.requests())).map(({ status }) => status);
        expect(kinds.includes("waiting")).toBe(statuses.includes("awaiting") || statuses.includes("open"));
        expect(kinds.includes("held")).toBe(statuses.includes("held"));
        expect(kinds.some((kind) => kind.startsWith("clos"))).toBe((await store.retention()).closedAt !== undefined);
        const began = await collect(store.events({ newGenerations: true }));
        expect(new Set(began.map(({ generation }) => generation)).size).toBe((await store.status()).generation);
      }
      expect(stores.length).toBeGreaterThan(0);
    } finally {
      await client.close();
    }
  });
});
