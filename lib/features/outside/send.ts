import type { Context } from "../../kernel/ports/context.ts";
import type { JournalEntry } from "../../storage/journal/entry.ts";
import { handlesFor } from "../../storage/journal/handles.ts";
import { issueTicket } from "../../storage/journal/tickets.ts";
import { channelTo } from "./channel.ts";
import type { Destination } from "./destinations.ts";
import { type GivenIdentifiers, keptIdentifiers } from "./given-identifiers.ts";
import type { Progress } from "./progress.ts";
import { PURGE_TYPE, type Purge } from "./purge-event.ts";
import { type ErasedPerson, purgePages } from "./purge-pages.ts";
import { isBefore, nextRemoval, type Position, positionOf } from "./removals.ts";
import { Reports, type Series } from "./reports.ts";

/** What a deferred destination gets with each call, and gives back to acknowledge it. */
export interface CallTicket extends Omit<Series, "store">, Position {
  readonly page: number;
  readonly pages: number;
}

/** Gives people their identifiers, and reads those of each request once. */
function namer(ctx: Context, store: string): (people: readonly ErasedPerson[]) => Promise<Purge["people"]> {
  const known = new Map<string, GivenIdentifiers>();
  return async (people) => {
    for (const { request } of people) {
      if (!known.has(request)) known.set(request, await keptIdentifiers(ctx, store, request));
    }
    return people.map(({ request, handles }) => ({
      handles,
      identifiers: handles.flatMap((handle) => known.get(request)?.get(handle) ?? []),
    }));
  };
}

/** Sends pages until the target or the deadline is reached. Gives the code of the failure that stopped it, if one did. */
export async function sendPurges(
  ctx: Context,
  destination: Destination,
  progress: Progress,
  { head, target, deadline }: { head: JournalEntry; target: Position; deadline: number },
): Promise<string | undefined> {
  const send = await channelTo(ctx, destination);
  if (typeof send === "string") return send;
  const { store, ...series } = progress.series;
  const [handles, withIdentifiers] = [await handlesFor(ctx, store), namer(ctx, store)];
  while (isBefore(progress.row, target)) {
    const removal = await nextRemoval(ctx, head, progress.row);
    const { pages, purgeOn, peopleOn } = await purgePages(ctx, removal);
    const reports = new Reports(ctx, progress.series, removal);
    // The progress row can be lost. A repeat long afterwards would erase the new data of someone who has come back.
    const isRecorded = destination.deferred ? pages > 0 : peopleOn(1).length > 0;
    const acknowledged = isRecorded ? await reports.pagesAt(destination.deferred ? "done" : "sent") : undefined;
    for (let page = progress.row.pages + 1; page <= pages; page++) {
      if (acknowledged?.has(page)) continue;
      const ticket: CallTicket = { ...series, ...positionOf(removal), page, pages };
      const data: Purge = {
        ...purgeOn(page),
        ...(destination.identifiers && { people: await withIdentifiers(peopleOn(page)) }),
        replay: series.replay,
        ticket: destination.deferred ? issueTicket(handles, "purge", ticket) : undefined,
      };
      const timestamp = new Date(removal.at).toISOString();
      const { failure, count } = await send({ type: PURGE_TYPE, timestamp, data });
      if (failure) return failure;
      const unnamed = data.people.filter(({ identifiers }) => identifiers?.length === 0).length || undefined;
      const report = { at: ctx.clock.now(), count: destination.deferred ? undefined : count, unnamed };
      const hasErased = !destination.deferred && data.people.length > 0;
      if (report.count !== undefined || unnamed || hasErased) await reports.add("sent", page, report);
      if (!(await progress.claim({ pages: page })) || ctx.clock.now() > deadline) return undefined;
    }
    if (!(await progress.claim({ ...positionOf(removal), pages: 0 }))) break;
  }
  return undefined;
}
