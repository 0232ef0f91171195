import { describe, expect, it } from "vitest";
import { scheduleBackups } from "../../../lib/features/backups/schedule.ts";
import { placeHold, releaseHold } from "../../../lib/features/holds/holds.ts";
import { admit, enter } from "../../../lib/storage/journal/gate.ts";
import { append } from "../../../lib/storage/journal/journal.ts";
import { setLimits } from "../../../lib/store/access/stores.ts";
import { save } from "../../../lib/store/saves/save.ts";
import { installation } from "../../support/installation.ts";

it.each(["begin", "copyRange", "retire"])(
  "denies access when witness and table go back together to a Forget's %s step",
  async (step) => {
    const { ctx, before, forget, journal, witness } = await installation();
    const note = await save(ctx, "s", { id: "note", payload: "private" });
    await save(ctx, "s", { id: "kept", payload: "kept" });
    let rollBack = () => {};
    before(step, async () => {
      const [table, objects] = [journal.snapshot(), witness.snapshot()];
      rollBack = () => void [journal.restore(table), witness.restore(objects)];
    });
    await forget("s", { revisions: [note] });

    rollBack();

    const admission = await admit(ctx, { store: "s", purpose: "restore", generation: 1 });
    expect(admission).toMatchObject({ allow: false, code: "witness_behind" });
  },
);

describe("witness and table that go back together, past an entry that made no image,", () => {
  async function rolledBack(change: (ctx) => Promise<unknown>) {
    const product = await installation();
    const { ctx, journal, witness } = product;
    await save(ctx, "s", { id: "note", payload: "private" });
    await placeHold(ctx, "s", { id: "note" }, "counsel").then(({ id }) => releaseHold(ctx, "s", id, "counsel"));
    const [table, objects] = [journal.snapshot(), witness.snapshot()];
    await change(ctx);
    await enter(ctx, "s");
    journal.restore(table);
    witness.restore(objects);
    return product;
  }

  it.each([
    ["a hold", (ctx) => placeHold(ctx, "s", { id: "note" }, "counsel")],
    ["a limit", (ctx) => setLimits(ctx, "s", { maxObjects: 5 })],
    ["a schedule", (ctx) => scheduleBackups(ctx, "s", 24)],
  ])("are denied by a running process and by a new one, if it was %s", async (_, change) => {
    const { ctx } = await rolledBack(change);

    for (const process of [ctx, { ...ctx }]) {
      await expect(enter(process, "s")).rejects.toMatchObject({ code: "witness_behind" });
    }
  });

  it("let no replacement go on in a process that never saw the hold", async () => {
    const { ctx, journal, witness } = await installation();
    await save(ctx, "s", { id: "note", payload: "private" });
    const [table, objects] = [journal.snapshot(), witness.snapshot()];
    await placeHold({ ...ctx }, "s", { id: "note" }, "counsel");
    journal.restore(table);
    witness.restore(objects);
    const attempt = { bucket: "content", image: `2-${"0".repeat(24)}`, leader: "", turn: "", deadline: 0 } as const;

    await append(ctx, "s", () => ({ kind: "begin", attempt }));

    await expect(enter(ctx, "s")).rejects.toMatchObject({ code: "witness_behind" });
  });
});
