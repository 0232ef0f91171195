import { describe, expect, it } from "vitest";
import { seqKey } from "../../../lib/storage/journal/entry.ts";
import { admit, enter } from "../../../lib/storage/journal/gate.ts";
import { setLimits } from "../../../lib/store/access/stores.ts";
import { read } from "../../../lib/store/reads/read.ts";
import { save } from "../../../lib/store/saves/save.ts";
import { breakDown, intercept } from "../../forget/faults/intercept.ts";
import { story } from "../../forget/faults/story.ts";

const witnessKey = (seq: number) => `journal/s/${seqKey(seq)}`;

describe("an entry counts only when the witness holds the same bytes", () => {
  it.each(["rolled back", "emptied"])("rebuilds a journal that was %s, and serves no old image", async (harm) => {
    const { ctx, journal, content, forgetNote, note, kept, text } = await story();
    const old = { rows: harm === "emptied" ? [] : journal.snapshot(), objects: content.snapshot() };
    await forgetNote();
    const current = journal.snapshot();
    journal.restore(old.rows);
    content.restore(new Map([...old.objects, ...content.objects]));

    await expect(read({ ...ctx }, "s", note)).rejects.toMatchObject({ code: "generation_retired" });
    expect(journal.snapshot()).toEqual(current);
    expect(await text(kept)).toBe("survivor");
  });

  it("puts a head there that its appender did not live to offer", async () => {
    const { ctx, witness, journal } = await story();
    intercept(witness, "put", /^journal/, breakDown);
    await expect(setLimits(ctx, "s", { maxObjects: 5 })).rejects.toThrow("unavailable");
    expect(witness.objects.has(witnessKey(2))).toBe(false);

    expect((await enter(ctx, "s")).limits.maxObjects).toBe(5);
    expect(witness.objects.get(witnessKey(2)).toString()).toBe(await journal.get("s", seqKey(2)));
  });

  it("replaces a head that differs from the witness's", async () => {
    const { ctx, journal } = await story();
    await setLimits(ctx, "s", { maxObjects: 5 });
    const value = await journal.get("s", seqKey(2));
    journal.set({ partition: "s", key: seqKey(2), value: value.replace('"maxObjects":5', '"maxObjects":6') });

    expect((await enter(ctx, "s")).limits.maxObjects).toBe(5);
    expect(await journal.get("s", seqKey(2))).toBe(value);
  });

  it("appends again when a rollback let its entry win a place that the witness had filled", async () => {
    const { ctx, journal } = await story();
    const old = journal.snapshot();
    intercept(journal, "put", /maxObjects/, async (proceed) => {
      await setLimits(ctx, "s", { maxDecisions: 7 });
      journal.restore(old);
      return proceed();
    });
    expect(await setLimits(ctx, "s", { maxObjects: 5 })).toMatchObject({ maxObjects: 5, maxDecisions: 7 });
    expect((await enter(ctx, "s")).seq).toBe(3);
  });

  it("takes an append between its two reads for a race, not for a rollback", async () => {
    const { ctx, journal, logs } = await story();
    intercept(journal, "query", /^s$/, async (proceed) => {
      const rows = await proceed();
      await setLimits(ctx, "s", { maxObjects: 5 });
      return rows;
    });
    expect((await enter({ ...ctx }, "s")).seq).toBe(2);
    expect(logs.map(({ event }) => event)).not.toContain("journal_stale");
  });

  it("rebuilds from a listing that skips an entry", async () => {
    const { ctx, journal, witness, forgetNote } = await story();
    await forgetNote();
    journal.restore([]);
    intercept(witness, "list", /^journal/, async (proceed) => (await proceed()).toSpliced(2, 1));
    expect((await enter(ctx, "s")).generation).toBe(2);
  });
});

describe("the gate fails closed", () => {
  const edit = (witness, seq) =>
    witness.objects.set(witnessKey(seq), Buffer.from(`${witness.objects.get(witnessKey(seq))} `));

  it.each([
    ["an unreachable journal", "journal_unavailable", (w) => intercept(w.journal, "query", /./, breakDown, Infinity)],
    ["an unreachable witness", "journal_unavailable", (w) => intercept(w.witness, "get", /./, breakDown, Infinity)],
    ["an emptied witness", "witness_missing", (w) => w.witness.objects.clear()],
    ["a lost journal and witness", "witness_missing", (w) => [w.witness.objects.clear(), w.journal.restore([])]],
    [
      "a lost journal and a gap in the witness",
      "witness_missing",
      (w) => [w.witness.objects.delete(witnessKey(3)), w.journal.restore([])],
    ],
    ["a lost journal and an edited witness", "witness_damaged", (w) => [edit(w.witness, 3), w.journal.restore([])]],
    [
      "another handle key",
      "wrong_key",
      (w) => Object.assign(w.ctx, { keys: { handleKey: async () => Buffer.alloc(32) } }),
    ],
  ])("on %s, for readers, writers and anyone else", async (_, code, harm) => {
    const world = await story();
    const { ctx, forgetNote, kept, text, put, content } = world;
    await forgetNote();
    expect(await text(kept)).toBe("survivor");
    const objects = content.snapshot();
    harm(world);

    await expect(text(kept)).rejects.toMatchObject({ code, category: "refused" });
    await expect(put("new", "x")).rejects.toMatchObject({ code });
    expect(await admit(ctx, { store: "s", purpose: "job" })).toMatchObject({ allow: false, code });
    expect(content.snapshot()).toEqual(objects);
  });

  it("refuses a save when the tombstones cannot be read", async () => {
    const { ctx, forgetNote, witness } = await story();
    await forgetNote();
    const [{ digest }] = (await enter(ctx, "s")).tombstones;
    witness.objects.delete(`pins/s/${digest}`);
    await expect(save({ ...ctx }, "s", { id: "CANARY/note", payload: "CANARY note" })).rejects.toMatchObject({
      code: "witness_damaged",
    });
  });
});
