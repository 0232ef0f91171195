import type { AttemptOutcome } from "../../forget/requests/settle.ts";
import type { Context } from "../../kernel/ports/context.ts";
import { type JournalEntry, parseEntry } from "../../storage/journal/entry.ts";
import { HANDLE_BYTES } from "../../storage/journal/handles.ts";
import { pinned, pinnedJson } from "../../storage/journal/pins.ts";
import { witnessedEntry } from "../../storage/journal/witness.ts";
import { KEYS_PER_PAGE, PURGE_FORMAT, PURGE_TYPE, type PurgeEvent } from "./purge-event.ts";

const PAGE_BYTES = KEYS_PER_PAGE * HANDLE_BYTES;
const ONE_KEY = new RegExp(`.{${2 * HANDLE_BYTES}}`, "g");

/** The `retire` entry that began a generation, found by bisection. */
async function retirementFor(ctx: Context, head: JournalEntry, generation: number): Promise<JournalEntry> {
  let found = head;
  for (let low = 1; low < found.seq; ) {
    const entry = parseEntry(await witnessedEntry(ctx, head.store, Math.floor((low + found.seq) / 2)));
    if (entry.generation < generation) low = entry.seq + 1;
    else found = entry;
  }
  return found;
}

/** The purge calls for the Forget that began a generation, less the first `skipped`. */
export async function* purgeEvents(
  ctx: Context,
  head: JournalEntry,
  generation: number,
  skipped: number,
): AsyncGenerator<PurgeEvent> {
  const { store, outcome, at } = await retirementFor(ctx, head, generation);
  const [result] = outcome ? Object.values(await pinnedJson<AttemptOutcome>(ctx, store, outcome)) : [];
  if (!result?.removedKeys) return;
  const packed = await pinned(ctx, store, result.removedKeys);
  const pages = Math.ceil(packed.length / PAGE_BYTES);
  for (let page = skipped + 1; page <= pages; page++) {
    const keys = packed.toString("hex", (page - 1) * PAGE_BYTES, page * PAGE_BYTES).match(ONE_KEY) ?? [];
    const data = { format: PURGE_FORMAT, store, generation, page, pages, keys } as const;
    yield { type: PURGE_TYPE, timestamp: new Date(at).toISOString(), data };
  }
}
