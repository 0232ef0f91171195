import pMap from "p-map";
import type { Request } from "../../forget/requests/request.ts";
import { getRequest, listRequests } from "../../forget/requests/request-table.ts";
import type { StoredRoots } from "../../forget/requests/roots.ts";
import type { Inferred } from "../../kernel/common/inferred.ts";
import { HOUR } from "../../kernel/common/time.ts";
import { conflict } from "../../kernel/errors/errors.ts";
import type { Context } from "../../kernel/ports/context.ts";
import { enter } from "../../storage/journal/gate.ts";
import { pinnedJson } from "../../storage/journal/pins.ts";
import type { Page } from "../../store/reads/list.ts";
import { redactionKey } from "../evidence/redaction-writer.ts";
import { nextHour } from "./period.ts";
import { expiresAnything, policyOf } from "./policy.ts";
import type * as schemas from "./schemas.ts";
import { lastRound, plannedVisit } from "./visits.ts";
import { SWEEPER } from "./vocabulary.ts";

/** What one call reads. A page may thus be short, or empty, and still have a `next`. */
const REQUESTS_PER_CALL = 1000;
const RECORDS_PER_CALL = 200;

type SweptRecord = Inferred<typeof schemas.sweptRecord>;

/** A sweep runs at the start of each hour, and passes over a store until its planned visit. */
async function nextSweepAt(ctx: Context, store: string, lastAt: number | undefined): Promise<number | undefined> {
  if (!expiresAnything(await policyOf(ctx, await enter(ctx, store)))) return undefined;
  const now = Math.floor(ctx.clock.now());
  const soonest = lastAt !== undefined && nextHour(lastAt) > now ? nextHour(lastAt) : now;
  const { at = now } = await plannedVisit(ctx, store);
  if (at <= soonest) return soonest;
  return Math.ceil(at / HOUR) * HOUR;
}

/** The requests that sweeps have filed in a store, newest first, and when the next sweep comes. */
export async function listSweeps(
  ctx: Context,
  store: string,
  { after, limit }: { readonly after?: string | undefined; readonly limit: number },
): Promise<Inferred<typeof schemas.sweepPage>> {
  const lastAt = await lastRound(ctx, "sweep");
  const nextAt = await nextSweepAt(ctx, store, lastAt);
  const page = await listRequests(ctx, store, { after, limit: REQUESTS_PER_CALL });
  const sweeps = page.items.filter(({ requestedBy }) => requestedBy === SWEEPER);
  const items = sweeps.slice(0, limit);
  return { items, next: sweeps.length > limit ? items.at(-1)?.id : page.next, lastAt, nextAt };
}

/** The witness has each redaction under the image with which it took effect. */
async function wasRedactedBy(ctx: Context, { store, results }: Request, record: string): Promise<boolean> {
  for (const { verified } of results) {
    if (verified && (await ctx.witness.get(redactionKey(store, record, verified.image)))) return true;
  }
  return false;
}

/** The documents and messages that were due when a sweep filed this request, and that it has redacted. */
export async function sweptRecords(ctx: Context, id: string, after = ""): Promise<Page<SweptRecord, string>> {
  const request = await getRequest(ctx, id);
  if (request.requestedBy !== SWEEPER || !request.roots) {
    throw conflict("wrong_kind", `Request ${id} was not filed by a retention sweep.`);
  }
  const { reasons = {} } = await pinnedJson<StoredRoots>(ctx, request.store, request.roots);
  const due = Object.entries(reasons)
    .filter(([record]) => record > after)
    .sort(([a], [b]) => (a < b ? -1 : 1));
  const page = due.slice(0, RECORDS_PER_CALL);
  const ifRedacted = async ([record, reason]: [string, string]): Promise<SweptRecord[]> =>
    (await wasRedactedBy(ctx, request, record)) ? [{ id: record, reason }] : [];
  const items = (await pMap(page, ifRedacted, { concurrency: 16 })).flat();
  return { items, next: due.length > page.length ? page.at(-1)?.[0] : undefined };
}
