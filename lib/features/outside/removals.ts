import { LRUCache } from "lru-cache";
import type { Result } from "../../forget/requests/request.ts";
import type { Context } from "../../kernel/ports/context.ts";
import { perContext } from "../../kernel/ports/per-context.ts";
import { type JournalEntry, parseEntry } from "../../storage/journal/entry.ts";
import { witnessedEntry } from "../../storage/journal/witness.ts";

// A *removal* is a replacement that forgot something, erased someone or removed deleted items. A Forget raises the
// journal's generation, and a deletion pass its `lastPurge`. Neither ever falls.

/** A place among a store's removals. Journal entries, results and destinations all have one. */
export type Position = Pick<JournalEntry, "generation" | "lastPurge">;

/** What is needed of a journal entry, here usually the one with which a removal took effect. */
export type Removal = Position & Pick<JournalEntry, "store" | "outcome" | "at">;

const entriesOf = perContext(() => new LRUCache<string, Promise<Removal>>({ max: 100_000 }));

export function isBefore(position: Position, other: Position): boolean {
  return position.generation < other.generation || (position.lastPurge ?? 0) < (other.lastPurge ?? 0);
}

export const positionOf = ({ generation, lastPurge }: Position): Position => ({ generation, lastPurge });

/** A position that is before every removal that any of these is before. */
export function earliest(first: Position, others: readonly Position[]): Position {
  return others.reduce(
    (least, each) => ({
      generation: Math.min(least.generation, each.generation),
      lastPurge: Math.min(least.lastPurge ?? 0, each.lastPurge ?? 0),
    }),
    positionOf(first),
  );
}

/** The position just before a pass that removed something. */
export function justBefore({ generation, generationBefore, lastPurge = 0 }: Result): Position {
  return {
    generation: generationBefore,
    lastPurge: generation > generationBefore ? lastPurge : Math.max(lastPurge - 1, 0),
  };
}

function entryAt(ctx: Context, store: string, seq: number): Promise<Removal> {
  const entries = entriesOf(ctx);
  const key = `${store}/${seq}`;
  const load = async (): Promise<Removal> => {
    try {
      const { generation, lastPurge, outcome, at } = parseEntry(await witnessedEntry(ctx, store, seq));
      return { store, generation, lastPurge, outcome, at };
    } catch (error) {
      entries.delete(key);
      throw error;
    }
  };
  const entry = entries.get(key) ?? load();
  entries.set(key, entry);
  return entry;
}

/** The first removal after a position that is before `head`. It bisects at powers of two, so searches share their reads. */
export async function nextRemoval(ctx: Context, head: JournalEntry, position: Position): Promise<Removal> {
  let last = 0;
  for (let step = 2 ** Math.floor(Math.log2(head.seq)); step >= 1; step /= 2) {
    if (last + step < head.seq && !isBefore(position, await entryAt(ctx, head.store, last + step))) last += step;
  }
  return entryAt(ctx, head.store, last + 1);
}
