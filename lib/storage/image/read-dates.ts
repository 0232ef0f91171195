import type { Context } from "../../kernel/ports/context.ts";
import { PARTITIONS } from "../../kernel/ports/partitions.ts";
import { firstNamedAt, type Image, type JournalEntry, parseEntry } from "../journal/entry.ts";
import { witnessedEntry } from "../journal/witness.ts";
import { type Bucket, imageAt } from "../layout.ts";
import { findNote, putNote } from "./image-notes.ts";

// A later image has only objects of the images in use now, and new ones that are read back when they are written. So
// once all that a bucket uses has been read, that date holds for its later images too. The dates lie in the work table.
// If they are lost, the earlier ones in the journal are still true.

const dateKey = (bucket: Bucket): string => `all-read-since/${bucket}`;
const backupDateKey = (ctx: Context, store: string, { name }: Image): string =>
  `${imageAt(ctx, "backups", store, name).prefix}all-read-since`;

async function begunAt(ctx: Context, store: string, image: string): Promise<number> {
  return parseEntry(await witnessedEntry(ctx, store, firstNamedAt(image))).at;
}

async function bucketDate(ctx: Context, store: string, bucket: Bucket): Promise<number> {
  return Number((await ctx.work.get(PARTITIONS.scrub(store), dateKey(bucket))) ?? 0);
}

/** Every byte of the image's base has been read and hashed at or after this time. */
export async function allReadSince(ctx: Context, store: string, bucket: Bucket, image: Image): Promise<number> {
  const dates = await Promise.all([
    image.allReadSince ?? begunAt(ctx, store, image.name),
    bucketDate(ctx, store, bucket),
    bucket === "backups" ? findNote<number>(ctx, backupDateKey(ctx, store, image)) : 0,
  ]);
  return Math.max(...dates.map((date) => date ?? 0));
}

/** The date that a reading which starts now can vouch for. It does not see what an attempt under way has written. */
export async function startOfReading(ctx: Context, { store, attempt }: JournalEntry, bucket: Bucket): Promise<number> {
  const now = ctx.clock.now();
  return attempt?.bucket === bucket ? Math.min(now, await begunAt(ctx, store, attempt.image)) : now;
}

/** Call when all that the store uses in a bucket has been read and found sound. */
export async function noteAllRead(ctx: Context, store: string, bucket: Bucket, since: number): Promise<void> {
  if (since <= (await bucketDate(ctx, store, bucket))) return;
  await ctx.work.put({ partition: PARTITIONS.scrub(store), key: dateKey(bucket), value: String(since) });
}

/** The same for one managed backup. */
export function noteBackupRead(ctx: Context, store: string, backup: Image, since: number): Promise<void> {
  return putNote(ctx, backupDateKey(ctx, store, backup), since);
}
