import { z } from "zod";
import { searchOf } from "../../../features/search/findings.ts";
import * as hits from "../../../features/search/include-hits.ts";
import * as findings from "../../../features/search/list-findings.ts";
import { searchHit, searchQuery, unreadItem } from "../../../features/search/schemas.ts";
import { startSearch } from "../../../features/search/start-search.ts";
import type { Request } from "../../../forget/requests/request.ts";
import { getRequest } from "../../../forget/requests/request-table.ts";
import { requestView, roots, search } from "../../../forget/requests/schemas.ts";
import { type Caller, hasRole } from "../../../kernel/access/roles.ts";
import { store } from "../../../kernel/common/schemas.ts";
import { conflict, forbidden } from "../../../kernel/errors/errors.ts";
import type { Context } from "../../../kernel/ports/context.ts";
import { defineOperation } from "../definition/operation.ts";
import {
  awaitedRequest,
  inRequestPath,
  PLANNERS,
  replayRequest,
  requestIdOf,
  waitFor,
  waiting,
} from "./request-access.ts";

const MAX_INCLUDED_HITS = 100_000;

const findingsInput = z.strictObject({
  ...inRequestPath,
  roots: roots.optional().describe("Says of each item whether a Forget of these would take it"),
  after: z.int().min(0).optional(),
});

const next = z.int().optional().describe("A page can be empty and still have a next");

/** What a Forget would reach is part of its plan, which the role `read` alone may not see. */
async function requestFor(ctx: Context, caller: Caller, input: z.output<typeof findingsInput>): Promise<Request> {
  const request = await getRequest(ctx, requestIdOf(input));
  if ((input.roots || request.kind !== "search") && !hasRole(caller, input.store, ...PLANNERS)) {
    throw forbidden("role_missing", `This also needs the role ${PLANNERS.join(" or ")} in store ${input.store}.`);
  }
  return request;
}

export const find = defineOperation({
  summary: "Starts a search of all payloads, ids, stream names and decisions, for texts or people",
  method: "POST",
  path: "/stores/{store}/searches",
  access: ["read"],
  input: searchQuery.extend({ store }),
  output: requestView,
  handler: (ctx, caller, { store, ...query }) => startSearch(ctx, store, query, caller.principal),
  replay: replayRequest,
});

export const getSearch = defineOperation({
  summary: "Gives a search as `getRequest` does, to those who may read and not see other requests",
  method: "GET",
  path: "/stores/{store}/searches/{request}",
  access: ["read"],
  input: z.object({ ...inRequestPath, ...waiting }),
  output: awaitedRequest,
  async handler(ctx, _caller, input) {
    const { id, kind } = await getRequest(ctx, requestIdOf(input));
    if (kind !== "search") throw conflict("wrong_kind", `Request ${id} is no search.`);
    return waitFor(ctx, input);
  },
});

export const listHits = defineOperation({
  summary: "Lists what a search found and the store still has. The request is a search, or a Forget filed with one.",
  method: "POST",
  path: "/stores/{store}/requests/{request}/hits",
  access: ["read"],
  input: findingsInput,
  output: z.object({ search, items: z.array(searchHit), next }),
  async handler(ctx, caller, input) {
    const showsDeleted = hasRole(caller, input.store, "approve");
    const request = await requestFor(ctx, caller, input);
    return { search: searchOf(request), ...(await findings.listHits(ctx, request, { ...input, showsDeleted })) };
  },
});

export const listUnread = defineOperation({
  summary: "Lists what a search could not read in full",
  method: "POST",
  path: "/stores/{store}/requests/{request}/unread",
  access: ["read"],
  input: findingsInput,
  output: z.object({ items: z.array(unreadItem), next }),
  handler: async (ctx, caller, input) => findings.listUnread(ctx, await requestFor(ctx, caller, input), input),
});

export const includeHits = defineOperation({
  summary: "Adds hits of its search to the roots of a Forget that awaits approval. The larger effect needs approval.",
  method: "POST",
  path: "/stores/{store}/requests/{request}/include-hits",
  access: ["approve"],
  input: z.strictObject({
    ...inRequestPath,
    keys: z
      .array(z.string().regex(/^[0-9a-f]{32}$/, "Expected the key of a hit"))
      .min(1)
      .max(MAX_INCLUDED_HITS),
  }),
  output: requestView,
  handler: (ctx, _caller, { keys, ...path }) => hits.includeHits(ctx, requestIdOf(path), keys),
});
