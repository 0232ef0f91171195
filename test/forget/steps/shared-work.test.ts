import { expect, it, vi } from "vitest";
import { sharedRun } from "../../../lib/kernel/ports/shared-run.ts";
import { listRevisions } from "../../../lib/store/reads/list.ts";
import { rebind } from "../../../lib/store/reads/read.ts";
import { saveMany } from "../../../lib/store/saves/save.ts";
import { installation } from "../../support/installation.ts";

const notes = (from: number, length: number) =>
  Array.from({ length }, (_, index) => ({ id: `note/${from + index}`, payload: Buffer.from(`${from + index}`) }));

it("gives all who ask during a run one later run, even if the first fails", async () => {
  const { ctx } = await installation();
  let runs = 0;
  const work = async () => {
    if (++runs === 1) throw new Error("first");
    return runs;
  };

  const results = await Promise.allSettled([1, 2, 3].map(() => sharedRun(ctx, "key", work)));

  expect(results).toMatchObject([{ status: "rejected" }, { value: 2 }, { value: 2 }]);
});

it("finds many batched revisions without a request for each", async () => {
  const { ctx, content } = await installation();
  const references = await saveMany(ctx, "s", notes(0, 500));
  const get = vi.spyOn(content, "get");

  expect((await rebind(ctx, "s", references)).every(({ status }) => status === "current")).toBe(true);
  expect(get.mock.calls.length).toBeLessThan(50);
});

it("lists what was saved between two pages of a tail", async () => {
  const { ctx } = await installation();
  await saveMany(ctx, "s", notes(0, 3));
  const { next } = await listRevisions(ctx, "s", { limit: 2 });

  await saveMany(ctx, "s", notes(3, 2));

  const { items } = await listRevisions(ctx, "s", { after: next });
  expect(items.map(({ id }) => id)).toEqual(["note/2", "note/3", "note/4"]);
});
