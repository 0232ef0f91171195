import pMap from "p-map";
import type { Request } from "../../forget/requests/request.ts";
import { getRequest, openRequests } from "../../forget/requests/request-table.ts";
import { at } from "../../kernel/common/collections.ts";
import { conflict, invalid } from "../../kernel/errors/errors.ts";
import type { Context } from "../../kernel/ports/context.ts";
import type { Handle } from "../../storage/journal/handles.ts";
import { type Asker, findAsker, isInUse, isSamePerson, withMerged } from "../register/asker.ts";
import { isAskerErased } from "../register/erased-asker.ts";
import { registeredPeopleOf } from "../register/outcomes.ts";

export interface ScopeQuery {
  readonly who?: string | undefined;
  readonly request?: string | undefined;
  /** With `who` alone: answer that person's oldest open access request, if they have one. */
  readonly answerOpen?: boolean | undefined;
}

/** Whose data an export holds, and what it answers. */
export interface Scope extends Asker {
  /** Without one, the export gets an entry of its own. */
  readonly request?: string | undefined;
  /** The person's access requests that it leaves open, oldest first. */
  readonly otherOpen: readonly string[];
}

/** Enough to point the way, and it keeps a plan small. */
const MOST_OTHER_OPEN = 20;

export function assertAnswerable({ id, kind, status }: Request): void {
  if (kind !== "access") throw conflict("wrong_kind", `Request ${id} is a ${kind}, which no export answers.`);
  if (status !== "open") throw conflict("wrong_status", `Request ${id} is ${status}, so it cannot be answered.`);
}

async function identifierIn(ctx: Context, request: Request): Promise<Handle> {
  return at(await registeredPeopleOf(ctx, request), 0).handle;
}

async function askerOf(ctx: Context, request: Request, who: string | undefined): Promise<Asker> {
  const { id, store, register } = request;
  const identifier = await identifierIn(ctx, request);
  const named = who === undefined ? undefined : await findAsker(ctx, store, who);
  const bound = register?.askers ?? [];
  const people = await withMerged(ctx, store, bound);
  if (named && (bound.length > 0 || named.people.length === 0)) {
    const isAsker =
      isSamePerson(named.people, people) || (named.people.length === 0 && named.identifier === identifier);
    if (!isAsker) {
      throw conflict("other_person", `That identifier does not stand for the person who made request ${id}.`, {
        next: `The request knows whose it is: forgetgate access answer ${id} DIR`,
      });
    }
  }
  if (bound.length > 0) return { identifier, people: (await isAskerErased(ctx, request)) ? [] : people };
  if (named) return { identifier, people: named.people };
  // The identifier stood for nobody when the request was filed. If it is in use now, answering "nothing is held" may be
  // false, but the data may belong to a later owner, so the operator must confirm.
  if (await isInUse(ctx, store, identifier)) {
    throw conflict(
      "asker_unconfirmed",
      `Request ${id} found nobody when it was filed, and its identifier is in use now.`,
      {
        next: `If that is the person who asked: forgetgate people export ${store} WHO DIR --request ${id}`,
      },
    );
  }
  return { identifier, people };
}

/**
 * The person's open access requests, oldest first. One that found nobody when it was filed is matched by its
 * identifier.
 */
async function openFor(ctx: Context, store: string, { identifier, people }: Asker): Promise<Request[]> {
  const concerns = async (request: Request): Promise<boolean> => {
    const askers = request.register?.askers ?? [];
    return askers.length > 0 ? isSamePerson(askers, people) : (await identifierIn(ctx, request)) === identifier;
  };
  const open = (await openRequests(ctx, store)).filter(({ kind }) => kind === "access");
  const flags = await pMap(open, concerns, { concurrency: 16 });
  return open.filter((_, index) => flags[index]);
}

async function answeredAndAsker(
  ctx: Context,
  store: string,
  { who, request }: ScopeQuery,
): Promise<[string | undefined, Asker]> {
  if (request !== undefined) {
    const filed = await getRequest(ctx, request);
    assertAnswerable(filed);
    return [request, await askerOf(ctx, filed, who)];
  }
  if (who === undefined) throw invalid("invalid_input", "Give a person as `who`, or an access request as `request`.");
  return [undefined, await findAsker(ctx, store, who)];
}

export async function scopeOf(ctx: Context, store: string, asked: ScopeQuery): Promise<Scope> {
  const [named, asker] = await answeredAndAsker(ctx, store, asked);
  const open = await openFor(ctx, store, asker);
  const isTheirs = ({ register }: Request): boolean => Boolean(register?.askers?.length) || asker.people.length === 0;
  const request = named ?? (asked.answerOpen ? open.find(isTheirs)?.id : undefined);
  const otherOpen = open.flatMap(({ id }) => (id === request ? [] : id)).slice(0, MOST_OTHER_OPEN);
  return { ...asker, request, otherOpen };
}
