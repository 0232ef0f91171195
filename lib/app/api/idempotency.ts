import { keyedHash } from "../../kernel/access/keyed-hash.ts";
import { DAY, dayOf, MINUTE } from "../../kernel/common/time.ts";
import { conflict, invalid } from "../../kernel/errors/errors.ts";
import type { Context } from "../../kernel/ports/context.ts";
import { PARTITIONS } from "../../kernel/ports/partitions.ts";
import type { Memo } from "../../store/access/memo.ts";

export interface CallKey {
  readonly key: string;
  /** The caller and the operation. The same key in another scope is unrelated. */
  readonly scope: readonly unknown[];
  readonly input: unknown;
}

export interface KeyedCall<Result> extends CallKey {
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
/** Everyday writes are too many for each to look for expired rows, so one in this many does it for all. */
const WRITES_PER_PRUNING = 16;

/** Rows sort by day, so the expired ones are always at the front. */
async function prune(ctx: Context, now: number, limit: number): Promise<void> {
  const expired = await ctx.work.query(PARTITIONS.idempotency, { to: dayOf(now - DAY), limit });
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

async function hashesOf(ctx: Context, call: CallKey): Promise<{ hash: string; inputHash: string }> {
  if (!KEY_PATTERN.test(call.key)) {
    throw invalid("invalid_idempotency_key", "An idempotency key is 1 to 255 visible ASCII characters.");
  }
  const hash = (await keyedHash(ctx.keys, "idempotency-key", ...call.scope, call.key)).toString("hex");
  return { hash, inputHash: (await keyedHash(ctx.keys, "idempotency-input", hash, call.input)).toString("hex") };
}

function assertSameInput(first: KeyUse, inputHash: string): void {
  if (first.inputHash === inputHash) return;
  throw conflict("idempotency_key_reused", "This idempotency key was already used with other input.");
}

async function putNote<Note>(
  ctx: Context,
  key: string,
  use: KeyUse,
  note: Note,
  merge: (other: Note) => Note,
): Promise<void> {
  let standing: string | undefined;
  for (let wanted = note; ; ) {
    const value = JSON.stringify({ ...use, remembered: JSON.stringify(wanted) });
    const item = { partition: PARTITIONS.idempotency, key, value };
    if (await ctx.work.put(item, standing === undefined ? "absent" : { value: standing })) return;
    standing = await ctx.work.get(PARTITIONS.idempotency, key);
    const other: KeyUse | undefined = standing === undefined ? undefined : JSON.parse(standing);
    if (other) assertSameInput(other, use.inputHash);
    wanted = other?.remembered === undefined ? note : merge(JSON.parse(other.remembered));
    if (JSON.stringify(wanted) === other?.remembered) return;
  }
}

/**
 * For an operation that recognises its own repeats. It takes no lock, so a retry never waits for a try that has died,
 * and it costs no round trip of its own.
 */
export async function memoFor(ctx: Context, call: CallKey): Promise<Memo> {
  const startedAt = ctx.clock.now();
  const { hash, inputHash } = await hashesOf(ctx, call);
  const keyOn = (time: number): string => `${dayOf(time)}/${hash}`;
  return {
    token: hash,
    async recall() {
      const now = ctx.clock.now();
      const rows = await Promise.all([now, now - DAY].map((time) => ctx.work.get(PARTITIONS.idempotency, keyOn(time))));
      const text = rows.find((row) => row !== undefined);
      if (text === undefined) return undefined;
      const first: KeyUse = JSON.parse(text);
      assertSameInput(first, inputHash);
      return first.remembered === undefined ? undefined : JSON.parse(first.remembered);
    },
    async remember(note, merge = (other) => other) {
      const prunes = Number.parseInt(hash.slice(-4), 16) % WRITES_PER_PRUNING === 0;
      await Promise.all([
        putNote(ctx, keyOn(startedAt), { version: 1, inputHash, startedAt, nonce: "" }, note, merge),
        prunes && prune(ctx, startedAt, PRUNED_PER_CALL * WRITES_PER_PRUNING),
      ]);
    },
  };
}

/** Honours an idempotency key for at least a day. Only keyed hashes and an opaque id are stored, never a response. */
export async function runOnce<Result>(ctx: Context, call: KeyedCall<Result>): Promise<Result> {
  const now = ctx.clock.now();
  const { hash, inputHash } = await hashesOf(ctx, call);
  const claim: KeyUse = { version: 1, inputHash, startedAt: now, nonce: ctx.random(8).toString("hex") };
  const ours = JSON.stringify(claim);
  const [[key, standing]] = await Promise.all([putUnlessUsed(ctx, hash, now, ours), prune(ctx, now, PRUNED_PER_CALL)]);
  const first: KeyUse = JSON.parse(standing);

  assertSameInput(first, inputHash);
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
