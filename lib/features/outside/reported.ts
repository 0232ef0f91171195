import pMap from "p-map";
import { callsDestinations } from "../../forget/requests/counts.ts";
import type { Request } from "../../forget/requests/request.ts";
import type { Context } from "../../kernel/ports/context.ts";
import type { JournalEntry } from "../../storage/journal/entry.ts";
import type { Destination } from "./destinations.ts";
import { isBefore, nextRemoval, type Position } from "./removals.ts";
import { Reports, type ReportTotals, sumOfReports } from "./reports.ts";

/** What a destination said of the calls for one pass. Requests that were carried out together share the figures. */
export interface Reported extends ReportTotals {
  readonly destination: string;
}

async function removalsOf(ctx: Context, head: JournalEntry, { replay, results }: Request): Promise<Position[]> {
  if (!replay) return results.slice(-1).filter(callsDestinations);
  const removals: Position[] = [];
  for (let last: Position = replay.since; isBefore(last, replay.through); removals.push(last)) {
    last = await nextRemoval(ctx, head, last);
  }
  return removals;
}

/** One entry for each destination that the request's last pass called. All must have acknowledged. */
export async function reportedFor(
  ctx: Context,
  head: JournalEntry,
  request: Request,
  destinations: readonly Destination[],
): Promise<Reported[]> {
  const called = destinations.filter(({ kind }) => kind !== "manual");
  const removals = called.length > 0 ? await removalsOf(ctx, head, request) : [];
  if (removals.length === 0) return [];
  return pMap(called, async ({ id, name, store }) => {
    const series = { store, destination: id, replay: request.replay && request.id };
    const totals = await pMap(removals, (removal) => new Reports(ctx, series, removal).totals(), { concurrency: 16 });
    return { destination: name, ...sumOfReports(totals) };
  });
}
