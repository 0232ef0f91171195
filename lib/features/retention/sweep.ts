import pMap from "p-map";
import type { Inferred } from "../../kernel/common/inferred.ts";
import { codeOf } from "../../kernel/errors/errors.ts";
import type { Context } from "../../kernel/ports/context.ts";
import { dueStores, markDue, runDue } from "../../storage/due-index.ts";
import { enter } from "../../storage/journal/gate.ts";
import type { Page } from "../../store/reads/list.ts";
import { expire, withdrawRequests } from "./expire.ts";
import { outlookOf } from "./outlook.ts";
import { nextHour } from "./period.ts";
import { expiresAnything, policyOf } from "./policy.ts";
import type * as schemas from "./schemas.ts";
import { surveyRetention } from "./survey.ts";
import {
  enrolledStores,
  lastRound,
  noteRound,
  type PlannedVisit,
  plannedVisit,
  planVisit,
  RETENTION_JOB,
  visitSoon,
} from "./visits.ts";

const STORES_PER_PREVIEW = 8;

export type StoreSweep = Inferred<typeof schemas.storeSweep>;

export interface SweepOptions {
  /** No visit starts once this is true. */
  readonly mustStop?: () => boolean;
  readonly onStore?: (result: StoreSweep) => void;
}

async function visit(
  ctx: Context,
  store: string,
  planned: PlannedVisit,
): Promise<{ result: StoreSweep; next?: number }> {
  const head = await enter(ctx, store);
  const policy = await policyOf(ctx, head);
  const now = ctx.clock.now();
  if (!expiresAnything(policy)) {
    return {
      result: { store, requests: [] },
      next: (await planVisit(ctx, store, planned, undefined)) ? undefined : now,
    };
  }
  const found = await surveyRetention(ctx, store, policy, now);
  const hasChanged = async (): Promise<boolean> => (await enter(ctx, store)).retention !== head.retention;
  const requests = found.due.length === 0 || (await hasChanged()) ? [] : await expire(ctx, head, found);
  if (requests.length > 0 && (await hasChanged())) await withdrawRequests(ctx, store);
  // What is held may be released, and a request may fail.
  const isPending = found.due.some(({ standing }) => standing !== "needed");
  const next = Math.max(isPending ? nextHour(now) : found.next, Math.floor(now) + 1);
  const result = { store, outlook: outlookOf(found), requests: requests.map(({ id }) => id) };
  return { result, next: (await planVisit(ctx, store, planned, next)) ? next : now };
}

/** Sweeps one store now, whether or not its turn has come. */
export async function sweepStore(ctx: Context, store: string): Promise<StoreSweep> {
  const { result, next } = await visit(ctx, store, await plannedVisit(ctx, store));
  if (next !== undefined) await markDue(ctx, RETENTION_JOB, store, next);
  return result;
}

export async function previewSweep(ctx: Context, store: string): Promise<StoreSweep> {
  const policy = await policyOf(ctx, await enter(ctx, store));
  return { store, outlook: outlookOf(await surveyRetention(ctx, store, policy, ctx.clock.now())), requests: [] };
}

/**
 * The stores whose visits must be planned again. There are some only if the table records no sweep, as after its loss.
 */
async function unplannedStores(ctx: Context): Promise<string[]> {
  if ((await lastRound(ctx, "sweep")) !== undefined) return [];
  const unplanned = async (store: string): Promise<string[]> => ((await plannedVisit(ctx, store)).row ? [] : [store]);
  return (await pMap(await enrolledStores(ctx), unplanned, { concurrency: 16 })).flat();
}

/** A dry run over some of the stores that a sweep would visit now, in order of name. */
export async function previewSweeps(ctx: Context, after = ""): Promise<Page<StoreSweep, string>> {
  const due = new Set([...(await dueStores(ctx, RETENTION_JOB)), ...(await unplannedStores(ctx))]);
  const stores = [...due].filter((store) => store > after).sort();
  const preview = (store: string): Promise<StoreSweep> =>
    previewSweep(ctx, store).catch((error) => ({ store, requests: [], error: codeOf(error) }));
  const items = await pMap(stores.slice(0, STORES_PER_PREVIEW), preview, { concurrency: 4 });
  return { items, next: stores.length > items.length ? items.at(-1)?.store : undefined };
}

/** Visits the stores whose turn has come, and no others. False if it had to stop first. */
export async function sweep(ctx: Context, { mustStop, onStore }: SweepOptions = {}): Promise<boolean> {
  const startedAt = ctx.clock.now();
  await pMap(await unplannedStores(ctx), (store) => visitSoon(ctx, store), { concurrency: 16 });
  const totals = { stores: 0, requests: 0, failed: 0 };
  const seen = new Set<string>();
  let isLate = false;
  const takeTurn = async (store: string): Promise<number | undefined> => {
    const now = ctx.clock.now();
    if (seen.has(store)) return Math.max(nextHour(now), (await plannedVisit(ctx, store)).at ?? 0);
    isLate ||= mustStop?.() === true;
    if (isLate) return now;
    seen.add(store);
    try {
      const planned = await plannedVisit(ctx, store);
      if (planned.at !== undefined && planned.at > now) return planned.at;
      totals.stores++;
      const { result, next } = await visit(ctx, store, planned);
      totals.requests += result.requests.length;
      onStore?.(result);
      return next;
    } catch (error) {
      totals.failed++;
      onStore?.({ store, requests: [], error: codeOf(error) });
      throw error;
    }
  };
  // The index hands out a bounded number of entries at a time, and each turn moves its entry into the future.
  for (let turns = 1; turns > 0 && !isLate; ) {
    turns = 0;
    await runDue(ctx, RETENTION_JOB, (store) => {
      turns++;
      return takeTurn(store);
    });
  }
  if (isLate) return false;
  await noteRound(ctx, "sweep", startedAt);
  ctx.log("sweep_finished", totals);
  return true;
}
