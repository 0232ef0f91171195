import { codeOf } from "../../kernel/errors/errors.ts";
import type { Context } from "../../kernel/ports/context.ts";
import type { Draft } from "../catalog/drafts.ts";
import type { Inventory } from "../catalog/inventory.ts";
import type { Handle } from "../journal/handles.ts";
import { type Site, tailRoot } from "../layout.ts";
import { notedKeys, notesUnder, putNote } from "./image-notes.ts";

// The journal holds a digest of an image's base, but not of its tail. To detect a missing tail object, each one is
// noted in the work table once it is stored. Nothing deletes from the tail of an image in use, so an object that is
// noted and absent has been lost.

/** A note names this many of a batch's records from each end, which is enough to recognise the batch in a backup. */
const RECORDS_FROM_EACH_END = 2;

interface WriteNote {
  readonly records: number;
  /** Of some of the records. */
  readonly handles: readonly Handle[];
  /** Of the first record. */
  readonly savedAt?: number | undefined;
}

/** Call once the object is stored. `drafts` is empty if the object was there before, and may be another writer's. */
export async function noteWrite(ctx: Context, key: string, drafts: readonly Draft[]): Promise<void> {
  const ends = [...drafts.slice(0, RECORDS_FROM_EACH_END), ...drafts.slice(-RECORDS_FROM_EACH_END)];
  const handles = [...new Set(ends.map(({ entry }) => entry.handle))];
  const note: WriteNote = { records: drafts.length, handles, savedAt: drafts[0]?.entry.savedAt };
  try {
    await putNote(ctx, key, note, handles.length === 0 ? "absent" : undefined);
  } catch (error) {
    // The write is durable and can be read, so its caller must not be told that it failed.
    ctx.log("write_not_noted", { code: codeOf(error) });
  }
}

/** The noted tail objects under a prefix. */
export function notedWrites(ctx: Context, prefix: string): Promise<Map<string, WriteNote>> {
  return notesUnder(ctx, prefix);
}

/** Adds the noted keys to a listing of tail objects. Reading a noted object that is gone then reports damage. */
export async function withNotedWrites(ctx: Context, prefix: string, listing: Promise<string[]>): Promise<string[]> {
  const [listed, noted] = await Promise.all([listing, notedKeys(ctx, prefix)]);
  return [...new Set([...listed, ...noted])].sort();
}

/** The keys of the tail objects that should be under a prefix, in order. */
export function listTail(ctx: Context, site: Site, prefix: string): Promise<string[]> {
  const listing = site.objects.list(prefix).then((objects) => objects.map(({ key }) => key));
  return withNotedWrites(ctx, prefix, listing);
}

/**
 * For each noted tail object of an image, how many of its records another copy lacks. A batch is written and copied
 * whole, so a copy that has all the records in its note has the others too.
 */
export async function recordsLacking(ctx: Context, site: Site, copy: Inventory): Promise<Map<string, number>> {
  const isInCopy = (handle: Handle): boolean => {
    const row = copy.byHandle.first(handle);
    return row !== undefined && !copy.lost.has(row) && !copy.isStub(row);
  };
  const lacking = new Map<string, number>();
  for (const [key, { records, handles }] of await notedWrites(ctx, tailRoot(site))) {
    const found = handles.filter(isInCopy).length;
    if (records > 0) lacking.set(key, found === handles.length ? 0 : records - found);
  }
  return lacking;
}
