import { LRUCache } from "lru-cache";
import { sum } from "../../kernel/common/collections.ts";
import { sha256 } from "../../kernel/common/digest.ts";
import { MINUTE } from "../../kernel/common/time.ts";
import { codeOf } from "../../kernel/errors/errors.ts";
import type { Context, Tuning } from "../../kernel/ports/context.ts";
import { perContext } from "../../kernel/ports/per-context.ts";
import type { Draft } from "../../storage/catalog/drafts.ts";
import { recordSize } from "../../storage/catalog/entry.ts";
import { markDue } from "../../storage/due-index.ts";
import { batchesRoot, isMarkerKey } from "../../storage/image/batch-keys.ts";
import type { ImageReader } from "../../storage/image/image-reader.ts";
import { isAbandoned } from "../../storage/journal/gate.ts";
import { exportsRoot, type Site, tailRoot, uploadKey } from "../../storage/layout.ts";

// Every plan loads the whole tail, and every Forget packs it. So a cleanup packs it first, once it is long or an hour old.

/** In the due index: the stores that may need a cleanup. */
export const CLEANUP_JOB = "cleanup";

/** The writes of one such period share a cleanup, which is due a little after its end. */
const PERIOD_MILLISECONDS = 30 * MINUTE;
const PAUSE_MILLISECONDS = 10 * MINUTE;

/** A reader may have to open every batch, so one weighs as much as this many single saves. */
const BATCH_WEIGHT = 8;
/** So many bytes weigh as much as one more single save. A large payload costs less, since a plan does not parse it. */
const RECORD_BYTES_PER_WEIGHT = 32 * 1024;
const UPLOAD_BYTES_PER_WEIGHT = 512 * 1024;
/** In the pause after a cleanup, an object weighs this many times less, and its bytes as much as ever. */
const LIGHTER_IN_PAUSE = 20;
/** The tail of an image that has been exported may grow this many times as long. */
const LONGER_FOR_EXPORTS = 8;
const CHECKS_PER_TAIL = 4;

/** For each store, the last cleanup that this process has marked as due. */
const markedCleanups = perContext(() => new LRUCache<string, number>({ max: 10_000 }));

/** A number from 0 up to 1 that depends only on the text. */
const drawFrom = (text: string): number => Number.parseInt(sha256(text).slice(0, 8), 16) / 2 ** 32;

/**
 * Asks for a cleanup within 40 minutes. All processes name the same time for a store, so their marks are one row, and
 * each process writes it once in a period. Stores differ, so that their cleanups do not all start together.
 */
export async function markCleanupDue(ctx: Context, store: string): Promise<void> {
  const left = (markedCleanups(ctx).get(store) ?? -Infinity) - ctx.clock.now();
  if (left >= 0 && left < PERIOD_MILLISECONDS) return;
  const shift = Math.floor(drawFrom(store) * PERIOD_MILLISECONDS);
  const periodEnd = Math.ceil((ctx.clock.now() - shift) / PERIOD_MILLISECONDS) * PERIOD_MILLISECONDS + shift;
  await markDue(ctx, CLEANUP_JOB, store, periodEnd + PAUSE_MILLISECONDS);
  markedCleanups(ctx).set(store, periodEnd);
}

/** The number of single saves from which a tail starts a cleanup, at any size of store. */
export const tailLimit = ({ longTail }: Tuning): number => longTail;

function weightOf(site: Site, key: string, bytes: number, isInPause: boolean): number {
  const isBatch = key.startsWith(batchesRoot(site)) && !isMarkerKey(key);
  const [own, ofBytes] = [isBatch ? BATCH_WEIGHT : 1, bytes / RECORD_BYTES_PER_WEIGHT];
  return isInPause ? Math.max(own / LIGHTER_IN_PAUSE, ofBytes) : own + Math.floor(ofBytes);
}

async function weighTail(site: Site, isInPause: boolean): Promise<number> {
  const [tail, uploads] = await Promise.all([
    site.objects.list(tailRoot(site)),
    site.objects.list(uploadKey(site, "")),
  ]);
  const uploaded = sum(uploads, ({ size }) => size);
  return sum(tail, ({ key, size }) => weightOf(site, key, size, isInPause)) + uploaded / UPLOAD_BYTES_PER_WEIGHT;
}

/** No process sees every write, so each write weighs the tail with a chance that follows its own weight. */
async function cleanUpIfLong({ ctx, head, site }: ImageReader, key: string, drafts: readonly Draft[]): Promise<void> {
  const limit = tailLimit(ctx.tuning);
  const isInPause = Math.abs(ctx.clock.now() - head.at) < ctx.tuning.cleanupPauseMilliseconds;
  const uploaded = sum(drafts, ({ entry }) => (entry.external ? entry.size : 0));
  const packed = sum(drafts, ({ entry }) => recordSize(entry));
  const weight = weightOf(site, key, packed, isInPause) + uploaded / UPLOAD_BYTES_PER_WEIGHT;
  const isBeingReplaced = head.attempt !== undefined && !isAbandoned(ctx, head.attempt);
  if (isBeingReplaced || drawFrom(key) >= (CHECKS_PER_TAIL * weight) / limit) return;
  const lengths = (await weighTail(site, isInPause)) / limit;
  if (lengths < 1) return;
  // A cleanup makes an export start again, so in a busy store none would finish.
  if (!isInPause && lengths < LONGER_FOR_EXPORTS && (await site.objects.list(exportsRoot(site))).length > 0) return;
  await ctx.hooks.onLongTail(ctx, head.store);
}

/** Call after a write to the tail. Most calls make no request. `drafts` can be left out if they are small. */
export async function watchTail(image: ImageReader, writtenKey: string, drafts: readonly Draft[] = []): Promise<void> {
  const { ctx, head } = image;
  // The write is already durable, and a later one, or the daily pass, tries again.
  const logFailure = (error: unknown): void => ctx.log("tail_check_failed", { store: head.store, code: codeOf(error) });
  await Promise.all([
    markCleanupDue(ctx, head.store).catch(logFailure),
    cleanUpIfLong(image, writtenKey, drafts).catch(logFailure),
  ]);
}
