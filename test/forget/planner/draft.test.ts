import { describe, expect, it } from "vitest";
import { previewForget } from "../../../lib/features/preview/explain.ts";
import { requestCleanup } from "../../../lib/forget/control/cleanups.ts";
import { LIGHT_DRAFTS_AT_ONCE, withDraft } from "../../../lib/forget/planner/draft.ts";
import { DEFAULT_TUNING } from "../../../lib/kernel/ports/context.ts";
import { save, saveMany } from "../../../lib/store/saves/save.ts";
import { installation } from "../../support/installation.ts";

const ORDER = { id: "", kind: "forget" } as const;
const times = (length: number) => Array.from({ length }, (_, index) => index);

/** A store "big" that is loaded whole, and a store "small". */
async function twoStores() {
  const world = await installation({ tuning: DEFAULT_TUNING });
  const { ctx, rested } = world;
  for (const batch of times(6)) {
    await saveMany(
      ctx,
      "big",
      times(1000).map((n) => ({ id: `note/${batch}/${n}`, payload: "text" })),
    );
  }
  await rested(await requestCleanup(ctx, "big", "admin"));
  await save(ctx, "small", { id: "note", payload: "text" });
  return world;
}

/** The most blueprints that are in use together, of many that are asked for at once. */
async function mostAtOnce(ctx, store: string) {
  let [inUse, most] = [0, 0];
  const use = async () => {
    most = Math.max(most, ++inUse);
    for (const _ of times(20)) await new Promise(setImmediate);
    inUse--;
  };
  await Promise.all(times(12).map(() => withDraft(ctx, store, ORDER, use)));
  return most;
}

describe("drafts", () => {
  it("are in memory a few at a time, and one at a time if each holds a large catalog", async () => {
    const { ctx } = await twoStores();

    expect(await mostAtOnce(ctx, "small")).toBe(LIGHT_DRAFTS_AT_ONCE);
    expect(await mostAtOnce(ctx, "big")).toBe(1);
    expect(await mostAtOnce({ ...ctx, tuning: { ...ctx.tuning, wholeReadBytes: 0 } }, "big")).toBeGreaterThan(1);
  });

  it("of a large catalog hold up no preview of a small one", async () => {
    const { ctx } = await twoStores();
    let release: () => void;
    const released = new Promise<void>((resolve) => {
      release = resolve;
    });
    const stuck = times(2 * LIGHT_DRAFTS_AT_ONCE).map(() => withDraft(ctx, "big", ORDER, () => released));

    expect((await previewForget(ctx, "small", { ids: ["note"] })).counts.revisions).toBe(1);

    release();
    await Promise.all(stuck);
  });

  it("give up their turn when they fail", async () => {
    const { ctx } = await twoStores();
    const fail = () => Promise.reject(new Error("No good."));

    for (const store of ["big", "small"]) {
      for (const _ of times(LIGHT_DRAFTS_AT_ONCE + 1))
        await expect(withDraft(ctx, store, ORDER, fail)).rejects.toThrow("No good.");
    }
  });
});
