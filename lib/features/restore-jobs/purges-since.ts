import type { Request } from "../../forget/requests/request.ts";
import { submitRequest } from "../../forget/requests/submit.ts";
import type { Inferred } from "../../kernel/common/inferred.ts";
import { conflict, invalid } from "../../kernel/errors/errors.ts";
import type { Context } from "../../kernel/ports/context.ts";
import { issueTicket, readTicket } from "../../storage/journal/tickets.ts";
import { getDestination } from "../outside/destinations.ts";
import type { Purge } from "../outside/purge-event.ts";
import { purgePages } from "../outside/purge-pages.ts";
import { isBefore, nextRemoval, type Position, positionOf } from "../outside/removals.ts";
import { enterSince } from "./admit.ts";
import type * as schemas from "./schemas.ts";

/** Of purge pages, and of removals that have none. It keeps an answer under 4 MB, and within a call's time. */
const MOST_STEPS = 25;

interface PurgeCursor extends Position {
  /** Of the next removal, those that have been given. */
  readonly pages: number;
}

/** The purge calls that a destination would have had since a mark, without identifiers. */
export async function purgesSince(
  ctx: Context,
  { store, since, after }: Inferred<typeof schemas.purgesQuestion>,
): Promise<Inferred<typeof schemas.purgesPage>> {
  const { head, handles, position } = await enterSince(ctx, store, since);
  let cursor = after === undefined ? { ...position, pages: 0 } : readTicket<PurgeCursor>(handles, "purges", after);
  if (!cursor) throw invalid("invalid_input", "`after` must be the `next` of the page before, unchanged.");
  const items: Purge[] = [];
  for (let step = 0; step < MOST_STEPS && isBefore(cursor, head); step++) {
    const removal = await nextRemoval(ctx, head, cursor);
    const { pages, purgeOn } = await purgePages(ctx, removal);
    const page: number = cursor.pages + 1;
    if (page <= pages) items.push(purgeOn(page));
    cursor = page < pages ? { ...cursor, pages: page } : { ...positionOf(removal), pages: 0 };
  }
  return { items, next: isBefore(cursor, head) ? issueTicket(handles, "purges", cursor) : undefined };
}

/** Starts a request that sends a destination its calls again, from a mark up to now. */
export async function replayPurges(
  ctx: Context,
  { store, destination: name, since }: Inferred<typeof schemas.replayOrder>,
  by: string,
): Promise<Request> {
  const { head, position } = await enterSince(ctx, store, since);
  const { id, kind } = await getDestination(ctx, store, name);
  if (kind === "manual") {
    throw conflict("wrong_kind", `${name} is erased by hand, and takes no calls.`, {
      next: `To list what to remove there: forgetgate purges ${store} --since ${since}`,
    });
  }
  const replay = { destination: id, since: position, through: positionOf(head) };
  return submitRequest(ctx, store, { kind: "replay", by, replay });
}
