import pMap from "p-map";
import { joinPasses, type PersonEffect } from "../../forget/requests/person-outcome.ts";
import { ensureReconciled } from "../../forget/requests/reconcile.ts";
import type { Request } from "../../forget/requests/request.ts";
import { getRequest } from "../../forget/requests/request-table.ts";
import type { StoredRoots } from "../../forget/requests/roots.ts";
import type { Context } from "../../kernel/ports/context.ts";
import { enter } from "../../storage/journal/gate.ts";
import type { Handle } from "../../storage/journal/handles.ts";
import { type PeopleChanges, peopleChangesOf } from "../../storage/journal/people.ts";
import { pinnedJson } from "../../storage/journal/pins.ts";
import { isSamePerson, withMerged } from "./asker.ts";
import { mentionsOf } from "./handle-index.ts";
import { recordsOfNamedPeople } from "./named-people.ts";

/** A request, and the place of one person among those whom it names. */
export interface Mentioned {
  readonly request: Request;
  readonly position: number;
}

/** One person, as handles of identifiers and of records. */
interface Traces {
  readonly names: readonly Handle[];
  readonly people: readonly Handle[];
}

/** Newest first, and each request once, under the first handle that it names. */
async function mentioning(ctx: Context, store: string, handles: readonly Handle[]): Promise<Mentioned[]> {
  const mentions = (await pMap(new Set(handles), (each) => mentionsOf(ctx, store, each), { concurrency: 16 })).flat();
  const positions = new Map(mentions.reverse().map(({ request, position = 0 }) => [request, position]));
  const load = async (id: string): Promise<Mentioned> => ({
    request: await getRequest(ctx, id),
    position: positions.get(id) ?? 0,
  });
  return pMap([...positions.keys()].sort().reverse(), load, { concurrency: 16 });
}

/** What a request knew of one person. After an erasure, it is all that still joins their identifiers. */
async function tracesIn(ctx: Context, { request, position }: Mentioned): Promise<Traces> {
  const { store, roots, results } = request;
  const [stored, passes, named] = await Promise.all([
    roots === undefined ? undefined : pinnedJson<StoredRoots>(ctx, store, roots),
    pMap(results, ({ people }) => (people ? pinnedJson<PersonEffect[]>(ctx, store, people) : [])),
    recordsOfNamedPeople(ctx, request),
  ]);
  const { aliases, records = [] } = joinPasses(passes.flatMap((pass) => pass[position] ?? []));
  return {
    names: [...(stored?.subjects?.slice(position, position + 1) ?? []), ...aliases],
    people: records.length > 0 ? records : (named[position] ?? []),
  };
}

const wasPassedOn = ({ unaliases }: PeopleChanges, name: Handle): boolean => unaliases.of(name).length > 0;

/**
 * The requests of the person behind an identifier, under any identifier that is or was theirs. `names` are its
 * spellings, and `people` the records for which it stands now.
 */
export async function requestsAbout(
  ctx: Context,
  store: string,
  { names, people, isErased }: Traces & { readonly isErased: boolean },
): Promise<Mentioned[]> {
  const [changes] = await Promise.all([peopleChangesOf(ctx, await enter(ctx, store)), ensureReconciled(ctx, store)]);
  const direct = await mentioning(ctx, store, names);
  const erasures = direct.filter(({ request }) => request.results.length > 0);
  // If the identifier has changed hands, earlier erasures by it may be of other people. Only the latest can be this
  // person's.
  const theirs = names.some((name) => wasPassedOn(changes, name)) ? erasures.slice(0, isErased ? 1 : 0) : erasures;
  const traces = await pMap(theirs, (erasure) => tracesIn(ctx, erasure), { concurrency: 16 });
  const allPeople = await withMerged(ctx, store, [...people, ...traces.flatMap((trace) => trace.people)]);
  const allNames = [...new Set([...names, ...traces.flatMap((trace) => trace.names)])];
  const known = new Set(direct.map(({ request }) => request.id));
  const isTheirs = async (mention: Mentioned): Promise<boolean> => {
    // Until it is approved, an erasure is for whoever has its identifier.
    const { id, status, results } = mention.request;
    if (known.has(id) && status === "awaiting" && results.length === 0) return true;
    const trace = await tracesIn(ctx, mention);
    const hasChangedHands = [...allNames, ...trace.names].some((name) => wasPassedOn(changes, name));
    return !hasChangedHands || trace.people.length === 0 || isSamePerson(trace.people, allPeople);
  };
  const further = await mentioning(ctx, store, [...allNames.filter((name) => !names.includes(name)), ...allPeople]);
  const found = [...direct, ...further.filter(({ request }) => !known.has(request.id))];
  const verdicts = await pMap(found, isTheirs, { concurrency: 16 });
  return found.filter((_, index) => verdicts[index]).sort((a, b) => (a.request.id < b.request.id ? 1 : -1));
}
