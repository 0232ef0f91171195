import pMap from "p-map";
import { groupBy } from "../../kernel/common/collections.ts";
import type { Context } from "../../kernel/ports/context.ts";
import { PARTITIONS } from "../../kernel/ports/partitions.ts";
import { type Flag, hasSettled, type Topic } from "../../storage/attention-flags.ts";

/** Each store's flags, oldest first within a topic. */
export async function readFlags(ctx: Context, store?: string): Promise<Map<string, Flag[]>> {
  const range = store === undefined ? {} : { from: `${store}#`, to: `${store}#~` };
  const rows = await ctx.work.query(PARTITIONS.attention, range);
  const flags = rows.map(({ key, value }): Flag => ({ ...JSON.parse(value), key }));
  return groupBy(flags, ({ key }) => key.slice(0, key.indexOf("#")));
}

/**
 * Drops the flags of a topic that a look has answered. While the store is in need, the newest stays, and so keeps it in
 * the list.
 */
export async function lowerFlags(
  ctx: Context,
  flags: readonly Flag[],
  topic: Topic,
  { lookedAt, isInNeed }: { readonly lookedAt: number; readonly isInNeed: boolean },
): Promise<void> {
  const ofTopic = flags.filter((flag) => flag.topic === topic);
  const spent = isInNeed ? ofTopic.slice(0, -1) : ofTopic.filter((flag) => hasSettled(flag, lookedAt));
  await pMap(spent, ({ key }) => ctx.work.delete(PARTITIONS.attention, key), { concurrency: 8 });
}
