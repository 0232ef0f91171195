import type { Tally } from "../../forget/requests/access-terms.ts";
import type { Inferred } from "../../kernel/common/inferred.ts";
import type { Reference } from "../../kernel/graft/reference.ts";
import type { Context } from "../../kernel/ports/context.ts";
import { handlesFor } from "../../storage/journal/handles.ts";
import { readingAfresh } from "../../store/access/access.ts";
import { type PersonalRevision, pageAbout } from "../people/holdings.ts";
import type * as schemas from "./schemas.ts";
import { type Scope, type ScopeQuery, scopeOf } from "./scope.ts";
import { issueStageTicket, readStageTicket } from "./sealed.ts";

/** Whose data was listed, when, and how much there was. Only a listing that was followed to its end gives one. */
export interface AccessPlan extends Scope {
  readonly listedAt: number;
  readonly tally: Tally;
}

interface AccessPlanCursor extends AccessPlan {
  readonly after?: Reference | undefined;
}

export type PlanPage = Inferred<typeof schemas.planPage>;

function withItems({ own, shared, lost }: Tally, items: readonly PersonalRevision[]): Tally {
  const readable = items.filter((item) => !item.lost);
  const aboutOthers = readable.filter((item) => item.aboutOthers).length;
  return {
    own: own + readable.length - aboutOthers,
    shared: shared + aboutOthers,
    lost: lost + items.length - readable.length,
  };
}

/** Lists what an export would hold, and changes nothing. The first page settles whose data it is, for all the others. */
export async function planAccessExport(
  ctx: Context,
  store: string,
  {
    cursor: given,
    limit,
    ...asked
  }: ScopeQuery & { readonly cursor?: string | undefined; readonly limit?: number | undefined },
): Promise<PlanPage> {
  const handles = await handlesFor(ctx, store);
  const { after, ...before }: AccessPlanCursor =
    given === undefined
      ? { listedAt: ctx.clock.now(), ...(await scopeOf(ctx, store, asked)), tally: { own: 0, shared: 0, lost: 0 } }
      : readStageTicket<AccessPlanCursor>(handles, "cursor", given);
  const { people, request, otherOpen, listedAt } = before;
  const { items, next } = await readingAfresh(ctx, store, (image) =>
    pageAbout(image, { records: people }, { after, limit }),
  );
  const plan: AccessPlan = { ...before, tally: withItems(before.tally, items) };
  if (next) return { items, next: issueStageTicket(handles, "cursor", { ...plan, after: next }) };
  return {
    items,
    end: { plan: issueStageTicket(handles, "plan", plan), known: people.length > 0, request, otherOpen, listedAt },
  };
}
