import pMap from "p-map";
import { callsDestinations } from "../../forget/requests/counts.ts";
import type { Request, Result } from "../../forget/requests/request.ts";
import type { Inferred } from "../../kernel/common/inferred.ts";
import type { Context } from "../../kernel/ports/context.ts";
import type { OutsideCopy } from "../outside/copies.ts";
import { type Destination, listDestinations } from "../outside/destinations.ts";
import { tasksOf } from "../outside/outstanding.ts";
import { Progress } from "../outside/progress.ts";
import { isBefore } from "../outside/removals.ts";
import type * as schemas from "./schemas.ts";

export type OutsideSystem = Inferred<typeof schemas.outsideSystem>;

function manualSystem(task: OutsideCopy): OutsideSystem {
  return { name: task.destination ?? "", kind: "manual", state: task.destroyed ? "task-done" : "task-open", task };
}

async function standingOf(
  ctx: Context,
  request: Request,
  last: Result,
  destination: Destination,
): Promise<OutsideSystem> {
  const { name, kind } = destination;
  const wasCalled = request.results.some((result) => callsDestinations(result) && isBefore(destination, result));
  // A pass ends only once every destination has acknowledged, whatever a lost table remembers of that.
  const isUnderWay = request.status === "disposing" && isBefore(destination, last);
  if (kind === "manual") return { name, kind, state: isUnderWay && wasCalled ? "pending" : "not-called" };
  const progress = isUnderWay ? await Progress.of(ctx, destination) : undefined;
  if (!progress || !isBefore(progress.acknowledged, last)) {
    return { name, kind, state: wasCalled ? "confirmed" : "not-called" };
  }
  const { failure } = progress.row;
  if (failure) return { name, kind, state: "failing", failure };
  return { name, kind, state: isBefore(progress.row, last) ? "pending" : "awaited" };
}

/** The store's destinations, and each task that the request left. Nothing before a Forget's first pass. */
export async function outsideSystemsOf(ctx: Context, request: Request): Promise<OutsideSystem[]> {
  const last = request.results.at(-1);
  if (request.kind !== "forget" || !last) return [];
  const [destinations, tasks] = await Promise.all([listDestinations(ctx, request.store), tasksOf(ctx, request)]);
  const others = destinations.filter(({ name }) => !tasks.some(({ destination }) => destination === name));
  return [...(await pMap(others, (each) => standingOf(ctx, request, last, each))), ...tasks.map(manualSystem)];
}
