import pMap from "p-map";
import type { Request } from "../../forget/requests/request.ts";
import { openRequests } from "../../forget/requests/request-table.ts";
import type { Inferred } from "../../kernel/common/inferred.ts";
import type { Context } from "../../kernel/ports/context.ts";
import type { JournalEntry } from "../../storage/journal/entry.ts";
import { enter } from "../../storage/journal/gate.ts";
import { type Destination, listDestinations, urlOf } from "./destinations.ts";
import { Progress } from "./progress.ts";
import { purgePages } from "./purge-pages.ts";
import { isBefore, nextRemoval, type Position } from "./removals.ts";
import { Reports } from "./reports.ts";
import type * as schemas from "./schemas.ts";

export type DestinationStatus = Destination & Inferred<typeof schemas.destinationStatus>;

const MOST_WAITING_LISTED = 20;

/** A removal that takes no revision and erases nobody causes no call, yet moves every destination on. */
async function hasCallBetween(ctx: Context, head: JournalEntry, from: Position, to: Position): Promise<boolean> {
  for (let position = from; isBefore(position, to); ) {
    const removal = await nextRemoval(ctx, head, position);
    if ((await purgePages(ctx, removal)).pages > 0) return true;
    position = removal;
  }
  return false;
}

function waitingFor({ name }: Destination, open: readonly Request[]): DestinationStatus["waiting"] {
  const ids = open.filter(({ blocker }) => blocker?.waitsFor?.includes(name)).map(({ id }) => id);
  return ids.length > 0 ? { count: ids.length, requests: ids.slice(0, MOST_WAITING_LISTED) } : undefined;
}

export async function destinationStatuses(ctx: Context, store: string): Promise<DestinationStatus[]> {
  await enter(ctx, store);
  const destinations = await listDestinations(ctx, store);
  const open = destinations.some(({ kind }) => kind !== "manual") ? await openRequests(ctx, store) : [];
  return pMap(destinations, async (destination) => {
    if (destination.kind === "manual") return destination;
    const [url, progress] = await Promise.all([urlOf(ctx, destination), Progress.of(ctx, destination)]);
    const { row, acknowledged, series } = progress;
    // Read after the progress, so that the journal has come at least as far.
    const head = await enter(ctx, store);
    const hasAcknowledged = await hasCallBetween(ctx, head, destination, acknowledged);
    return {
      ...destination,
      origin: url?.origin,
      acknowledged: acknowledged.generation,
      hasAcknowledged,
      lastReport: hasAcknowledged ? await new Reports(ctx, series, acknowledged).summary() : undefined,
      isAwaited: isBefore(acknowledged, row) || undefined,
      isBehind: isBefore(row, head) || undefined,
      waiting: waitingFor(destination, open),
      failure: row.failure,
    };
  });
}
