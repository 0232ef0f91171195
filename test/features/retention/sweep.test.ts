import { describe, expect, it, vi } from "vitest";
import { tick } from "../../../lib/app/schedule.ts";
import { placeHold, releaseHold } from "../../../lib/features/holds/holds.ts";
import { previewSweep, previewSweeps, sweep } from "../../../lib/features/retention/sweep.ts";
import { enroll, plannedVisit, planVisit, RETENTION_JOB } from "../../../lib/features/retention/visits.ts";
import { DEFAULT_CASCADE_LIMIT, submitOnce, submitRequest } from "../../../lib/forget/requests/submit.ts";
import { DAY, HOUR } from "../../../lib/kernel/common/time.ts";
import { markDue } from "../../../lib/storage/due-index.ts";
import { enter } from "../../../lib/storage/journal/gate.ts";
import { ensureStore } from "../../../lib/store/access/stores.ts";
import { accept } from "../../../lib/store/decisions/decide.ts";
import { saveMany } from "../../../lib/store/saves/save.ts";
import { START, tenant } from "./tenant.ts";

const chat = (period = "30d") => ({ prefixes: [{ prefix: "chat/", period }] });

describe("the sweep", () => {
  it("expires nothing unless a period is set", async () => {
    const acme = await tenant();
    await acme.save("chat/1");
    const document = await acme.document({ outcome: "void" });
    await acme.sweepAt("2090-01-01");
    expect([await acme.ids(), await acme.reasonOf(document)]).toEqual([["chat/1"], undefined]);
  });

  it("expires a revision at the end of its period, with what derives from it, and not a moment before", async () => {
    const acme = await tenant();
    await acme.set(chat());
    const first = await acme.save("chat/1");
    await acme.save("invoice/1");
    acme.setTime(START + DAY);
    await acme.save("summary/1", [first]);
    await acme.save("chat/2");
    await acme.sweepAt(START + 30 * DAY - 1);
    expect(await acme.ids()).toHaveLength(4);
    await acme.sweepAt(START + 30 * DAY);
    expect(await acme.ids()).toEqual(["chat/2", "invoice/1"]);
    expect(await acme.requests()).toMatchObject([{ status: "complete", requestedBy: "policy:retention" }]);
  });

  it("gives an id the period of its longest prefix, and leaves the product's own artifacts alone", async () => {
    const acme = await tenant();
    await acme.set({
      prefixes: [
        { prefix: "", period: "1d" },
        { prefix: "légal/", period: "1y" },
      ],
    });
    for (const id of ["a", "légal/1", "légal"]) await acme.save(id);
    const document = await acme.document({ outcome: "void" });
    await acme.sweepAt(START + 2 * DAY);
    expect([await acme.ids(), await acme.reasonOf(document)]).toEqual([["légal/1"], undefined]);
  });

  it("expires on time in a tenant that has written nothing for years", async () => {
    const acme = await tenant();
    await acme.set(chat("7y"));
    await acme.save("chat/1");
    for (const time of [START, "2033-01-01", "2037-03-10T11:59:59.999Z"]) await acme.sweepAt(time);
    expect(await acme.ids()).toEqual(["chat/1"]);
    await acme.sweepAt("2037-03-10T12:00:00Z");
    expect(await acme.ids()).toEqual([]);
  });

  it("does not miss what is saved after a sweep", async () => {
    const acme = await tenant();
    await acme.set({ prefixes: [...chat("1mo").prefixes, { prefix: "log/", period: "9y" }] });
    await acme.save("log/1");
    await acme.sweepAt("2031-01-30T23:00:00Z");
    acme.setTime("2031-01-31T01:00:00Z");
    await acme.save("chat/late");
    await acme.sweepAt("2031-02-28T00:59:59.999Z");
    expect(await acme.ids()).toEqual(["chat/late", "log/1"]);
    await acme.sweepAt("2031-02-28T01:00:00Z");
    expect(await acme.ids()).toEqual(["log/1"]);
  });

  it("skips what is held without asking again and again, and takes it once it is released", async () => {
    const acme = await tenant();
    await acme.set(chat());
    await acme.save("summary/1", [await acme.save("chat/1")]);
    await acme.save("chat/2");
    const hold = await placeHold(acme.ctx, "acme", { id: "summary/1" }, "counsel");
    for (let hour = 0; hour < 4; hour++) await acme.sweepAt(START + 30 * DAY + hour * HOUR);
    expect(await acme.ids()).toEqual(["chat/1", "summary/1"]);
    expect(await acme.requests()).toMatchObject([{ status: "complete" }]);
    await releaseHold(acme.ctx, "acme", hold.id, "counsel");
    await acme.sweepAt(START + 30 * DAY + 4 * HOUR);
    expect(await acme.ids()).toEqual([]);
  });

  it("leaves a stream to an approver, in one request that holds up nothing else", async () => {
    const acme = await tenant();
    await acme.set(chat());
    const decision = { stream: "s", key: "k", actor: "a", reason: "r", purpose: "p", expected: null };
    await accept(acme.ctx, "acme", { ...decision, roots: [await acme.save("chat/1")] });
    await acme.save("chat/2");
    for (let hour = 0; hour < 3; hour++) await acme.sweepAt(START + 30 * DAY + hour * HOUR);
    const requests = await acme.requests();
    expect(requests.map(({ status }) => status).sort()).toEqual(["awaiting", "complete"]);
    expect(await acme.ids()).toEqual(["chat/1"]);

    await acme.set(chat("1y"));
    expect((await acme.requests()).map(({ status }) => status).sort()).toEqual(["cancelled", "complete"]);
  });

  it("goes on with an approved request that a document kept, once that document has gone", async () => {
    const acme = await tenant();
    await acme.set(chat());
    const source = await acme.save("chat/1");
    const decision = { stream: "s", key: "k", actor: "a", reason: "r", purpose: "p", expected: null };
    await accept(acme.ctx, "acme", { ...decision, roots: [source] });
    await acme.sweepAt(START + 30 * DAY);
    const [request] = await acme.requests();
    await acme.document({ outcome: "expired", dependencies: [source] });
    expect((await acme.rested(await acme.approveShown(request))).status).toBe("held");
    await acme.forget("acme", { subject: "signer@example.com" });

    await acme.sweepAt(START + 30 * DAY + HOUR);

    expect((await acme.rested(request)).status).toBe("complete");
    expect(await acme.ids()).toEqual([]);
  });

  it("leaves a very large cascade to an approver, and only the roots that cause it", async () => {
    const acme = await tenant();
    await acme.set(chat());
    const dependencies = [await acme.save("chat/1")];
    await acme.save("chat/2");
    const derived = Array.from({ length: DEFAULT_CASCADE_LIMIT + 1 }, (_, index) => ({
      id: `d/${index}`,
      payload: "",
      dependencies,
    }));
    await saveMany(acme.ctx, "acme", derived);
    acme.setTime(START + 30 * DAY);
    expect((await previewSweep(acme.ctx, "acme")).outlook.items).toMatchObject([
      { id: "chat/1", standing: "approval" },
      { id: "chat/2", standing: "free" },
    ]);
  });

  it("comes back at once for what a restore brings", async () => {
    const acme = await tenant();
    await acme.set(chat());
    await acme.save("chat/1");
    await acme.rested(await submitOnce(acme.ctx, "acme", "backup", "admin"));
    await acme.sweepAt(START);
    const { backups, generation } = await enter(acme.ctx, "acme");
    acme.content.restore(new Map());
    acme.setTime(START + DAY);
    const source = { kind: "backup", name: backups[0].image.name, generation, salvage: false } as const;
    await acme.rested(await submitRequest(acme.ctx, "acme", { kind: "restore", by: "admin", source }));
    expect((await plannedVisit(acme.ctx, "acme")).at).toBe(START + DAY);
    await acme.sweepAt(START + 30 * DAY);
    expect(await acme.ids()).toEqual([]);
  });

  it("goes on past a store that fails, and comes back to it", async () => {
    const acme = await tenant();
    await ensureStore(acme.ctx, "zeta");
    for (const store of ["acme", "zeta"]) {
      await acme.set(chat(), store);
      await acme.save("chat/1", [], store);
    }
    const list = acme.content.list.bind(acme.content);
    const outage = vi.spyOn(acme.content, "list");
    outage.mockImplementation((prefix) => (prefix.includes("acme") ? Promise.reject(new Error("down")) : list(prefix)));
    await acme.sweepAt(START + 30 * DAY);
    outage.mockRestore();
    expect([await acme.ids(), await acme.ids("zeta")]).toEqual([["chat/1"], []]);
    expect(acme.logs).toContainEqual({ event: "sweep_finished", stores: 2, requests: 1, failed: 1 });
    await acme.sweepAt(START + 30 * DAY + HOUR);
    expect(await acme.ids()).toEqual([]);
  });

  it("changes nothing in a dry run", async () => {
    const acme = await tenant();
    await acme.set(chat());
    await acme.save("chat/1");
    acme.setTime(START + 30 * DAY);
    const snapshot = () => [acme.work, acme.journal, acme.content, acme.witness].map((place) => place.snapshot());
    const before = snapshot();
    expect((await previewSweeps(acme.ctx)).items).toMatchObject([{ store: "acme", outlook: { artifacts: 1 } }]);
    expect(snapshot()).toEqual(before);
  });

  it("runs once in an hour, however often the schedule ticks", async () => {
    const acme = await tenant();
    for (let minutes = 0; minutes <= 120; minutes += 5) {
      acme.setTime(START + minutes * 60_000);
      await tick(acme.ctx);
    }
    expect(acme.logs.filter(({ event }) => event === "sweep_finished")).toHaveLength(3);
  });

  it("carries on where it had to stop, and only then counts as finished", async () => {
    const acme = await tenant();
    await acme.set(chat());
    await acme.save("chat/1");
    acme.setTime(START + 30 * DAY);
    expect(await sweep(acme.ctx, { mustStop: () => true })).toBe(false);
    expect(acme.logs.filter(({ event }) => event === "sweep_finished")).toEqual([]);
    await acme.sweepAt(START + 30 * DAY + 1);
    expect(await acme.ids()).toEqual([]);
  });

  it("makes as many storage requests for 10 due stores among 10,000 as for the 10 alone", {
    timeout: 60_000,
  }, async () => {
    const requestsWith = async (others: number) => {
      const acme = await tenant();
      const { ctx } = acme;
      for (let number = 0; number < 10; number++) {
        await ensureStore(ctx, `due-${number}`);
        await acme.set(chat(), `due-${number}`);
        await acme.save("chat/1", [], `due-${number}`);
      }
      await acme.sweepAt(START);
      // All that a sweep can see of a store without opening it.
      for (let number = 0; number < others; number++) {
        const store = `quiet-${number}`;
        await enroll(ctx, store);
        await planVisit(ctx, store, await plannedVisit(ctx, store), START + 90 * DAY);
        await markDue(ctx, RETENTION_JOB, store, START + 90 * DAY);
      }
      acme.setTime(START + 30 * DAY);
      const start = vi.spyOn(ctx.workflow, "start").mockResolvedValue();
      const query = [acme.work, acme.journal].map((table) => vi.spyOn(table, "query"));
      const spies = [
        ...[acme.work, acme.journal].flatMap((table) =>
          ["get", "put", "delete"].map((name) => vi.spyOn(table, name as "get")),
        ),
        ...[acme.content, acme.witness].flatMap((bucket) =>
          ["get", "put", "list", "folders"].map((name) => vi.spyOn(bucket, name as "get")),
        ),
      ];
      await sweep(ctx);
      expect(start).toHaveBeenCalledTimes(10);
      const calls = [...query, ...spies].flatMap((spy) => spy.mock.settledResults);
      return { calls: calls.length, rows: calls.flatMap(({ value }) => (Array.isArray(value) ? value : [])).length };
    };
    expect(await requestsWith(9990)).toEqual(await requestsWith(0));
  });
});
