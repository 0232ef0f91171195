import { ignoring } from "../../kernel/errors/errors.ts";
import type { Context } from "../../kernel/ports/context.ts";
import { isReadWhole } from "../../storage/base/merge-policy.ts";
import { type Answers, PlanReads } from "../../storage/base/plan-reads.ts";
import { decodeEnvelope, encodeEnvelope } from "../../storage/image/frame.ts";
import type { JournalEntry } from "../../storage/journal/entry.ts";
import { handlesFor } from "../../storage/journal/handles.ts";
import type { Lease } from "../../storage/journal/lease.ts";
import { readsKey } from "../../storage/layout.ts";
import { liveSite } from "../../store/access/seen-tail.ts";

// Where steps share no cache, each leaves what its plan has read for the next. Leaves hold ids, so that is kept inside
// the image that was read, and goes with it. A wrong answer could hide data from a Forget, so it has a keyed checksum.

/** The objects' bytes follow it, in the same order. */
interface StoredReads {
  readonly answers: Answers;
  readonly objects: readonly (readonly [key: string, size: number])[];
}

/** What earlier steps of a request have read of this image, unless that was changed. Nothing where it would save no request. */
export async function earlierReads(ctx: Context, head: JournalEntry, request: string): Promise<PlanReads | undefined> {
  if (ctx.runsEveryStep || isReadWhole(ctx, head)) return undefined;
  const key = readsKey(liveSite(ctx, head), request);
  const handles = await handlesFor(ctx, head.store);
  const stored = await ctx.content
    .get(key)
    .then((bytes) => bytes && decodeEnvelope<StoredReads>(handles, key, bytes))
    .catch(ignoring("damaged"));
  if (!stored) return new PlanReads();
  const objects = new Map<string, Buffer>();
  let end = 0;
  for (const [object, size] of stored.value.objects) {
    end += size;
    objects.set(object, stored.body.subarray(end - size, end));
  }
  return new PlanReads(stored.value.answers, objects);
}

/** Call only if `head` was still the live image's after the lease began. */
export async function storeReads(
  ctx: Context,
  head: JournalEntry,
  request: string,
  reads: PlanReads | undefined,
  lease: Lease,
): Promise<void> {
  if (!reads?.hasGrown) return;
  const key = readsKey(liveSite(ctx, head), request);
  const objects = Array.from(reads.objects, ([object, { length }]) => [object, length] as const);
  const value: StoredReads = { answers: reads.answers, objects };
  const bytes = encodeEnvelope(
    await handlesFor(ctx, head.store),
    key,
    value,
    Buffer.concat([...reads.objects.values()]),
  );
  await ctx.content.put(key, bytes, { signal: lease() });
}
