import { describe, expect, it } from "vitest";
import { placeHold } from "../../../lib/features/holds/holds.ts";
import { listHolds } from "../../../lib/features/holds/list.ts";
import { listAbout, listUnattributed } from "../../../lib/features/people/holdings.ts";
import { previewForget } from "../../../lib/features/preview/explain.ts";
import { lookUpPerson } from "../../../lib/features/register/entries.ts";
import { requestCleanup } from "../../../lib/forget/control/cleanups.ts";
import { lineageOf } from "../../../lib/store/reads/lineage.ts";
import { listRevisions } from "../../../lib/store/reads/list.ts";
import { saveMany } from "../../../lib/store/saves/save.ts";
import { installation } from "../../support/installation.ts";
import { countedProcess } from "../../support/round-trips.ts";
import { LARGE, times } from "./crowded-store.ts";

/** Two seconds at 30 ms a request, less a tenth for the work in between. */
const MOST_ROUND_TRIPS = 60;
const PEOPLE = 150;

async function roundTrips(ctx, ask: (ctx) => Promise<unknown>): Promise<number> {
  const cold = countedProcess(ctx);
  return (await cold.roundTrips(() => ask(cold.ctx))).length;
}

describe("a cold question about one person", () => {
  it("waits for few round trips, in trees as deep as those of ten million records", { timeout: 120_000 }, async () => {
    const { ctx, rested } = await installation({ tuning: { ...LARGE, catalogBlockRows: 32, packBytes: 2 ** 14 } });
    const saveFor = (name: string, more: (person: number) => object) =>
      saveMany(
        ctx,
        "s",
        times(PEOPLE).map((n) => ({ id: `${name}/${n}`, payload: `${name} ${n}`, ...more(n) })),
      );
    let summaries = [];
    // Each age of the store becomes a run, and a person has data in all of them.
    for (const [age, rounds] of [8, 2, 1].entries()) {
      for (const round of times(rounds)) {
        const chats = await saveFor(`chat/${age}/${round}`, (n) => ({ about: [`user-${n}`] }));
        summaries = await saveFor(`summary/${age}/${round}`, (n) => ({ dependencies: [chats[n]] }));
        await saveFor(`vector/${age}/${round}`, (n) => ({ dependencies: [summaries[n]] }));
      }
      await saveFor(`loose/${age}`, () => ({}));
      await rested(await requestCleanup(ctx, "s", "admin"));
    }
    await saveFor("recent", (n) => ({ about: [`user-${n}`] }));
    await placeHold(ctx, "s", { subject: "user-8" }, "counsel");
    const questions = {
      preview: (cold) => previewForget(cold, "s", { subject: "user-7" }),
      lineage: (cold) => lineageOf(cold, "s", summaries[7]),
      person: (cold) => lookUpPerson(cold, "s", "user-7"),
      about: (cold) => listAbout(cold, "s", "user-7"),
      holds: (cold) => listHolds(cold, "s"),
      revisions: (cold) => listRevisions(cold, "s", { limit: 64 }),
      unattributed: (cold) => listUnattributed(cold, "s", { limit: 64 }),
    };

    const trips = {};
    for (const [name, ask] of Object.entries(questions)) trips[name] = await roundTrips(ctx, ask);

    expect(Object.entries(trips).filter(([, count]) => count > MOST_ROUND_TRIPS)).toEqual([]);
  });
});
