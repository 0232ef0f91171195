import pMap from "p-map";
import type { Context } from "../../kernel/ports/context.ts";
import { PARTITIONS } from "../../kernel/ports/partitions.ts";
import type { TableItem, WriteCondition } from "../../kernel/ports/table.ts";
import { firstNamedAt, type JournalEntry } from "../journal/entry.ts";
import { IMAGES_ROOT } from "../layout.ts";

// Notes are facts about an image that must survive the loss of its objects, so they lie in the work table. A note's key
// starts with the image's prefix, as an object's does. Notes only help to detect damage: a store works without them.

/** Sorts after every character that a key can have. */
const LAST_CHARACTER = "~";

function placeOf(key: string): { partition: string; image: string } {
  const [store = "", image = ""] = key.slice(IMAGES_ROOT.length).split("/", 2);
  return { partition: PARTITIONS.imageNotes(store), image };
}

export async function putNote(ctx: Context, key: string, value: unknown, condition?: WriteCondition): Promise<void> {
  await ctx.work.put({ partition: placeOf(key).partition, key, value: JSON.stringify(value) }, condition);
}

export async function hasNote(ctx: Context, key: string): Promise<boolean> {
  return (await ctx.work.get(placeOf(key).partition, key)) !== undefined;
}

export async function findNote<T>(ctx: Context, key: string): Promise<T | undefined> {
  const text = await ctx.work.get(placeOf(key).partition, key);
  return text === undefined ? undefined : JSON.parse(text);
}

export function dropNote(ctx: Context, key: string): Promise<void> {
  return ctx.work.delete(placeOf(key).partition, key);
}

const rowsUnder = (ctx: Context, prefix: string): Promise<TableItem[]> =>
  ctx.work.query(placeOf(prefix).partition, { from: prefix, to: prefix + LAST_CHARACTER });

/** The notes whose keys start with `prefix`, in key order. */
export async function notesUnder<T>(ctx: Context, prefix: string): Promise<Map<string, T>> {
  return new Map((await rowsUnder(ctx, prefix)).map(({ key, value }) => [key, JSON.parse(value)]));
}

/** Their keys alone. */
export async function notedKeys(ctx: Context, prefix: string): Promise<string[]> {
  return (await rowsUnder(ctx, prefix)).map(({ key }) => key);
}

/** Drops the notes of every image that the head no longer uses. An image that was named since keeps its own. */
export async function dropDeadNotes(ctx: Context, head: JournalEntry): Promise<void> {
  const inUse = new Set([head.image.name, head.attempt?.image, ...head.backups.map(({ image }) => image.name)]);
  const isDead = (image: string): boolean => !inUse.has(image) && firstNamedAt(image) <= head.seq;
  const rows = await ctx.work.query(PARTITIONS.imageNotes(head.store));
  const dead = rows.filter(({ key }) => isDead(placeOf(key).image));
  // A folder's table makes one write of all the changes that wait.
  await pMap(dead, ({ key }) => dropNote(ctx, key), { concurrency: ctx.seesEveryWrite ? 512 : 16 });
}
