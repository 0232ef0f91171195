import { keyedHash } from "../../../kernel/access/keyed-hash.ts";
import type { Caller } from "../../../kernel/access/roles.ts";
import { MINUTE } from "../../../kernel/common/time.ts";
import { conflict } from "../../../kernel/errors/errors.ts";
import type { Context } from "../../../kernel/ports/context.ts";
import { PARTITIONS } from "../../../kernel/ports/partitions.ts";

export const PUBLIC_CALLS_PER_MINUTE = 30;

/**
 * Counts a public call against its network address, across every process. Addresses share 65,536 counters, dealt
 * afresh each minute by a keyed hash, so the table holds no address and needs no cleaning.
 */
export async function limitRate(ctx: Context, { address }: Caller): Promise<void> {
  if (address === undefined) return;
  const minute = Math.floor(ctx.clock.now() / MINUTE);
  const key = (await keyedHash(ctx.keys, "rate-limit", minute, address)).toString("hex", 0, 2);
  // Losing a race means that another call was counted, so a caller who loses this many is over the limit.
  for (let race = 0; race <= PUBLIC_CALLS_PER_MINUTE; race++) {
    const stored = await ctx.work.get(PARTITIONS.rateLimit, key);
    const counter: { minute?: number; calls: number } = JSON.parse(stored ?? "{}");
    const calls = counter.minute === minute ? counter.calls : 0;
    if (calls >= PUBLIC_CALLS_PER_MINUTE) break;
    const value = JSON.stringify({ version: 1, minute, calls: calls + 1 });
    const condition = stored === undefined ? "absent" : { value: stored };
    if (await ctx.work.put({ partition: PARTITIONS.rateLimit, key, value }, condition)) return;
  }
  throw conflict("rate_limited", `One address can make ${PUBLIC_CALLS_PER_MINUTE} calls a minute. Try again soon.`);
}
