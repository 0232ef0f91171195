import pMap from "p-map";
import { ensureReconciled } from "../../forget/requests/reconcile.ts";
import { ticketHandle } from "../../forget/requests/register-terms.ts";
import { hasEnded, isDeletionPass, type Request } from "../../forget/requests/request.ts";
import { getRequest, listRequests, openRequests } from "../../forget/requests/request-table.ts";
import { at } from "../../kernel/common/collections.ts";
import type { Inferred } from "../../kernel/common/inferred.ts";
import type { Context } from "../../kernel/ports/context.ts";
import { enter } from "../../storage/journal/gate.ts";
import { handlesFor } from "../../storage/journal/handles.ts";
import { readingAfresh } from "../../store/access/access.ts";
import { standingOf } from "../../store/people/standing.ts";
import { identifierOf, namesOf } from "../../store/person-records/spellings.ts";
import { dueAt } from "./deadline.ts";
import { isAskerErased } from "./erased-asker.ts";
import { mentionsOf } from "./handle-index.ts";
import { requestsAbout } from "./history.ts";
import { listRowsOf } from "./list-rows.ts";
import { readNote } from "./notes.ts";
import { registeredPeopleOf } from "./outcomes.ts";
import { isOverdue } from "./overdue.ts";
import type * as schemas from "./schemas.ts";

export const REGISTERED_KINDS = ["forget", "access"] as const;

const PAGE_REQUESTS = 200;
/** With one more list of the largest size, a page still fits in a Lambda's answer. */
const PAGE_PEOPLE = 2000;

/** A Forget or an access request as the register shows it. `reason` and `ticket` are there only while it is open. */
export interface RegisterEntry extends Inferred<typeof schemas.registerEntry> {
  readonly request: Request;
}

export async function entryOf(ctx: Context, request: Request): Promise<RegisterEntry> {
  const { register, requestedAt, updatedAt } = request;
  const [note, people, list] = await Promise.all([
    readNote(ctx, request),
    registeredPeopleOf(ctx, request),
    listRowsOf(ctx, request),
  ]);
  return {
    ...note,
    request,
    regime: register?.regime ?? "none",
    receivedAt: register?.receivedAt ?? requestedAt,
    dueAt: register && dueAt(register),
    extension: register?.extension,
    endedAt: hasEnded(request) ? updatedAt : undefined,
    overdue: isOverdue(request, ctx.clock.now()),
    ticketHandle: register?.ticket,
    follows: register?.follows,
    people: list ? people.map((person, position) => ({ ...person, rows: list.people[position] })) : people,
    answer: register?.answer,
    askerKnown: register?.askers && register.askers.length > 0,
    askerErased: (!hasEnded(request) && (await isAskerErased(ctx, request))) || undefined,
  };
}

export type RegisterQuery = Inferred<typeof schemas.registerQuery>;

type RequestPage = Awaited<ReturnType<typeof listRequests>>;

async function candidates(ctx: Context, store: string, { open, ticket, after }: RegisterQuery): Promise<RequestPage> {
  if (ticket === undefined && !open) return listRequests(ctx, store, { after, limit: PAGE_REQUESTS });
  const withTicket = async (text: string): Promise<Request[]> => {
    await ensureReconciled(ctx, store);
    const mentions = await mentionsOf(ctx, store, ticketHandle(await handlesFor(ctx, store), text));
    return pMap(mentions, ({ request }) => getRequest(ctx, request), { concurrency: 16 });
  };
  const all = ticket === undefined ? (await openRequests(ctx, store)).reverse() : await withTicket(ticket);
  const older = all.filter(({ id }) => after === undefined || id < after);
  const items = older.slice(0, PAGE_REQUESTS);
  return { items, next: older.length > items.length ? items.at(-1)?.id : undefined };
}

/** A store's Forgets and access requests, newest first, without deletion passes. A page can be empty and still have a `next`. */
export async function listRegister(
  ctx: Context,
  store: string,
  query: RegisterQuery = {},
): Promise<{ items: RegisterEntry[]; next?: string | undefined }> {
  await enter(ctx, store);
  const page = await candidates(ctx, store, query);
  const matches = (request: Request): boolean =>
    (query.kind ? [query.kind] : REGISTERED_KINDS).some((kind) => kind === request.kind) &&
    !isDeletionPass(request) &&
    !(query.open && hasEnded(request)) &&
    (!query.overdue || isOverdue(request, ctx.clock.now()));
  const entries = await pMap(page.items.filter(matches), (request) => entryOf(ctx, request), { concurrency: 16 });
  let people = 0;
  for (const [index, entry] of entries.entries()) {
    people += entry.people.length;
    if (people > PAGE_PEOPLE) return { items: entries.slice(0, index + 1), next: entry.request.id };
  }
  return { items: entries, next: page.next };
}

export interface PersonHistory extends Inferred<typeof schemas.personHistory> {
  readonly entries: readonly RegisterEntry[];
}

/** Answers "did you erase me?" from handles, so the identifier need not have been kept. */
export async function lookUpPerson(ctx: Context, store: string, who: string): Promise<PersonHistory> {
  const identifier = identifierOf(who);
  const { standing, names } = await readingAfresh(ctx, store, async (image) => ({
    standing: await standingOf(image, identifier),
    names: namesOf(image.handles, identifier),
  }));
  const { status } = standing;
  const people = status === "present" ? standing.people : [];
  const entries = await pMap(
    await requestsAbout(ctx, store, { names, people, isErased: status === "erased" }),
    async ({ request, position }) => {
      const entry = await entryOf(ctx, request);
      return { ...entry, people: entry.people.slice(position, position + 1) };
    },
    { concurrency: 16 },
  );
  return { status, handle: at(names, 0), entries };
}
