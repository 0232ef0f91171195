import type { Context } from "../../kernel/ports/context.ts";
import { perContext } from "../../kernel/ports/per-context.ts";
import { cached } from "../../storage/catalog/cache.ts";
import { NewestSaves, SAVE_TIME_STEP, type SaveTime, timeAfter } from "../../storage/catalog/save-order.ts";
import type { ImageReader } from "../../storage/image/image-reader.ts";
import { listForgottenSaves, readForgottenSaves } from "../../storage/journal/forgotten-saves.ts";
import { tombstonesOf } from "../../storage/journal/tombstones.ts";

/** A clock that goes back by more than this has been corrected, so its earlier, wrong times are no longer followed. */
const CORRECTION_MILLISECONDS = 1000;

const latest = perContext(() => ({ time: 0 }));

/** The clock, made to advance between two calls in one millisecond. */
export function nextSaveTime(ctx: Context): number {
  const last = latest(ctx);
  const now = ctx.clock.now();
  last.time = now < last.time - CORRECTION_MILLISECONDS ? now : Math.max(now, last.time + SAVE_TIME_STEP);
  return last.time;
}

interface Started {
  readonly id: string;
  /** From `nextSaveTime`. */
  readonly startedAt: number;
}

/**
 * Adds the times of the ids' forgotten saves to `newest`. A new save must come after those too, or a restore would take
 * it to be superseded by them.
 */
async function noteForgottenSaves({ ctx, head, handles, site }: ImageReader, newest: NewestSaves): Promise<void> {
  if (head.tombstones.length === 0) return;
  const isTombstoned = await tombstonesOf(ctx, head);
  const ids = new Map([...newest.ids].map((id) => [handles("id", id), id] as const).filter(([id]) => isTombstoned(id)));
  if (ids.size === 0) return;
  // Only a replacement forgets, so one listing serves for as long as the image does.
  const objects = await cached(ctx, `${site.prefix}forgotten-saves`, async () => {
    const value = await listForgottenSaves(ctx, head.store);
    return { value, bytes: 200 * value.length };
  });
  const recent = objects.filter((object) => newest.wouldCount(object.newest));
  const saves = await readForgottenSaves(ctx, head.store, new Set(ids.keys()), recent);
  for (const [handle, id] of ids) newest.note(id, saves.get(handle) ?? -Infinity);
}

/** Times that put each save after all that its id has in the image, and after those before it in the list. */
export async function orderSaves(image: ImageReader, saves: readonly Started[]): Promise<SaveTime[]> {
  const newest = new NewestSaves(
    saves.map(({ id }) => id),
    saves.reduce((earliest, { startedAt }) => Math.min(earliest, startedAt), Infinity),
  );
  await Promise.all([image.base.noteSaves(newest), image.tail.noteSaves(newest), noteForgottenSaves(image, newest)]);
  return saves.map(({ id, startedAt }) => {
    const time = timeAfter(newest.of(id), startedAt);
    newest.note(id, time.savedAt);
    return time;
  });
}
