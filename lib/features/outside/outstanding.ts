import pMap from "p-map";
import { callsDestinations } from "../../forget/requests/counts.ts";
import { passCount } from "../../forget/requests/passes.ts";
import type { Request, Result } from "../../forget/requests/request.ts";
import type { Inferred } from "../../kernel/common/inferred.ts";
import type { Context } from "../../kernel/ports/context.ts";
import { raiseFlag } from "../../storage/attention-flags.ts";
import {
  generationIn,
  getOutsideCopy,
  listOutsideCopies,
  type OutsideCopy,
  outstandingIds,
  readCopies,
  recordOutsideCopy,
  TASK_SUFFIX,
} from "./copies.ts";
import { type Destination, listDestinations } from "./destinations.ts";
import { Records } from "./records.ts";
import { justBefore } from "./removals.ts";
import type * as schemas from "./schemas.ts";

/** Keeps a receipt or a preview small. */
const MOST_LISTED = 100;

/** Copies that nobody has marked destroyed. `count` is complete, and `listed` has the latest. */
export interface Outstanding extends Inferred<typeof schemas.outstandingCopies> {
  /** For a request: open tasks of other requests. One that repeats a Forget leaves no task, yet its data may be there. */
  readonly otherTasks?: number | undefined;
}

/** What lies beyond a Forget's own reach. */
export interface Outside extends Inferred<typeof schemas.outside> {
  readonly copies: Outstanding;
}

const taskPrefix = (store: string, request: string): string => `${request.slice(store.length + 1)}-`;

/** Every task that a request has left, done or not. */
export async function tasksOf(ctx: Context, { store, id }: Request): Promise<OutsideCopy[]> {
  const isOwnTask = (copy: string): boolean => copy.startsWith(taskPrefix(store, id)) && copy.endsWith(TASK_SUFFIX);
  const ids = (await new Records(ctx, store, "copies").ids()).filter(isOwnTask);
  return pMap(ids, (copy) => getOutsideCopy(ctx, store, copy), { concurrency: 16 });
}

export async function openTasks(ctx: Context, store: string): Promise<OutsideCopy[]> {
  return (await listOutsideCopies(ctx, store, { outstanding: true, only: "tasks" })).items;
}

/** The copies taken before a generation began, with the open tasks of `request`, or with all if none is given. */
export async function outstandingBefore(
  ctx: Context,
  store: string,
  generation: number,
  request?: string,
): Promise<Outstanding> {
  const isOwnTask = (id: string): boolean => request === undefined || id.startsWith(taskPrefix(store, request));
  const all = await outstandingIds(ctx, store);
  const ids = all.filter((id) => !id.endsWith(TASK_SUFFIX) || isOwnTask(id));
  // Ids that name their generation are in order of time, so only the last of them can be listed.
  const unread = new Set(ids.filter((id) => (generationIn(id) ?? generation) < generation).slice(0, -MOST_LISTED));
  const wanted = ids.filter((id) => !unread.has(id) && (generationIn(id) ?? 0) < generation);
  const copies = (await readCopies(ctx, store, wanted)).filter(
    (copy) => copy.generation < generation && (request === undefined || [undefined, request].includes(copy.request)),
  );
  return {
    count: unread.size + copies.length,
    // A receipt is shown to outsiders, and a mark lets its holder ask the gate function.
    listed: copies
      .sort((a, b) => a.at - b.at)
      .slice(-MOST_LISTED)
      .map(({ mark: _mark, lastPurge: _lastPurge, ...copy }) => copy),
    ...(all.length > ids.length && { otherTasks: all.length - ids.length }),
  };
}

/**
 * The copies that may hold what a request's pass removed, or found already gone. A deletion pass keeps the generation, so
 * once there has been one, the copies of the present generation count too.
 */
export function outstandingFor(ctx: Context, { id, store }: Request, result: Result): Promise<Outstanding> {
  const { generation, generationBefore, lastPurge } = result;
  return outstandingBefore(ctx, store, lastPurge === undefined ? generation : generationBefore + 1, id);
}

/** For the preview of a Forget that would retire `generation`. */
export async function outsideOf(ctx: Context, store: string, generation: number): Promise<Outside> {
  const [destinations, copies] = await Promise.all([
    listDestinations(ctx, store),
    outstandingBefore(ctx, store, generation + 1),
  ]);
  return { destinations: destinations.map(({ name, kind }) => ({ name, kind })), copies };
}

/** Leaves a task for each manual destination, if the request's last pass removed any artifact or erased anyone. */
export async function recordManualTasks(
  ctx: Context,
  { id, store, requestedBy: by, results }: Request,
  destinations: readonly Destination[],
): Promise<void> {
  const result = results.at(-1);
  const manual = destinations.filter(({ kind }) => kind === "manual");
  if (!result || !callsDestinations(result) || manual.length === 0) return;
  await raiseFlag(ctx, store, "tasks");
  const task = { kind: "manual", ...justBefore(result), by, request: id } as const;
  await pMap(manual, ({ name }) =>
    recordOutsideCopy(
      ctx,
      store,
      { ...task, destination: name },
      `${taskPrefix(store, id)}${passCount({ results })}-${name}${TASK_SUFFIX}`,
    ),
  );
}
