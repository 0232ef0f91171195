import pMap from "p-map";
import type { Origin, Taken } from "../../forget/requests/request.ts";
import type { Digest } from "../../kernel/common/digest.ts";
import type { Context } from "../../kernel/ports/context.ts";
import { seqKey } from "../../storage/journal/entry.ts";
import { handlesFor } from "../../storage/journal/handles.ts";
import { witnessMissing } from "../../storage/journal/witness.ts";
import { decodeRecord, encodeRecord } from "../outside/records.ts";

// Each export and bundle is noted in the witness under keyed hashes of what identifies it. Their key belongs to the
// whole installation, so one listing tells which stores wrote a copy, whatever name it comes back under.

/** Where a store stood when a copy of it was fixed. */
export interface Moment {
  readonly generation: number;
  readonly epoch: number;
  readonly seq: number;
  readonly at: number;
  /** It omits what was lost. */
  readonly partial?: boolean | undefined;
}

/** A store that wrote a copy. */
export interface Writer extends Origin {
  readonly taken: Taken;
}

/** What a copy is known by: an unchanged bundle, the save times in a bundle, or the store's own objects. */
export type Mark =
  { readonly bundle: Digest; readonly generation: string } | { readonly times: Digest } | { readonly objects: Digest };

function textOf(mark: Mark): string {
  if ("bundle" in mark) return `bundle ${mark.bundle} ${mark.generation}`;
  return "times" in mark ? `times ${mark.times}` : `objects ${mark.objects}`;
}

async function rootOf(ctx: Context, mark: Mark): Promise<string> {
  return `copies/${(await handlesFor(ctx, ""))("copy", textOf(mark))}/`;
}

export async function noteCopy(ctx: Context, store: string, marks: readonly Mark[], moment: Moment): Promise<void> {
  const note = Buffer.from(encodeRecord(moment));
  await pMap(marks, async (mark) =>
    ctx.witness.put(`${await rootOf(ctx, mark)}${store}/${seqKey(moment.seq)}`, note, { ifAbsent: true }),
  );
}

/** A store that wrote the same copy twice still held all of it the second time, so its newest note counts. */
export async function writersOf(ctx: Context, mark: Mark): Promise<Writer[]> {
  const root = await rootOf(ctx, mark);
  const newest = new Map<string, string>();
  for (const { key } of await ctx.witness.list(root)) newest.set(key.slice(root.length, key.lastIndexOf("/")), key);
  const read = async ([store, key]: [string, string]): Promise<Writer> => {
    const note = await ctx.witness.get(key);
    if (!note) throw witnessMissing(store);
    const { epoch, ...when } = decodeRecord<Moment>(note.toString());
    return { store, epoch, taken: { ...when, hasTimes: !("objects" in mark) } };
  };
  return pMap(newest, read, { concurrency: 16 });
}
