import { sum } from "../../kernel/common/collections.ts";
import { sha256 } from "../../kernel/common/digest.ts";
import { codeOf } from "../../kernel/errors/errors.ts";
import type { Tuning } from "../../kernel/ports/context.ts";
import { batchesRoot } from "../../storage/image/batch-keys.ts";
import type { ImageReader } from "../../storage/image/image-reader.ts";
import type { Image } from "../../storage/journal/entry.ts";
import { isAbandoned } from "../../storage/journal/gate.ts";
import { tailRoot } from "../../storage/layout.ts";

/** A reader may have to open every batch, so one weighs as much as this many single saves. */
const BATCH_WEIGHT = 8;
const CHECKS_PER_TAIL = 4;
/** A replacement spends as long on one tail object as on this much of the base. */
const ROWS_PER_OBJECT = 500;
const BYTES_PER_OBJECT = 2 * 2 ** 20;
const LONGEST_TAILS = 100;

/** The number of single saves from which a tail starts a cleanup. */
export function tailLimit({ longTail }: Tuning, { objects, bytes }: Pick<Image, "objects" | "bytes">): number {
  return Math.max(longTail, Math.min(objects / ROWS_PER_OBJECT + bytes / BYTES_PER_OBJECT, LONGEST_TAILS * longTail));
}

/**
 * Starts a cleanup when the tail has grown long. No process sees every write, so each write checks with a small
 * chance, drawn from its key. A cleanup reads the whole base, so a larger base tolerates a longer tail.
 */
export async function watchTail({ ctx, head, site }: ImageReader, writtenKey: string): Promise<void> {
  const weightOf = (key: string): number => (key.startsWith(batchesRoot(site)) ? BATCH_WEIGHT : 1);
  const limit = tailLimit(ctx.tuning, head.image);
  const draw = Number.parseInt(sha256(writtenKey).slice(0, 8), 16) / 2 ** 32;
  const isBeingReplaced = head.attempt !== undefined && !isAbandoned(ctx, head.attempt);
  if (isBeingReplaced || draw >= (CHECKS_PER_TAIL * weightOf(writtenKey)) / limit) return;
  try {
    const length = sum(await site.objects.list(tailRoot(site)), ({ key }) => weightOf(key));
    if (length >= limit) await ctx.hooks.onLongTail(ctx, head.store);
  } catch (error) {
    // The write is already durable, and a later one checks again.
    ctx.log("tail_check_failed", { store: head.store, code: codeOf(error) });
  }
}
