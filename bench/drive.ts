import pMap from "p-map";
import type { Request } from "../lib/forget/requests/request.ts";
import { getRequest } from "../lib/forget/requests/request-table.ts";
import type { StoredRoots } from "../lib/forget/requests/roots.ts";
import { recordRequest } from "../lib/forget/requests/submit.ts";
import * as steps from "../lib/forget/steps/steps.ts";
import type { Context } from "../lib/kernel/ports/context.ts";
import type { Cursor } from "../workflows/cursor.ts";
import { STORE } from "./rig.ts";

const CONCURRENCY = 40;

/** For a context whose executions `drive` plays. */
export const NO_WORKFLOW: Context["workflow"] = {
  start: async () => {},
  wake: async () => false,
  isAlive: async () => true,
};

/** Runs one step, as a Lambda would. */
export type Invoke = <T>(name: string, step: (ctx: Context) => Promise<T>) => Promise<T>;

/** Follows a request's cursors as the state machine does, and returns the number of ranges. */
export async function drive({ id, run }: Request, invoke: Invoke): Promise<number> {
  const { begin, seal, retire, switchImage, dispose } = steps;
  const stepFor: Partial<Record<Cursor["next"], typeof begin>> = { begin, seal, retire, switch: switchImage, dispose };
  let cursor = await invoke("preview", (ctx) =>
    steps.preview(ctx, { input: { request: id, run }, name: run, startedAt: new Date().toISOString() }),
  );
  let ranges = 0;
  for (;;) {
    const current = cursor;
    const name = current.next === "copy" ? "seal" : current.next;
    const step = stepFor[name];
    if (!step) return ranges;
    const copy = (range: number): Promise<void> =>
      invoke("copy", (ctx) => steps.copyRange(ctx, { request: id, image: current.image, range }));
    ranges += (await pMap(current.ranges, copy, { concurrency: CONCURRENCY })).length;
    cursor = await invoke(name, (ctx) => step(ctx, current));
  }
}

/** A Forget that a policy approves. Returns the number of its ranges, and of the revisions that went. */
export async function driveForget(ctx: Context, roots: StoredRoots, invoke: Invoke): Promise<[number, number]> {
  const standing = { cascadeLimit: Number.MAX_SAFE_INTEGER };
  const request = await recordRequest(ctx, STORE, { kind: "forget", by: "policy:bench", roots, standing });
  const ranges = await drive(request, invoke);
  const { status, results } = await getRequest(ctx, request.id);
  if (status !== "complete") throw new Error(`The Forget is ${status}.`);
  return [ranges, results.at(-1)?.counts.revisions ?? 0];
}
