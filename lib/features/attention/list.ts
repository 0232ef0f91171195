import pMap from "p-map";
import { ensureReconciled, readOpenIndex } from "../../forget/requests/reconcile.ts";
import { storeOfRequest } from "../../forget/requests/request-id.ts";
import { openRequests } from "../../forget/requests/request-table.ts";
import { at } from "../../kernel/common/collections.ts";
import type { Inferred } from "../../kernel/common/inferred.ts";
import type { Context } from "../../kernel/ports/context.ts";
import { reviewEveryStoreOnce } from "./first-review.ts";
import { readFlags } from "./flagged.ts";
import { type Need, requestNeeds } from "./request-needs.ts";
import { needOfError, type Review, reviewStore } from "./review.ts";
import type * as schemas from "./schemas.ts";
import { NEED_KINDS } from "./vocabulary.ts";

const MAX_LISTED = 2000;
/** For the first review, and as long again for the flagged stores. Together they are well inside a gateway's patience. */
const LOOKING_MILLISECONDS = 5000;

type StoreInNeed = Inferred<typeof schemas.storeInNeed>;

const byUrgency = (a: Need, b: Need): number =>
  NEED_KINDS.indexOf(a.kind) - NEED_KINDS.indexOf(b.kind) || (a.at ?? 0) - (b.at ?? 0);

/** A store whose requests cannot be read says so, and hides no other. */
function openRequestNeeds(ctx: Context, store: string): Promise<Need[]> {
  return openRequests(ctx, store).then(
    (open) => requestNeeds(open, ctx.clock.now()),
    (error: unknown) => [needOfError(error)],
  );
}

/** The stores that need attention. It visits only those that have an open request or a flag. */
export async function storesInNeed(
  ctx: Context,
  isVisible: (store: string) => boolean,
): Promise<Inferred<typeof schemas.attentionList>> {
  const [unreviewed] = await Promise.all([
    reviewEveryStoreOnce(ctx, ctx.clock.now() + LOOKING_MILLISECONDS),
    ensureReconciled(ctx),
  ]);
  const [index, flagged] = await Promise.all([readOpenIndex(ctx), readFlags(ctx)]);
  const withRequests = new Set(index.map(({ key }) => storeOfRequest(key)));
  const unexamined = new Set(unreviewed.filter(isVisible));
  const deadline = ctx.clock.now() + LOOKING_MILLISECONDS;
  const examine = async (store: string): Promise<StoreInNeed | []> => {
    const flags = flagged.get(store);
    const [review, ofRequests] = await Promise.all([
      flags ? reviewStore(ctx, store, flags, { deadline }) : ({ needs: [] } as Review),
      withRequests.has(store) ? openRequestNeeds(ctx, store) : [],
    ]);
    if (review.isUnexamined) unexamined.add(store);
    const others = ofRequests.filter(({ kind }) => !review.needs.some((need) => need.kind === kind));
    const needs = [...review.needs, ...others].sort(byUrgency);
    return needs.length > 0 ? { store, needs } : [];
  };
  const candidates = [...new Set([...withRequests, ...flagged.keys()])].filter(isVisible).sort();
  const stores = (await pMap(candidates, examine, { concurrency: 16 })).flat();
  stores.sort((a, b) => byUrgency(at(a.needs, 0), at(b.needs, 0)));
  return { stores: stores.slice(0, MAX_LISTED), total: stores.length, unexamined: unexamined.size };
}
