import { sha256 } from "../../kernel/common/digest.ts";
import { refused } from "../../kernel/errors/errors.ts";
import type { Context } from "../../kernel/ports/context.ts";
import { type JournalEntry, parseEntry, seqKey } from "../../storage/journal/entry.ts";
import { witnessedEntry } from "../../storage/journal/witness.ts";

/**
 * The entries from `newest` down to `oldest`. One query of the table gives them all, but a row counts only if the hash
 * chain leads to it from the witness. Any other is read from the witness itself.
 */
export async function readEntries(
  ctx: Context,
  store: string,
  newest: number,
  oldest: number,
): Promise<JournalEntry[]> {
  const [top, rows] = await Promise.all([
    witnessedEntry(ctx, store, newest),
    ctx.journal.query(store, { from: seqKey(oldest), to: seqKey(newest) }),
  ]);
  const inTable = new Map(rows.map(({ key, value }) => [Number(key), value]));
  const entries = [parseEntry(top)];
  for (let seq = newest - 1; seq >= oldest; seq--) {
    const digest = entries.at(-1)?.previous;
    const row = inTable.get(seq);
    const text = row !== undefined && sha256(row) === digest ? row : await witnessedEntry(ctx, store, seq);
    if (text !== row && sha256(text) !== digest) {
      throw refused("witness_damaged", `The witness of store ${store} breaks its hash chain at entry ${seq + 1}.`);
    }
    entries.push(parseEntry(text));
  }
  return entries;
}
