import { sha256 } from "../../kernel/common/digest.ts";
import { codeOf } from "../../kernel/errors/errors.ts";
import type { Context } from "../../kernel/ports/context.ts";
import { type EntryKind, type JournalEntry, seqKey } from "./entry.ts";
import { witnessed } from "./witness.ts";

// An entry that changes a setting makes no image, so nothing stored would show that a rollback had undone it. It
// leaves a mark in the content bucket: an empty object, named by the entry's number and digest.

const MARKED: readonly EntryKind[] = ["holds", "people", "retention", "limits", "settings", "schedule"];

/** Marks lie in folders of a hundred entries, so that finding the newest takes two short listings. */
const DIGITS_IN_FOLDER = 2;

const marksRoot = (store: string): string => `marks/${store}/`;

/** Call once the entry counts. */
export async function markSetting(ctx: Context, { store, seq, kind }: JournalEntry, text: string): Promise<void> {
  if (!MARKED.includes(kind)) return;
  const number = seqKey(seq);
  const key = `${marksRoot(store)}${number.slice(0, -DIGITS_IN_FOLDER)}/${number}-${sha256(text)}`;
  // A failure is only logged: the change is in force already, and a hold must work even if the content is unwritable.
  await ctx.content
    .put(key, new Uint8Array(0))
    .catch((error: unknown) => ctx.log("setting_not_marked", { store, code: codeOf(error) }));
}

/** The number of the newest marked entry, if the witness lacks it or holds another in its place. */
export async function unwitnessedSetting(ctx: Context, store: string): Promise<number | undefined> {
  const folder = (await ctx.content.folders(marksRoot(store), { skipsUploads: true }))
    .filter((name) => /^\d+$/.test(name))
    .sort()
    .at(-1);
  if (folder === undefined) return undefined;
  // By listing, since the gate has no right to read content.
  const marks = await ctx.content.list(`${marksRoot(store)}${folder}/`);
  const [, number, digest] = marks.map(({ key }) => /\/(\d{12})-([0-9a-f]{64})$/.exec(key)).findLast(Boolean) ?? [];
  if (number === undefined) return undefined;
  const text = await witnessed(ctx, store, Number(number));
  return text !== undefined && sha256(text) === digest ? undefined : Number(number);
}
