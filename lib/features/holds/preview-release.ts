import pMap from "p-map";
import { withDraft } from "../../forget/planner/draft.ts";
import type { Request } from "../../forget/requests/request.ts";
import { openRequests } from "../../forget/requests/request-table.ts";
import { at } from "../../kernel/common/collections.ts";
import type { Inferred } from "../../kernel/common/inferred.ts";
import { notFound } from "../../kernel/errors/errors.ts";
import type { Context } from "../../kernel/ports/context.ts";
import { enter } from "../../storage/journal/gate.ts";
import { holdsOf } from "../../storage/journal/holds.ts";
import { pinnedJson } from "../../storage/journal/pins.ts";
import type { Page } from "../../store/reads/list.ts";
import type * as schemas from "./schemas.ts";

export type FreedRequest = Inferred<typeof schemas.freedRequest>;

/** Each costs a plan. */
const PAGE_REQUESTS = 20;

/** An approved Forget that has a pass ahead of it. */
function mayRun({ kind, status, approval, results }: Request): boolean {
  if (kind !== "forget" || approval === undefined || status === "awaiting") return false;
  return status !== "disposing" || Boolean(results.at(-1)?.counts.held);
}

/** A held request resumes only for the holds that it noted. */
async function ignores(ctx: Context, { store, status, blocker }: Request, hold: string): Promise<boolean> {
  if (status !== "held" || blocker?.keptBy === undefined) return false;
  return !(await pinnedJson<string[]>(ctx, store, blocker.keptBy)).includes(hold);
}

async function freedOf(ctx: Context, request: Request, hold: string): Promise<FreedRequest[]> {
  if (await ignores(ctx, request, hold)) return [];
  return withDraft(ctx, request.store, request, (blueprint) => {
    const claim = at(blueprint.claims, 0);
    const heldBefore = blueprint.counts(claim).held;
    blueprint.planWithoutHold(hold);
    const { held } = blueprint.counts(claim);
    if (held >= heldBefore) return [];
    const needsApproval = !blueprint.isAuthorized(claim);
    return [{ request: request.id, requestedAt: request.requestedAt, freed: heldBefore - held, held, needsApproval }];
  });
}

/** The approved requests that releasing a hold would set going, oldest first. It changes nothing. */
export async function previewRelease(
  ctx: Context,
  store: string,
  hold: string,
  after = "",
): Promise<Page<FreedRequest, string>> {
  const holds = await holdsOf(ctx, await enter(ctx, store));
  if (!holds.some(({ id }) => id === hold)) throw notFound("unknown_hold", `Store ${store} has no hold ${hold}.`);
  const later = (await openRequests(ctx, store)).filter((request) => request.id > after && mayRun(request));
  const page = later.slice(0, PAGE_REQUESTS);
  const items = (await pMap(page, (request) => freedOf(ctx, request, hold), { concurrency: 4 })).flat();
  return later.length > page.length ? { items, next: at(page, page.length - 1).id } : { items };
}
