import { hasEnded, type Request } from "../../forget/requests/request.ts";
import { getRequest } from "../../forget/requests/request-table.ts";
import { recordRequest, requestDisposal } from "../../forget/requests/submit.ts";
import type { Context } from "../../kernel/ports/context.ts";
import { SearchFiles } from "./search-files.ts";
import { type SearchQuery, type StoredTerms, TERMS_FILE, termsOf } from "./terms.ts";

/** Starts a search. Its request holds no term, and nothing that is made from a text. */
export async function startSearch(ctx: Context, store: string, query: SearchQuery, by: string): Promise<Request> {
  const terms = termsOf(query);
  // The request comes first, since files with no open request are disposed of.
  const request = await recordRequest(ctx, store, { kind: "search", by });
  await (await SearchFiles.of(ctx, request)).write(TERMS_FILE, {
    terms,
    key: ctx.random(32).toString("hex"),
  } satisfies StoredTerms);
  // If it was cancelled during that write, its disposal may have missed the terms.
  if (hasEnded(await getRequest(ctx, request.id))) await requestDisposal(ctx, store);
  await ctx.workflow.start(request.id, request.run);
  return request;
}
