import { describe, expect, it } from "vitest";
import { fileRequest } from "../../../lib/features/register/file-request.ts";
import { requestCleanup } from "../../../lib/forget/control/cleanups.ts";
import { runDueCleanups } from "../../../lib/forget/control/due-cleanups.ts";
import { waitForRequest } from "../../../lib/forget/control/resume.ts";
import { HOUR } from "../../../lib/kernel/common/time.ts";
import { enter } from "../../../lib/storage/journal/gate.ts";
import { largeStore, personOf } from "./large-store.ts";

/** A store with this many runs that should merge, each too large for a quick cleanup. */
async function unmergedStore(runs: number, cleanupGraceMilliseconds: number) {
  const store = await largeStore({ smallPackBytes: 64, catalogBlockRows: 64, cleanupGraceMilliseconds });
  const { ctx, saveNotes, erase, before, rested, approveShown } = store;
  // A Forget packs the tail into a run, and leaves a large merge to the schedule.
  for (let run = 0; run < runs; run++) {
    await saveNotes([100 + run, ...Array(10).keys()]);
    await erase(100 + run);
  }
  expect(await store.runs()).toHaveLength(runs);

  /** Starts a merge, and holds it up while an approved Forget has the chance to pass it. */
  async function forgetDuringMerge(patience: number, verify?: "all") {
    const outcome = { statusMeanwhile: "", forget: undefined };
    before("seal", async () => {
      outcome.forget = await approveShown(await fileRequest(ctx, "s", { subject: personOf(3) }, "requester"));
      outcome.statusMeanwhile = (await waitForRequest(ctx, outcome.forget.id, patience)).status;
    });
    const cleanup = await rested(await requestCleanup(ctx, "s", "operator", verify));
    expect([cleanup.status, (await rested(outcome.forget)).status]).toEqual(["complete", "complete"]);
    expect(store.traces("note/3/")).toEqual([]);
    await store.expectNoStrays();
    return outcome.statusMeanwhile;
  }
  return { ...store, forgetDuringMerge };
}

describe("a Forget that comes during a large merge", () => {
  it("passes it once its grace is over, and the schedule then merges", async () => {
    const { ctx, runs, forgetDuringMerge } = await unmergedStore(6, 100);

    expect(await forgetDuringMerge(20_000)).toBe("complete");
    expect((await runs()).length).toBeGreaterThan(4);

    const { now, sleep } = ctx.clock;
    Object.assign(ctx, { clock: { now: () => now() + HOUR, sleep } });
    await runDueCleanups(ctx);
    await ctx.workflow.idle();
    expect([(await runs()).length, (await enter(ctx, "s")).dead]).toEqual([1, []]);
  });

  it.each([
    ["is within its grace", 6, HOUR, undefined],
    ["has been put off too long", 13, 0, undefined],
    ["verifies everything", 6, 0, "all"],
  ] as const)("waits for one that %s", async (_, count, grace, verify) => {
    const { runs, forgetDuringMerge } = await unmergedStore(count, grace);

    expect(await forgetDuringMerge(300, verify)).toBe("approved");
    expect(await runs()).toHaveLength(1);
  });
});
