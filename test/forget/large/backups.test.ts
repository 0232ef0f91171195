import { describe, expect, it, vi } from "vitest";
import { backupId } from "../../../lib/features/backups/backup-id.ts";
import { check } from "../../../lib/features/health/check.ts";
import { intakeFigures } from "../../../lib/features/receipts/statements.ts";
import { retryRequest } from "../../../lib/forget/control/resume.ts";
import { everyRequest, getRequest } from "../../../lib/forget/requests/request-table.ts";
import { submitRequest } from "../../../lib/forget/requests/submit.ts";
import { sum } from "../../../lib/kernel/common/collections.ts";
import { PARTITIONS } from "../../../lib/kernel/ports/partitions.ts";
import { enter } from "../../../lib/storage/journal/gate.ts";
import { poolKindOf } from "../../../lib/storage/layout.ts";
import { latest } from "../../../lib/store/reads/list.ts";
import { readMany } from "../../../lib/store/reads/read.ts";
import { saveMany } from "../../../lib/store/saves/save.ts";
import { BASE_KINDS, keyMatches } from "../../support/object-kinds.ts";
import { largeStore, personOf, type Traffic } from "./large-store.ts";

const FILE = "a large file ".padEnd(5000, "#");

const pooledBytes = ({ written }: Traffic) => sum(written, ([key, size]) => (poolKindOf(key) ? size : 0));

async function agedStore(people: number, tuning = {}) {
  const store = await largeStore(tuning);
  const { ctx, content, saveNotes, age, dropCaches } = store;
  await saveNotes([1], () => FILE);
  await age(people, 3);
  const kept = async () => (await enter(ctx, "s")).backups.map(({ image }) => image.name);
  return {
    ...store,
    kept,
    async expectBackupsWhole() {
      for (const name of await kept()) {
        expect(await check(ctx, "s", { deep: true, backup: backupId("s", name) })).toMatchObject({ damaged: 0 });
      }
    },
    loseContent() {
      content.objects.clear();
      dropCaches();
    },
  };
}

describe("a backup of a large store", () => {
  it("copies nothing when nothing is new, and under a tenth after 1% of new data", async () => {
    const { backUp, saveNotes, cleanUp, measure, expectBackupsWhole } = await agedStore(100);
    const full = await measure(backUp);
    const repeated = await measure(backUp);
    await saveNotes([1, 2]);
    await cleanUp();
    await saveNotes([3]);
    const small = await measure(backUp);

    expect(pooledBytes(repeated.backups)).toBe(0);
    expect(pooledBytes(small.backups)).toBeLessThan(pooledBytes(full.backups) / 10);
    expect(small.content.requests).toBeLessThan(full.content.requests / 4);
    await expectBackupsWhole();
  });

  it("lists the backups' pool once, and still drops just the backup that has lost an object", async () => {
    const { backups, backUp, saveNotes, kept, expectBackupsWhole } = await agedStore(10);
    for (const person of [1, 2, 3]) {
      await saveNotes([person]);
      await backUp();
    }
    const [first, second, third] = await kept();
    backups.objects.delete(`packs/s/${second}/0`);
    const list = vi.spyOn(backups, "list");

    await backUp();

    expect(list.mock.calls.filter(([prefix]) => prefix === "packs/s/")).toHaveLength(1);
    expect(await kept()).toEqual([first, third, expect.any(String)]);
    await expectBackupsWhole();
  });

  it("copies no more after a Forget than the Forget wrote", async () => {
    const { backUp, erase, measure, expectBackupsWhole } = await agedStore(40);
    await backUp();

    const { content, backups } = await measure(() => erase(7));

    const pooled = ({ written }: Traffic) => [...written.keys()].filter(poolKindOf).length;
    expect(pooled(content)).toBeGreaterThan(0);
    expect(pooled(backups)).toBe(pooled(content));
    await expectBackupsWhole();
  });

  it("does not copy a large payload again when its run has been merged", async () => {
    const { age, backUp, runs, measure, expectBackupsWhole } = await agedStore(6);
    await backUp();
    const [{ name }] = await runs();
    await age(6, 6);

    const { backups } = await measure(backUp);

    expect((await runs()).map((run) => run.name)).not.toContain(name);
    expect([...backups.written.keys()].filter((key) => poolKindOf(key) === "payload")).toEqual([]);
    await expectBackupsWhole();
  });

  it("outlives the backups that it shares with, and restores the whole store", async () => {
    const store = await agedStore(30);
    await store.backUp();
    const [first] = await store.kept();
    for (let round = 0; round < 6; round++) {
      await store.saveNotes([round + 2, round + 3]);
      if (round % 2 === 0) await store.cleanUp();
      if (round === 1) await store.erase(20);
      await store.backUp();
      await store.expectBackupsWhole();
      await store.expectNoStrays();
    }
    expect(await store.kept()).not.toContain(first);
    expect(store.backups.keysBelow(`packs/s/${first}/`)).not.toEqual([]);

    store.loseContent();
    await store.restore();

    await store.expectWhole();
    await store.expectNoStrays();
  });

  it("keeps a recent write that the store has lost, until a Forget reaches it there", async () => {
    const { ctx, content, saveNotes, backUp, erase, traces, dropCaches, expectBackupsWhole } = await agedStore(10);
    const before = content.snapshot();
    const [doomed] = await saveNotes([3]);
    const [spared] = await saveNotes([4]);
    await backUp();
    content.restore(before);
    // With the writers' notes, the loss would be seen and the Forget would wait for a restore.
    for (const { partition, key } of await ctx.work.query(PARTITIONS.imageNotes("s")))
      await ctx.work.delete(partition, key);
    dropCaches();

    expect((await erase(3)).status).toBe("complete");

    expect([doomed.id, doomed.payload].flatMap(traces)).toEqual([]);
    expect(traces(spared.payload)).toHaveLength(1);
    await expectBackupsWhole();
  });
});

describe("a backup of a store that is read whole", () => {
  const smallStore = () => agedStore(30, { wholeReadBytes: Infinity });

  it("shares nothing with a backup that stays", async () => {
    const { backUp, measure } = await smallStore();
    const [first, second] = [await measure(backUp), await measure(backUp)];
    expect(second.backups.written.size).toBe(first.backups.written.size);
  });

  it("takes over from those that a Forget has outdated, and reads all that it takes", async () => {
    const { backups, backUp, erase, measure, expectNoStrays } = await smallStore();
    const full = await measure(backUp);
    const reads = vi.spyOn(backups, "get");

    const renewal = await measure(() => erase(3));

    expect(pooledBytes(renewal.backups)).toBeLessThan(pooledBytes(full.backups) / 2);
    expect(reads.mock.calls.map(([key]) => key)).toEqual(expect.arrayContaining(backups.keysBelow("packs/")));
    await expectNoStrays();
  });

  it.each(BASE_KINDS)("is whole after a Forget although every %s of the one before had changed", async (kind) => {
    const store = await smallStore();
    const { objects } = store.backups;
    await store.backUp();
    for (const [key, bytes] of objects) if (keyMatches(key, kind)) objects.set(key, Buffer.from(bytes).fill("!", 0, 2));

    expect(await store.erase(3)).toMatchObject({ status: "complete" });

    await store.expectBackupsWhole();
    await store.expectNoStrays();
    store.loseContent();
    await store.restore();
    await store.expectWhole();
  });
});

describe.each(BASE_KINDS)("a backup with every %s damaged", (kind) => {
  it.each(["missing", "changed"])("does not block a Forget when they are %s, and is then replaced", async (how) => {
    const store = await agedStore(10);
    const { ctx, backups, saved, traces } = store;
    await store.backUp();
    await store.saveNotes([...Array(30).keys()]);
    await store.backUp();
    const keys = [...backups.objects.keys()].filter((key) => keyMatches(key, kind));
    expect(keys).not.toEqual([]);
    for (const key of keys) {
      if (how === "missing") backups.objects.delete(key);
      else backups.objects.set(key, Buffer.from(backups.objects.get(key)).fill("!", 0, 2));
    }
    store.dropCaches();

    expect(await store.erase(3)).toMatchObject({ status: "complete" });

    const erased = saved.filter(({ person }) => person === 3);
    expect(erased.flatMap(({ id, payload }) => [id, payload]).flatMap(traces)).toEqual([]);
    // What the new backup shares was not read, so it takes a check to find any damage in that.
    await check(ctx, "s", { deep: true, backup: "latest" });
    await store.backUp();
    await store.expectBackupsWhole();
    await store.expectNoStrays();
    store.loseContent();
    await store.restore();
    await store.expectWhole();
  });
});

describe.each(BASE_KINDS)("a damaged %s that the store has written since its backup", (kind) => {
  it.each(["missing", "changed"])("does not keep an erased person in the backup when it is %s", async (how) => {
    const store = await agedStore(10);
    const { ctx, content, saved, traces } = store;
    await store.backUp();
    const backedUp = [...saved];
    await store.saveNotes([5], (id) => id.padEnd(900, "#"));
    // Enough for a merge, which writes the records of the backup into new objects too.
    const older = new Set(content.objects.keys());
    await store.saveNotes([...Array(60).keys()].map((note) => 20 + (note % 30)));
    await store.cleanUp();
    const fresh = [...content.objects.keys()].filter((key) => keyMatches(key, kind) && !older.has(key));
    expect(fresh).not.toEqual([]);
    // The Forget itself would stop at damage that it meets, so the damage comes when it starts on the backups.
    const { start } = ctx.workflow;
    ctx.workflow.start = async (id, run) => {
      const isRenewal = (await getRequest(ctx, id)).kind === "backup";
      for (const key of isRenewal ? fresh.splice(0).filter((each) => content.objects.has(each)) : []) {
        if (how === "missing") content.objects.delete(key);
        else content.objects.set(key, Buffer.from(content.objects.get(key)).fill("!", 0, 2));
      }
      store.dropCaches();
      return start.call(ctx.workflow, id, run);
    };

    expect(await store.erase(3)).toMatchObject({ status: "complete" });

    const erased = saved.filter(({ person }) => person === 3);
    expect(erased.flatMap(({ id, payload }) => [id, payload]).flatMap(traces)).toEqual([]);
    store.loseContent();
    await store.restore();
    const spared = backedUp.filter(({ person }) => person !== 3);
    const references = spared.map(({ reference }) => reference);
    const read = await readMany({ ...ctx }, "s", references, { rebind: true });
    expect(read.map(({ bytes }) => bytes.toString())).toEqual(spared.map(({ payload }) => payload));
  });
});

describe("a large payload that rots before any backup has it", () => {
  it("fails an ordinary backup, and is counted as lost by the one that follows a Forget", async () => {
    const { ctx, content, backUp, saveNotes, cleanUp, erase, rested, traces } = await agedStore(10);
    await backUp();
    const [{ payload }] = await saveNotes([5], (id) => id.padEnd(900, "#"));
    await cleanUp();
    const [key] = [...content.objects].find(([, body]) => body.toString() === payload);
    content.objects.set(key, Buffer.from(payload).fill("!", 0, 2));

    const ordinary = await rested(await submitRequest(ctx, "s", { kind: "backup", by: "operator" }));
    expect(ordinary).toMatchObject({ status: "failed", blocker: { code: "damaged" } });
    expect(await erase(3)).toMatchObject({ status: "complete" });

    expect(traces("note/3/")).toEqual([]);
    const renewals = (await everyRequest(ctx, "s")).filter(({ requestedBy }) => requestedBy === "policy:renewal");
    expect(renewals).toHaveLength(1);
    expect(intakeFigures(renewals[0].results[0].intake, "backup")).toEqual([["Lost", "1 object"]]);
  });
});

describe("the backup that follows a Forget", () => {
  it("is made despite damage when only the older backup had the person", async () => {
    const { ctx, content, saveNotes, backUp, cleanUp, erase, traces, dropCaches } = await agedStore(10);
    const before = content.snapshot();
    const [doomed] = await saveNotes([77]);
    await backUp();
    content.restore(before);
    for (const { partition, key } of await ctx.work.query(PARTITIONS.imageNotes("s")))
      await ctx.work.delete(partition, key);
    dropCaches();
    const [{ payload }] = await saveNotes([5], (id) => id.padEnd(900, "#"));
    await cleanUp();
    content.objects.delete([...content.objects].find(([, body]) => body.toString() === payload)[0]);

    expect(await erase(77)).toMatchObject({ status: "complete", results: [{ generation: 2 }] });

    expect([doomed.id, doomed.payload].flatMap(traces)).toEqual([]);
  });

  it("leaves nothing of an unreadable recent write that a later Forget reaches", async () => {
    const store = await agedStore(10);
    const { ctx, content, saveNotes, backUp, erase, rested, traces } = store;
    const giveUp: string[] = [];
    await backUp();
    const { start } = ctx.workflow;
    let late: Awaited<ReturnType<typeof saveNotes>>[number];
    ctx.workflow.start = async (id, run) => {
      if (!late && (await getRequest(ctx, id)).kind === "backup") {
        [late] = await saveNotes([5]);
        const [key, body] = [...content.objects].find(([, each]) => each.includes(late.payload));
        content.objects.set(key, Buffer.from(body).fill("!", 0, 8));
        giveUp.push(key);
        store.dropCaches();
      }
      return start.call(ctx.workflow, id, run);
    };

    expect((await erase(3)).status).toBe("complete");
    const { image, generation } = (await enter(ctx, "s")).backups[0];
    const source = { kind: "backup", name: image.name, generation, salvage: false, giveUp } as const;
    const restore = await rested(await submitRequest(ctx, "s", { kind: "restore", by: "operator", source }));
    expect([restore.status, restore.blocker]).toEqual(["complete", undefined]);
    expect((await erase(5)).status).toBe("complete");

    expect(["note/3/", "note/5/", late.payload].flatMap(traces)).toEqual([]);
  });
});

describe("a save that repeats a record, and that only a backup still knows of", () => {
  it.each([
    ["packed", true],
    ["still a recent write", false],
  ])("keeps its time through later backups, when the record was %s", async (_, isPacked) => {
    const { ctx, content, backUp, cleanUp, restore, dropCaches } = await agedStore(10);
    const saveTerms = (payload: string, beside: string) =>
      saveMany(ctx, "s", [
        { id: "terms", payload },
        { id: beside, payload: "" },
      ]);
    const [first] = await saveTerms("first terms", "a");
    await saveTerms("second terms", "b");
    if (isPacked) await cleanUp();
    const before = content.snapshot();
    await saveTerms("first terms", "a");
    await backUp();
    content.restore(before);
    for (const { partition, key } of await ctx.work.query(PARTITIONS.imageNotes("s")))
      await ctx.work.delete(partition, key);
    dropCaches();
    await cleanUp();

    for (let round = 0; round < 4; round++) await backUp();
    await restore();

    expect(await latest({ ...ctx }, "s", "terms")).toMatchObject({ revision: first.revision });
  });

  it("costs the next backup no whole catalog while the store has it too", async () => {
    const { ctx, saved, backUp, cleanUp, measure } = await agedStore(100);
    const [, { id, payload, person }] = saved;
    await saveMany(ctx, "s", [{ id, payload, about: [personOf(person)] }]);
    const full = await measure(backUp);
    await cleanUp();

    expect((await measure(backUp)).content.requests).toBeLessThan(full.content.requests / 4);
  });
});

it("asks for one backup, and then rests, when the backups' disk is full after a Forget", async () => {
  const { ctx, backups, backUp, erase, rested, traces } = await agedStore(10);
  const renewals = async () =>
    (await everyRequest(ctx, "s")).filter(({ requestedBy }) => requestedBy === "policy:renewal");
  await backUp();
  const fullDisk = vi.spyOn(backups, "put").mockRejectedValue(Object.assign(new Error(), { code: "ENOSPC" }));

  const request = await erase(3);

  expect(request).toMatchObject({ status: "disposing", blocker: { code: "ENOSPC", retryAt: expect.any(Number) } });
  expect(await renewals()).toHaveLength(1);
  fullDisk.mockRestore();
  expect(await rested(await retryRequest(ctx, request.id))).toMatchObject({ status: "complete" });
  expect([(await renewals()).length, traces("note/3/")]).toEqual([2, []]);
});
