import { at } from "../core/collections.ts";
import type { Context } from "../core/context.ts";
import type { Digest } from "../core/digest.ts";
import type { Handle } from "../journal/handles.ts";
import { pinJson, pinnedJson } from "../journal/pins.ts";
import type { Blueprint } from "../replacement/blueprint.ts";
import type { Claim } from "../replacement/claim.ts";
import type { Request } from "../requests/request.ts";
import type { StoredRoots } from "../requests/roots.ts";
import { type PersonEffect, type PersonSummary, summarize } from "../subjects/reach.ts";
import { indexRequest } from "./handle-index.ts";

/** There is no outcome until the request has made its first pass. */
export type RegisteredPerson = { readonly handle: Handle } & Partial<PersonSummary>;

/** Pins what a pass does to each person. It can only be worked out while their data is still there. */
export async function pinPeople(ctx: Context, blueprint: Blueprint, claim: Claim): Promise<Digest | undefined> {
  const people = blueprint.people(claim);
  return people && pinJson(ctx, blueprint.head.store, people);
}

function passesOf(ctx: Context, { store, results }: Request): Promise<PersonEffect[][]> {
  return Promise.all(results.flatMap(({ people }) => (people ? pinnedJson<PersonEffect[]>(ctx, store, people) : [])));
}

/** In the order in which the request named them. */
export async function peopleOf(ctx: Context, request: Request): Promise<RegisteredPerson[]> {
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
