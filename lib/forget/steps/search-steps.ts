import type { Cursor, RangeTask } from "../../../workflows/cursor.ts";
import { settle, unwrap } from "../../kernel/common/settle.ts";
import type { Context } from "../../kernel/ports/context.ts";
import type { Request, Search } from "../requests/request.ts";
import { getRequest, updateRequest } from "../requests/request-table.ts";
import { requestDisposal } from "../requests/submit.ts";
import { ATTEMPT_ROUNDS, goToStep, goToStepFor, goToStepForStatus, ownedStep, rethrowNoted } from "./flow.ts";

// A search is a request that changes nothing. It is `previewing` while it reads, and `disposing` while its terms are
// deleted. `planSearch` and the Map of `searchRange` take turns until every record has been searched.

/** The ranges that the Map has still to search, or else the outcome. */
export type SearchProgress = { readonly ranges: readonly number[] } | { readonly search: Search };

/** How a feature does a search's work. Every call can be repeated. */
export interface Searching {
  advance(ctx: Context, request: Request): Promise<SearchProgress>;
  searchRange(ctx: Context, request: Request, range: number): Promise<void>;
  /** Deletes its terms and work files. */
  discard(ctx: Context, request: Request): Promise<void>;
}

declare module "../../kernel/ports/context.ts" {
  interface Hooks {
    readonly searching: Searching;
  }
}

/** A step that ran late may have written files after the search's own were deleted, and so asks for another disposal. */
async function unlessLate<T>(ctx: Context, { id, store }: Request, work: Promise<T>): Promise<T | undefined> {
  const outcome = await settle(work);
  if ((await getRequest(ctx, id)).status === "previewing") return unwrap(outcome);
  await requestDisposal(ctx, store);
  return undefined;
}

export const planSearch = ownedStep(async (ctx, request, cursor) => {
  if (request.kind !== "search" || request.status !== "previewing") return goToStepForStatus(ctx, cursor);
  const progress = await unlessLate(ctx, request, ctx.hooks.searching.advance(ctx, request));
  if (!progress) return goToStepForStatus(ctx, cursor);
  if ("search" in progress) {
    const ended = await updateRequest(ctx, request.id, ({ status }) =>
      status === "previewing" ? { status: "disposing", search: progress.search } : undefined,
    );
    return goToStepFor(ctx, cursor, ended);
  }
  // The Map adds as much to the history as that of an attempt, so an execution hands over after as many.
  const onward = await goToStepFor(ctx, cursor, request);
  const rounds = cursor.rounds + ATTEMPT_ROUNDS;
  return onward.next === "end" ? onward : goToStep(cursor, "search", { ranges: progress.ranges, rounds });
});

export async function searchRange(ctx: Context, { request: id, range }: RangeTask): Promise<void> {
  const request = await getRequest(ctx, id);
  if (request.kind !== "search" || request.status !== "previewing") return;
  await unlessLate(ctx, request, ctx.hooks.searching.searchRange(ctx, request, range)).catch((error) =>
    rethrowNoted(ctx, id, error),
  );
}

/** A search's disposal. It has no image to delete, nobody to call and nothing to sign. */
export async function endSearch(ctx: Context, request: Request, cursor: Cursor): Promise<Cursor> {
  await ctx.hooks.searching.discard(ctx, request);
  const complete = { status: "complete", fault: undefined, blocker: undefined } as const;
  return goToStepFor(ctx, cursor, await updateRequest(ctx, request.id, () => complete));
}
