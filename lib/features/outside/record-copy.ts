import pMap from "p-map";
import { callsDestinations } from "../../forget/requests/counts.ts";
import { openRequests } from "../../forget/requests/request-table.ts";
import { settleRequest } from "../../forget/requests/settle.ts";
import type { Context } from "../../kernel/ports/context.ts";
import { enter } from "../../storage/journal/gate.ts";
import { handlesFor } from "../../storage/journal/handles.ts";
import { type OutsideCopy, recordOutsideCopy } from "./copies.ts";
import { listDestinations } from "./destinations.ts";
import { markAt } from "./marks.ts";
import { openTasks } from "./outstanding.ts";
import { Records } from "./records.ts";
import { earliest, justBefore, type Position } from "./removals.ts";

export type MarkedCopy = OutsideCopy & { readonly mark: string };

const FIRST_MARK = "first";

const marksOf = (ctx: Context, store: string): Records<{ at: number }> => new Records(ctx, store, "marks");

/** Whether anyone outside must hear of an erasure: a destination, or the holder of a mark. */
export async function hasOutside(ctx: Context, store: string): Promise<boolean> {
  const [destinations, mark] = await Promise.all([listDestinations(ctx, store), marksOf(ctx, store).find(FIRST_MARK)]);
  return destinations.length > 0 || mark !== undefined;
}

/** For each removal that destinations may not have carried out yet, the position before it. */
export async function removalsUnderWay(ctx: Context, store: string): Promise<Position[]> {
  const forgets = (await openRequests(ctx, store)).filter(({ kind }) => kind === "forget");
  const settled = await pMap(forgets, (each) => (each.status === "running" ? settleRequest(ctx, each.id) : each), {
    concurrency: 16,
  });
  const passes = settled.flatMap(({ status, results }) => (status === "disposing" ? results.slice(-1) : []));
  return passes.filter(callsDestinations).map(justBefore);
}

/**
 * Records a copy that the caller is about to take. The system that it is taken from may not have carried out the latest
 * removals yet, so the copy counts as older than those.
 */
export async function recordCopy(
  ctx: Context,
  store: string,
  { by, digest }: Pick<OutsideCopy, "by" | "digest">,
): Promise<MarkedCopy> {
  const head = await enter(ctx, store);
  await marksOf(ctx, store).add(FIRST_MARK, { at: ctx.clock.now() });
  const underWay = (await listDestinations(ctx, store)).length > 0 ? await removalsUnderWay(ctx, store) : [];
  // Read second, since a request leaves its tasks before it stops being under way.
  const tasks = await openTasks(ctx, store);
  const mark = markAt(await handlesFor(ctx, store), earliest(head, [...underWay, ...tasks]), head);
  const { generation } = earliest(head, underWay);
  return { ...(await recordOutsideCopy(ctx, store, { kind: "export", generation, mark, by, digest })), mark };
}
