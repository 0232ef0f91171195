import { type PersonEffect, summarize } from "../../forget/requests/person-outcome.ts";
import type { Request } from "../../forget/requests/request.ts";
import type { StoredRoots } from "../../forget/requests/roots.ts";
import { at } from "../../kernel/common/collections.ts";
import type { Inferred } from "../../kernel/common/inferred.ts";
import type { Context } from "../../kernel/ports/context.ts";
import { pinnedJson } from "../../storage/journal/pins.ts";
import { indexRequest } from "./handle-index.ts";
import type * as schemas from "./schemas.ts";

/** There is no outcome until the request has made its first pass. */
export type RegisteredPerson = Inferred<typeof schemas.registeredPerson>;

function passesOf(ctx: Context, { store, results }: Request): Promise<PersonEffect[][]> {
  return Promise.all(results.flatMap(({ people }) => (people ? pinnedJson<PersonEffect[]>(ctx, store, people) : [])));
}

/** In the order in which the request named them. */
export async function registeredPeopleOf(ctx: Context, request: Request): Promise<RegisteredPerson[]> {
  if (request.roots === undefined) return [];
  const [{ subjects = [] }, passes] = await Promise.all([
    pinnedJson<StoredRoots>(ctx, request.store, request.roots),
    passesOf(ctx, request),
  ]);
  return subjects.map((handle, position) =>
    passes.length === 0 ? { handle } : { handle, ...summarize(passes.map((pass) => at(pass, position))) },
  );
}

/** Lets a request be found by the aliases that it took, though it never named them. */
export function indexAliases(ctx: Context, request: Request): Promise<void> {
  return indexRequest(ctx, request, { aliases: true });
}
