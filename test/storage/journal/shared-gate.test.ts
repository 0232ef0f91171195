import { expect, it, vi } from "vitest";
import { placeHold } from "../../../lib/features/holds/holds.ts";
import { enter } from "../../../lib/storage/journal/gate.ts";
import { save } from "../../../lib/store/saves/save.ts";
import { installation } from "../../support/installation.ts";

it("gives no caller of the gate a head that was read before it asked", async () => {
  const { ctx, journal } = await installation();
  await save(ctx, "s", { id: "a", payload: "text" });
  const query = journal.query.bind(journal);
  let resume: () => void;
  vi.spyOn(journal, "query").mockImplementationOnce(async (...args) => {
    const rows = await query(...args);
    await new Promise<void>((resolve) => {
      resume = resolve;
    });
    return rows;
  });
  const early = enter(ctx, "s");
  await vi.waitUntil(() => resume);

  await placeHold({ ...ctx }, "s", { id: "a" }, "counsel");
  const late = enter(ctx, "s");
  resume();

  expect([(await early).holds, (await late).holds]).toEqual([undefined, expect.any(String)]);
});
