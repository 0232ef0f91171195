import pMap from "p-map";
import { DAY } from "../../kernel/common/time.ts";
import type { Context } from "../../kernel/ports/context.ts";
import { allReadSince } from "../../storage/image/read-dates.ts";
import { imagesIn } from "../../storage/image/walk-images.ts";
import type { JournalEntry } from "../../storage/journal/entry.ts";
import type { Bucket } from "../../storage/layout.ts";

export const BUCKETS: readonly Bucket[] = ["content", "backups"];

/** No byte should go unread for longer. */
export const LONGEST_UNREAD_MILLISECONDS: number = 30 * DAY;

/** The time since which all that a store has in these buckets has been read. Now, if it has nothing there. */
export async function readSince(ctx: Context, head: JournalEntry, buckets = BUCKETS): Promise<number> {
  const images = buckets.flatMap((bucket) => imagesIn(head, bucket).map((image) => ({ bucket, image })));
  const dates = await pMap(
    images.filter(({ image }) => image.objects > 0),
    ({ bucket, image }) => allReadSince(ctx, head.store, bucket, image),
  );
  return Math.min(ctx.clock.now(), ...dates);
}
