import pMap from "p-map";
import { hasEnded, type Request } from "../../forget/requests/request.ts";
import { at } from "../../kernel/common/collections.ts";
import type { Inferred } from "../../kernel/common/inferred.ts";
import type { Context } from "../../kernel/ports/context.ts";
import { readingAfresh } from "../../store/access/access.ts";
import { standingOf } from "../../store/people/standing.ts";
import { identifierOf, namesOf } from "../../store/person-records/spellings.ts";
import { type OpenTasks, openTasksFor } from "../outside/open-tasks.ts";
import { countStoredHits } from "../search/list-findings.ts";
import { dueAt } from "./deadline.ts";
import { isAskerErased } from "./erased-asker.ts";
import { requestsAbout } from "./history.ts";
import { listRowsOf } from "./list-rows.ts";
import { readNote } from "./notes.ts";
import { registeredPeopleOf } from "./outcomes.ts";
import { isDueSoon, isOverdue } from "./overdue.ts";
import type * as schemas from "./schemas.ts";

/** A Forget or an access request as the register shows it. `reason`, and a ticket that is not kept, go when it ends. */
export interface RegisterEntry extends Inferred<typeof schemas.registerEntry> {
  readonly request: Request;
}

/** A caller with many requests looks for their `tasks` once. */
export async function entryOf(ctx: Context, request: Request, tasks?: OpenTasks): Promise<RegisterEntry> {
  const { register, requestedAt, updatedAt } = request;
  const [note, people, list, open] = await Promise.all([
    readNote(ctx, request),
    registeredPeopleOf(ctx, request),
    listRowsOf(ctx, request),
    tasks ?? openTasksFor(ctx, request.store, [request]),
  ]);
  return {
    ...note,
    request,
    regime: register?.regime ?? "none",
    receivedAt: register?.receivedAt ?? requestedAt,
    dueAt: register && dueAt(register),
    timeZone: register?.timeZone,
    extension: register?.extension,
    endedAt: hasEnded(request) ? updatedAt : undefined,
    overdue: isOverdue(request, ctx.clock.now()),
    dueSoon: isDueSoon(request, ctx.clock.now()) || undefined,
    ticket: register?.keptTicket ?? note.ticket,
    ticketKept: register?.keptTicket ? true : undefined,
    ticketHandle: register?.ticket,
    follows: register?.follows,
    people: list ? people.map((person, position) => ({ ...person, rows: list.people[position] })) : people,
    tasks: open.get(request.id)?.map(({ id, destination = "" }) => ({ id, destination })),
    answer: register?.answer,
    askerKnown: register?.askers && register.askers.length > 0,
    askerErased: (!hasEnded(request) && (await isAskerErased(ctx, request))) || undefined,
  };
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
  const found = await requestsAbout(ctx, store, { names, people, isErased: status === "erased" });
  const tasks = await openTasksFor(
    ctx,
    store,
    found.map(({ request }) => request),
  );
  const entries = await pMap(
    found,
    async ({ request, position }) => {
      const entry = await entryOf(ctx, request, tasks);
      return { ...entry, people: entry.people.slice(position, position + 1) };
    },
    { concurrency: 16 },
  );
  const carriedOut = found.map(({ request }) => request).filter(({ results }) => results.length > 0);
  const hitsLeft = status === "present" ? undefined : await countStoredHits(ctx, store, carriedOut);
  return { status, handle: at(names, 0), entries, hitsLeft: hitsLeft || undefined };
}
