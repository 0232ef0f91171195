import { expect, it, onTestFinished } from "vitest";
import { LocalWorkflow } from "../../../lib/adapters/local/local-workflow.ts";
import { fileRequest } from "../../../lib/features/register/file-request.ts";
import { approve } from "../../../lib/forget/control/decisions.ts";
import { resumeOpenRequests } from "../../../lib/forget/control/resume.ts";
import { getRequest } from "../../../lib/forget/requests/request-table.ts";
import * as productSteps from "../../../lib/forget/steps/steps.ts";
import { DAY } from "../../../lib/kernel/common/time.ts";
import { saveMany } from "../../../lib/store/saves/save.ts";
import { TINY } from "../../support/installation.ts";
import { story } from "./story.ts";

it("keeps step input, output and history small for 20,000 roots, a 30-day wait and the most pack ranges", async () => {
  // No cleanup runs, so that every step is the Forget's own.
  const { ctx, jump, work } = await story({
    tuning: { ...TINY, packBytes: 64, catalogBlockRows: 256, longTail: Infinity },
  });
  const states: string[] = [];
  const recording = ([name, step]) => [
    name,
    async (context, input) => {
      const output = await step(context, input);
      states.push(JSON.stringify([input, output]));
      return output;
    },
  ];
  const workflow = new LocalWorkflow(() => ctx, {
    steps: Object.fromEntries(Object.entries(productSteps).map(recording)),
  });
  Object.assign(ctx, { workflow });
  onTestFinished(() => workflow.close());
  const items = Array.from({ length: 24_000 }, (_, index) => ({ id: `CANARY/${index}`, payload: `${index}` }));
  const revisions = (await saveMany(ctx, "s", items)).slice(0, 20_000);

  const { id } = await fileRequest(ctx, "s", { revisions }, "requester");
  await workflow.idle();
  const stepsBeforeWait = states.length;
  for (let day = 0; day < 30; day++) {
    jump(DAY);
    await resumeOpenRequests(ctx);
  }
  await workflow.idle();
  expect(states).toHaveLength(stepsBeforeWait);
  const { preview } = await getRequest(ctx, id);
  await approve(ctx, id, { by: "approver", effect: preview.effect, secondPerson: true });
  await workflow.idle();

  expect(await getRequest(ctx, id)).toMatchObject({ status: "complete", results: [{ counts: { revisions: 20_000 } }] });
  expect(states.length).toBeGreaterThan(200);
  expect(states.length).toBeLessThan(280);
  expect(Math.max(...states.map(({ length }) => length))).toBeLessThan(4096);
  expect(Math.max(...work.snapshot().map(({ value }) => value.length))).toBeLessThan(4096);
  expect(states.join()).not.toContain("CANARY");
});
