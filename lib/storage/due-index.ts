import pMap from "p-map";
import { groupBy } from "../kernel/common/collections.ts";
import { MINUTE } from "../kernel/common/time.ts";
import { codeOf } from "../kernel/errors/errors.ts";
import type { Context } from "../kernel/ports/context.ts";
import { PARTITIONS } from "../kernel/ports/partitions.ts";

const PARALLEL_STORES = 4;
const RETRY_MILLISECONDS = 15 * MINUTE;
/** The most stores visited in one scheduled run. The rest stay due until the next. */
const STORES_PER_TICK = 500;

/** Does what is due for one store, and returns when to come back, or nothing to leave the index. */
export type DueJob = (store: string) => Promise<number | undefined>;

const timeKey = (time: number): string => String(Math.max(0, Math.ceil(time))).padStart(16, "0");

/**
 * Asks for `job` to visit a store at `time` or soon after. Entries are hints and a store may have several, so a job
 * decides from the store's own state what there is to do. Mark before changing that state, so a crash loses no visit.
 */
export async function markDue(ctx: Context, job: string, store: string, time: number): Promise<void> {
  await ctx.work.put({
    partition: PARTITIONS.due(job),
    key: `${timeKey(time)}#${store}`,
    value: JSON.stringify(store),
  });
}

/** The stores that are due now, for a dry run. */
export async function dueStores(ctx: Context, job: string): Promise<string[]> {
  const entries = await ctx.work.query(PARTITIONS.due(job), { to: `${timeKey(ctx.clock.now())}$` });
  return [...new Set(entries.map(({ value }): string => JSON.parse(value)))];
}

/**
 * Visits each store that is due, once, or with `only` each of those. A store that fails is logged and put off, and
 * holds up no other.
 */
export async function runDue(ctx: Context, job: string, visit: DueJob, only?: readonly string[]): Promise<void> {
  const now = ctx.clock.now();
  const partition = PARTITIONS.due(job);
  const entries = await ctx.work.query(partition, {
    to: `${timeKey(now)}$`,
    limit: only ? undefined : STORES_PER_TICK,
  });
  const byStore = [...groupBy(entries, ({ value }): string => JSON.parse(value))];
  await pMap(
    byStore.filter(([store]) => only?.includes(store) ?? true),
    async ([store, visited]) => {
      const next = await visit(store).catch((error: unknown) => {
        ctx.log("scheduled_job_failed", { job, store, code: codeOf(error) });
        return now + RETRY_MILLISECONDS;
      });
      // The next visit is set after `now`, so that its entry cannot be one of those deleted below.
      if (next !== undefined) await markDue(ctx, job, store, Math.max(next, Math.ceil(now) + 1));
      for (const { key } of visited) await ctx.work.delete(partition, key);
    },
    { concurrency: PARALLEL_STORES },
  );
}
