import { keyedHash } from "../../kernel/access/keyed-hash.ts";
import { DAY, dayOf, MINUTE } from "../../kernel/common/time.ts";
import { conflict, invalid } from "../../kernel/errors/errors.ts";
import type { Context } from "../../kernel/ports/context.ts";
import { PARTITIONS } from "../../kernel/ports/partitions.ts";

export interface KeyedCall<Result> {
  readonly key: string;
  /** The caller and the operation. The same key in another scope is unrelated. */
  readonly scope: readonly unknown[];
  readonly input: unknown;
  run(): Promise<Result>;
  readonly replay?: { remember(result: Result): string; recall(remembered: string): Promise<Result> };
}

interface KeyUse {
  readonly version: 1;
  readonly inputHash: string;
  readonly startedAt: number;
  /** Lets a retried put recognise its own write. */
  readonly nonce: string;
  readonly remembered?: string;
}

const KEY_PATTERN = /^[\x21-\x7e]{1,255}$/;
/** A first call that has not answered after this long is taken to have died. */
const ABANDONED_MILLISECONDS = 5 * MINUTE;
const PRUNED_PER_CALL = 4;

/** Rows sort by day, so the expired ones are always at the front. */

async function prune(ctx: Context, now: number): Promise<void> {
  const expired = await ctx.work.query(PARTITIONS.idempotency, { to: dayOf(now - DAY), limit: PRUNED_PER_CALL });
  await Promise.all(expired.map(({ key }) => ctx.work.delete(PARTITIONS.idempotency, key)));
}

/** Writes `value` unless the key was used today or yesterday, and returns the row that stands. */
async function putUnlessUsed(
  ctx: Context,
  hash: string,
  now: number,
  value: string,
): Promise<[key: string, value: string]> {
  const yesterday = `${dayOf(now - DAY)}/${hash}`;
  const earlier = await ctx.work.get(PARTITIONS.idempotency, yesterday);
  if (earlier !== undefined) return [yesterday, earlier];
  const key = `${dayOf(now)}/${hash}`;
  if (await ctx.work.put({ partition: PARTITIONS.idempotency, key, value }, "absent")) return [key, value];
  const standing = await ctx.work.get(PARTITIONS.idempotency, key);
  return standing === undefined ? putUnlessUsed(ctx, hash, now, value) : [key, standing];
}

/** Honours an idempotency key for at least a day. Only keyed hashes and an opaque id are stored, never a response. */
export async function runOnce<Result>(ctx: Context, call: KeyedCall<Result>): Promise<Result> {
  if (!KEY_PATTERN.test(call.key)) {
    throw invalid("invalid_idempotency_key", "An idempotency key is 1 to 255 visible ASCII characters.");
  }
  const now = ctx.clock.now();
  const hash = (await keyedHash(ctx.keys, "idempotency-key", ...call.scope, call.key)).toString("hex");
  const inputHash = (await keyedHash(ctx.keys, "idempotency-input", hash, call.input)).toString("hex");
  const claim: KeyUse = { version: 1, inputHash, startedAt: now, nonce: ctx.random(8).toString("hex") };
  const ours = JSON.stringify(claim);
  const [[key, standing]] = await Promise.all([putUnlessUsed(ctx, hash, now, ours), prune(ctx, now)]);
  const first: KeyUse = JSON.parse(standing);

  if (first.inputHash !== inputHash) {
    throw conflict("idempotency_key_reused", "This idempotency key was already used with other input.");
  }
  if (!call.replay) return call.run();
  if (first.remembered !== undefined) return call.replay.recall(first.remembered);
  if (standing !== ours) {
    const abandoned = now - first.startedAt > ABANDONED_MILLISECONDS;
    if (
      !abandoned ||
      !(await ctx.work.put({ partition: PARTITIONS.idempotency, key, value: ours }, { value: standing }))
    ) {
      throw conflict("idempotency_key_in_use", "A call with this idempotency key is still running. Try again soon.");
    }
  }
  const result = await call.run().catch(async (error: unknown) => {
    await ctx.work.delete(PARTITIONS.idempotency, key);
    throw error;
  });
  const value = JSON.stringify({ ...claim, remembered: call.replay.remember(result) });
  await ctx.work.put({ partition: PARTITIONS.idempotency, key, value });
  return result;
}
