import type { AttemptOutcome } from "../../forget/requests/settle.ts";
import type { Context } from "../../kernel/ports/context.ts";
import { type JournalEntry, parseEntry } from "../../storage/journal/entry.ts";
import { HANDLE_BYTES } from "../../storage/journal/handles.ts";
import { pinned, pinnedJson } from "../../storage/journal/pins.ts";
import { witnessedEntry } from "../../storage/journal/witness.ts";
import { KEYS_PER_PAGE, PURGE_FORMAT, PURGE_TYPE, type PurgeEvent } from "./purge-event.ts";
import { isBefore, type RemovalMark } from "./removals.ts";

const PAGE_BYTES = KEYS_PER_PAGE * HANDLE_BYTES;
const ONE_KEY = new RegExp(`.{${2 * HANDLE_BYTES}}`, "g");

/** The `retire` entry of the first removal after `mark`, found by bisection. There must be one. */
export async function nextRemoval(ctx: Context, head: JournalEntry, mark: RemovalMark): Promise<JournalEntry> {
  let found = head;
  for (let low = mark.lastPurge ?? 1; low < found.seq; ) {
    const entry = parseEntry(await witnessedEntry(ctx, head.store, Math.floor((low + found.seq) / 2)));
    if (isBefore(mark, entry)) found = entry;
    else low = entry.seq + 1;
  }
  return found;
}

/** The purge calls for one removal, less the first `skipped`. */
export async function* purgeEvents(
  ctx: Context,
  { store, generation, outcome, at }: JournalEntry,
  skipped: number,
): AsyncGenerator<PurgeEvent> {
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
