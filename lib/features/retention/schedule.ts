import pMap from "p-map";
import { DAY, HOUR, MINUTE } from "../../kernel/common/time.ts";
import type { Context } from "../../kernel/ports/context.ts";
import { markDue, runDue } from "../../storage/due-index.ts";
import { checkOnSchedule } from "./check.ts";
import { sweep } from "./sweep.ts";
import { enrolledStores, lastRound, noteRound } from "./visits.ts";

const CHECK_JOB = "retention-check";
/** Ends before the next tick, which carries on. */
const SWEEP_MILLISECONDS = 4 * MINUTE;

const isNew = (last: number | undefined, now: number, interval: number): boolean =>
  last === undefined || Math.floor(last / interval) !== Math.floor(now / interval);

/** Once in each hour, however often it is called. */
export async function sweepHourly(ctx: Context): Promise<void> {
  const now = ctx.clock.now();
  const mustStop = (): boolean => ctx.clock.now() - now > SWEEP_MILLISECONDS;
  if (isNew(await lastRound(ctx, "sweep"), now, HOUR)) await sweep(ctx, { mustStop });
}

/** Once in each day, or at once in a table that was lost. The stores come from the witness, and take their turns. */
export async function checkDaily(ctx: Context): Promise<void> {
  const now = Math.floor(ctx.clock.now());
  if (isNew(await lastRound(ctx, "checks"), now, DAY)) {
    const midnight = now - (now % DAY);
    await pMap(await enrolledStores(ctx), (store) => markDue(ctx, CHECK_JOB, store, midnight), { concurrency: 16 });
    await noteRound(ctx, "checks", now);
  }
  await runDue(ctx, CHECK_JOB, (store) => checkOnSchedule(ctx, store));
}
