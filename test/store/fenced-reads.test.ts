import { expect, it } from "vitest";
import { requestCleanup } from "../../lib/forget/control/cleanups.ts";
import { latest, listRevisions } from "../../lib/store/reads/list.ts";
import { read } from "../../lib/store/reads/read.ts";
import { save } from "../../lib/store/saves/save.ts";
import { holdBack, intercept } from "../forget/faults/intercept.ts";
import { installation } from "../support/installation.ts";

function signal() {
  let resolve: () => void;
  const promise = new Promise<void>((done) => {
    resolve = done;
  });
  return { promise, resolve };
}

it("shows no write that landed behind the fence and died, and keeps no other read waiting", async () => {
  const { ctx, content, before, rested } = await installation();
  const old = await save(ctx, "s", { id: "k", payload: "old" });
  const other = await save(ctx, "s", { id: "other", payload: "text" });
  const landed = signal();
  intercept(content, "put", /tail\/revisions/, async (go) => {
    await go();
    landed.resolve();
    return new Promise(() => {});
  });
  const write = holdBack(content, "put", /tail\/revisions/);
  save({ ...ctx }, "s", { id: "k", payload: "never acknowledged" });
  await write.reached;
  let answers: Promise<unknown>[];
  let unrelated: string;
  before("retire", async () => {
    write.release();
    await landed.promise;
    unrelated = (await read({ ...ctx }, "s", other)).bytes.toString();
    answers = [];
    for (const ask of [(reader) => latest(reader, "s", "k"), (reader) => listRevisions(reader, "s", { prefix: "k" })]) {
      // The switch goes ahead once each has its answer or waits for one.
      const { promise: waiting, resolve } = signal();
      const sleep = (milliseconds) => {
        resolve();
        return ctx.clock.sleep(milliseconds);
      };
      answers.push(ask({ ...ctx, clock: { ...ctx.clock, sleep } }));
      await Promise.race([waiting, answers.at(-1)]);
    }
  });

  await rested(await requestCleanup(ctx, "s", "operator"));

  expect(unrelated).toBe("text");
  expect(await Promise.all(answers)).toMatchObject([old, { items: [old] }]);
});
