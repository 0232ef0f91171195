import type { Context } from "../../kernel/ports/context.ts";
import { PARTITIONS } from "../../kernel/ports/partitions.ts";
import type { TableItem } from "../../kernel/ports/table.ts";
import { markDue } from "../../storage/due-index.ts";

export const RETENTION_JOB = "retention";
const ENROLLED = "retention/stores/";

/** The index of what is due can have several entries for a store. This row says which one counts. */
export interface PlannedVisit {
  /** Absent if the store has no period. */
  readonly at: number | undefined;
  readonly row: string | undefined;
}

export async function plannedVisit(ctx: Context, store: string): Promise<PlannedVisit> {
  const row = await ctx.work.get(PARTITIONS.retentionVisits, store);
  return { at: row === undefined ? undefined : JSON.parse(row).at, row };
}

const rowOf = (ctx: Context, store: string, at: number | undefined): TableItem => ({
  partition: PARTITIONS.retentionVisits,
  key: store,
  value: JSON.stringify({ at, write: ctx.random(6).toString("hex") }),
});

/** Has the next sweep look at the store. */
export async function visitSoon(ctx: Context, store: string): Promise<void> {
  const now = Math.floor(ctx.clock.now());
  await ctx.work.put(rowOf(ctx, store, now));
  await markDue(ctx, RETENTION_JOB, store, now);
}

/** A restore or an import can bring what is due before the planned visit. */
export async function visitAfterIntake(ctx: Context, store: string): Promise<void> {
  if ((await plannedVisit(ctx, store)).at !== undefined) await visitSoon(ctx, store);
}

/**
 * Plans the store's next visit. False if one was asked for since `before` was read: this visit may have missed its
 * reason.
 */
export function planVisit(ctx: Context, store: string, before: PlannedVisit, at: number | undefined): Promise<boolean> {
  return ctx.work.put(rowOf(ctx, store, at), before.row === undefined ? "absent" : { value: before.row });
}

/** Notes in the witness that a store has had a policy, so that its visits can be planned again if the table is lost. */
export async function enroll(ctx: Context, store: string): Promise<void> {
  await ctx.witness.put(`${ENROLLED}${store}/enrolled`, Buffer.from("1"), { ifAbsent: true });
}

export function enrolledStores(ctx: Context): Promise<string[]> {
  return ctx.witness.folders(ENROLLED);
}

type Round = "sweep" | "checks";

/** When a sweep last finished, or the daily checks were last handed out. */
export async function lastRound(ctx: Context, round: Round): Promise<number | undefined> {
  const value = await ctx.work.get(PARTITIONS.retentionRounds, round);
  return value === undefined ? undefined : Number(value);
}

export async function noteRound(ctx: Context, round: Round, time: number): Promise<void> {
  await ctx.work.put({ partition: PARTITIONS.retentionRounds, key: round, value: String(time) });
}
