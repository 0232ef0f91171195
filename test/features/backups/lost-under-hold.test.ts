import { readdirSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it, vi } from "vitest";
import { runDueRenewals } from "../../../lib/forget/control/renewal.ts";
import { everyRequest } from "../../../lib/forget/requests/request-table.ts";
import { breakDown, entryOf, intercept } from "../../forget/faults/intercept.ts";
import { newPath } from "../transfer/fixtures.ts";
import { damageableStore } from "./damaged-store.ts";

/** The store has lost "order", which is about user-1, and their erasure has then found nobody. */
async function erasedWhileLost(target, beforeLoss) {
  const world = await damageableStore();
  const { store, lose } = world;
  const rollBackTo = async (path) => {
    lose();
    await store.restoreFrom(path, { salvage: true });
  };
  const early = newPath();
  await store.save("chat", "the chat");
  await store.backupTo(early);
  await store.save("order", "the order", { about: ["user-1"] });
  const hold = await store.hold(target);
  await beforeLoss(store);
  await rollBackTo(early);
  await store.forget({ subject: "user-1" }, { approve: true });
  return { ...world, hold, rollBack: () => rollBackTo(early) };
}

const backUp = (store) => store.backup();

describe("an erasure of a held person whom the store has lost", () => {
  it("leaves a bundle's data restorable under a hold on its id", async () => {
    const path = newPath();
    const { store, ids } = await erasedWhileLost({ id: "order" }, (store) => store.backupTo(path));

    await store.restoreFrom(path, { salvage: true });

    expect(await ids()).toContain("order");
  });

  it("takes them out of the managed backups when the hold is released", async () => {
    const { store, hold, traces } = await erasedWhileLost({ subject: "user-1" }, backUp);
    expect(traces("the order")).not.toEqual([]);

    await store.releaseHold(hold.id);

    await vi.waitFor(() => expect(traces("the order")).toEqual([]), 20_000);
  });

  it("does so from the schedule, and still releases the hold, when all that follows the release fails", async () => {
    const { ctx, store, hold, traces, work } = await erasedWhileLost({ subject: "user-1" }, backUp);
    intercept(ctx.journal, "put", entryOf("holds"), (proceed) => {
      intercept(work, "put", /due#renewal/, breakDown);
      intercept(work, "query", /open-requests/, breakDown);
      return proceed();
    });

    await store.releaseHold(hold.id);
    await ctx.workflow.idle();
    expect([await store.holds(), traces("the order").length > 0]).toEqual([[], true]);

    const later = ctx.clock.now() + ctx.tuning.writeMilliseconds;
    await runDueRenewals({ ...ctx, clock: { ...ctx.clock, now: () => later } });
    await ctx.workflow.idle();
    expect(traces("the order")).toEqual([]);
  });

  it("keeps them from coming back with a changed export", async () => {
    const path = newPath();
    const { store, hold } = await erasedWhileLost({ subject: "user-1" }, (store) => store.export(path));
    await store.releaseHold(hold.id);
    const files = readdirSync(path, { recursive: true, withFileTypes: true }).filter((entry) => entry.isFile());
    for (const file of files.map((entry) => join(entry.parentPath, entry.name))) {
      if (readFileSync(file).includes("chat")) rmSync(file);
    }

    await expect(store.import(path)).rejects.toMatchObject({ code: "forgotten" });
  });

  it("gets a follow-up that spares what was saved after they were readmitted", async () => {
    const { ctx, store, hold, restore, ids, rested, approveShown } = await erasedWhileLost(
      { subject: "user-1" },
      backUp,
    );
    await store.readmit("user-1");
    await store.save("new", "new text", { about: ["user-1"] });
    await restore();
    const followUp = (await everyRequest(ctx, "s")).find(({ kind, results }) => kind === "forget" && !results.length);
    await rested(await approveShown(await rested(followUp), "cascade"));

    await store.releaseHold(hold.id);

    expect((await rested(followUp)).status).toBe("complete");
    expect([(await ids()).sort(), (await store.person("user-1")).status]).toEqual([["chat", "new"], "present"]);
  });

  it("lets no old Forget reach a later save that a newer backup takes over", async () => {
    const { store, restore, ids, rollBack } = await erasedWhileLost({ subject: "user-1" }, backUp);
    await store.save("x", "x one");
    await store.forget({ ids: ["x"] }, { approve: true });
    await store.save("x", "x two");
    await store.backup();
    const hold = await store.hold({ id: "x" });
    await store.cancel((await store.forget({ ids: ["x"] }, { approve: true })).id);
    await store.releaseHold(hold.id);
    await rollBack();
    for (let count = 0; count < 3; count++) await store.backup();

    await restore({ salvage: true });

    expect(await ids()).toContain("x");
  });
});
