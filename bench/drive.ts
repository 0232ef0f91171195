import pMap from "p-map";
import type { InputOf } from "../lib/app/api/registry.ts";
import { callInProcess } from "../lib/client/transports/process-transport.ts";
import type { Call } from "../lib/client/transports/transport.ts";
import type { Request } from "../lib/forget/requests/request.ts";
import { getRequest } from "../lib/forget/requests/request-table.ts";
import * as steps from "../lib/forget/steps/steps.ts";
import { FOLDER_OWNER } from "../lib/kernel/access/roles.ts";
import type { Context } from "../lib/kernel/ports/context.ts";
import type { Cursor } from "../workflows/cursor.ts";

const CONCURRENCY = 40;

/** For a context whose executions `drive` plays. */
export const NO_WORKFLOW: Context["workflow"] = {
  start: async () => {},
  wake: async () => false,
  isAlive: async () => true,
};

/** Runs one step, as a Lambda would, after the state machine has waited for some seconds. */
export type Invoke = <T>(name: string, step: (ctx: Context) => Promise<T>, wait?: number) => Promise<T>;

export const apiOf = (ctx: Context): Call => callInProcess(ctx, () => FOLDER_OWNER);

async function approveAtOnce({ id, store }: Request, cursor: Cursor, invoke: Invoke): Promise<Cursor> {
  await invoke("authorize", (ctx) => steps.authorize(ctx, { cursor, token: "bench" }));
  await invoke("approval", async (ctx) => {
    const effect = (await getRequest(ctx, id)).preview?.effect ?? "";
    return apiOf(ctx)("approve", { store, request: id, effect, scope: "cascade" });
  });
  return { ...cursor, next: "begin" };
}

/** Follows a request's cursors as the state machine does, and returns the number of ranges. */
export async function drive(request: Request, invoke: Invoke): Promise<number> {
  const { id, run } = request;
  const { begin, seal, retire, switchImage, dispose } = steps;
  const stepFor: Partial<Record<Cursor["next"], typeof begin>> = { begin, seal, retire, switch: switchImage, dispose };
  let cursor = await invoke("preview", (ctx) =>
    steps.preview(ctx, { input: { request: id, run }, name: run, startedAt: new Date().toISOString() }),
  );
  if (cursor.next === "authorize") cursor = await approveAtOnce(request, cursor, invoke);
  let ranges = 0;
  for (;;) {
    const current = cursor;
    const name = current.next === "copy" ? "seal" : current.next;
    const step = stepFor[name];
    if (!step) return ranges;
    const copy = (range: number): Promise<void> =>
      invoke("copy", (ctx) => steps.copyRange(ctx, { request: id, image: current.image, range }));
    ranges += (await pMap(current.ranges, copy, { concurrency: CONCURRENCY })).length;
    cursor = await invoke(name, (ctx) => step(ctx, current), current.wait);
  }
}

/** A Forget that is requested and approved through the API. Returns the number of its ranges, and of the revisions that went. */
export async function driveForget(
  ctx: Context,
  store: string,
  roots: InputOf<"forget">["roots"],
  invoke: Invoke,
): Promise<[number, number]> {
  const { id } = await invoke("request", (api) => apiOf(api)("forget", { store, roots }));
  const ranges = await drive(await getRequest(ctx, id), invoke);
  const { status, results } = await getRequest(ctx, id);
  if (status !== "complete") throw new Error(`The Forget is ${status}.`);
  return [ranges, results.at(-1)?.counts.revisions ?? 0];
}
