import pMap from "p-map";
import { sha256 } from "../../kernel/common/digest.ts";
import { type ForgetgateError, refused } from "../../kernel/errors/errors.ts";
import type { Context } from "../../kernel/ports/context.ts";
import { firstNamedAt, type JournalEntry, parseEntry, seqKey } from "./entry.ts";

export const WITNESS_ROOT = "journal/";

const REBUILD_RUN = 32;

const witnessKey = (store: string, seq: number): string => `${WITNESS_ROOT}${store}/${seqKey(seq)}`;

export function witnessMissing(store: string): ForgetgateError {
  return refused("witness_missing", `The witness of store ${store} lacks entries, so its journal cannot be trusted.`, {
    next: `Put the witness back from its newest snapshot, then run: forgetgate doctor ${store}`,
  });
}

export async function witnessed(ctx: Context, store: string, seq: number): Promise<string | undefined> {
  return (await ctx.witness.get(witnessKey(store, seq)))?.toString();
}

/** The text of an entry that is known to count. */
export async function witnessedEntry(ctx: Context, store: string, seq: number): Promise<string> {
  const text = await witnessed(ctx, store, seq);
  if (text === undefined) throw witnessMissing(store);
  return text;
}

/** Writes an entry unless its number is taken, and returns the text that the witness then holds under that number. */
export async function offerToWitness(
  ctx: Context,
  store: string,
  seq: number,
  text: string,
): Promise<string | undefined> {
  const outcome = await ctx.witness.put(witnessKey(store, seq), Buffer.from(text), { ifAbsent: true });
  return outcome === "written" ? text : witnessed(ctx, store, seq);
}

/**
 * Copies the witness's entries from `from` on into the table. It goes oldest first, so an interrupted run keeps its
 * progress.
 */
export async function rebuildJournal(ctx: Context, store: string, from: number): Promise<void> {
  const listed = await ctx.witness.list(`${WITNESS_ROOT}${store}/`);
  // A listing is not a snapshot, so it only says where the entries end. Reading each one shows a real gap.
  const last = Number(listed.at(-1)?.key.split("/").at(-1) ?? 0);
  if (Number.isNaN(last)) throw witnessMissing(store);
  let previous: string | undefined;
  for (let first = from; first <= last; first += REBUILD_RUN) {
    const run = Array.from({ length: Math.min(REBUILD_RUN, last - first + 1) }, (_, index) => first + index);
    const texts = await pMap(run, async (seq) => {
      const text = await witnessed(ctx, store, seq);
      if (text === undefined) throw witnessMissing(store);
      return { seq, text };
    });
    for (const { seq, text } of texts) {
      if (previous !== undefined && parseEntry(text).previous !== sha256(previous)) {
        throw refused("witness_damaged", `The witness of store ${store} breaks its hash chain at entry ${seq}.`);
      }
      previous = text;
    }
    await pMap(texts, ({ seq, text }) => ctx.journal.put({ partition: store, key: seqKey(seq), value: text }));
  }
}

/** The entry that ended the attempt on an image (`abort`, `retire` or `backup`), if one counts yet. */
export async function endOfAttempt(ctx: Context, store: string, image: string): Promise<JournalEntry | undefined> {
  for (let seq = firstNamedAt(image) + 1; ; seq++) {
    const text = await witnessed(ctx, store, seq);
    if (text === undefined) return undefined;
    const entry = parseEntry(text);
    if (entry.kind === "abort" || entry.kind === "retire" || entry.kind === "backup") return entry;
  }
}

/** Whether this journal ever named the image. An unknown image may be the only copy of someone's data. */
export async function wasNamed(ctx: Context, head: JournalEntry, image: string): Promise<boolean> {
  const seq = firstNamedAt(image);
  const text = seq >= 1 && seq <= head.seq ? await witnessed(ctx, head.store, seq) : undefined;
  if (text === undefined) return false;
  const entry = parseEntry(text);
  return (entry.attempt?.image ?? entry.image.name) === image;
}
