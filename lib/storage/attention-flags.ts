import { LRUCache } from "lru-cache";
import { MINUTE, sortableTime } from "../kernel/common/time.ts";
import { codeOf } from "../kernel/errors/errors.ts";
import type { Context } from "../kernel/ports/context.ts";
import { PARTITIONS } from "../kernel/ports/partitions.ts";
import { perContext } from "../kernel/ports/per-context.ts";

// A *flag* says that a store may need attention, so that nobody has to look at every store to find those that do. Flags
// are hints: whoever reads one looks at the store itself. Raise one before the change that it announces, so that a
// crash hides nothing.

/** "damage" includes a gate that denies access. "tasks" are what someone must erase by hand. */
export type Topic = "closure" | "damage" | "tasks";

/** The flags that are raised within one such period are one row. */
const PERIOD_MILLISECONDS = 5 * MINUTE;

export interface Flag {
  readonly key: string;
  readonly topic: Topic;
  /** The start of its period. */
  readonly at: number;
}

const periodOf = (time: number): number => time - (time % PERIOD_MILLISECONDS);

export async function raiseFlag(ctx: Context, store: string, topic: Topic): Promise<void> {
  const at = periodOf(Math.floor(ctx.clock.now()));
  const key = `${store}#${topic}#${sortableTime(at)}`;
  await ctx.work.put({ partition: PARTITIONS.attention, key, value: JSON.stringify({ topic, at }) });
}

/** Whether the change that a flag announced must be over by `time`. Until then, the flag has to stay. */
export const hasSettled = ({ at }: Flag, time: number): boolean => time >= at + 2 * PERIOD_MILLISECONDS;

/** For each store, the period in which this process last reported trouble. */
const reported = perContext(() => new LRUCache<string, number>({ max: 10_000 }));

/** For a caller that has met damage or a denial, and has its own error to report. It never fails. */
export async function reportTrouble(ctx: Context, store: string): Promise<void> {
  const period = periodOf(Math.floor(ctx.clock.now()));
  if (reported(ctx).get(store) === period) return;
  try {
    await raiseFlag(ctx, store, "damage");
    reported(ctx).set(store, period);
  } catch (error) {
    ctx.log("flag_failed", { store, code: codeOf(error) });
  }
}
