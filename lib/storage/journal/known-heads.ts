import { LRUCache } from "lru-cache";
import type { Context } from "../../kernel/ports/context.ts";
import { perContext } from "../../kernel/ports/per-context.ts";
import type { JournalEntry } from "./entry.ts";
import { witnessed } from "./witness.ts";

/** An entry that has passed every check, with the bytes that the table and the witness have of it. */
export interface KnownHead {
  readonly text: string;
  readonly entry: JournalEntry;
}

interface Knowledge {
  head?: KnownHead;
  /** The highest entry that this process has tried to append. */
  attempted: number;
}

const knowledgeOf = perContext(() => new LRUCache<string, Knowledge>({ max: 10_000 }));

function knowledge(ctx: Context, store: string): Knowledge {
  const known = knowledgeOf(ctx).get(store) ?? { attempted: 0 };
  knowledgeOf(ctx).set(store, known);
  return known;
}

export function rememberHead(ctx: Context, head: KnownHead): void {
  knowledge(ctx, head.entry.store).head = head;
}

/** Call before an append, which may commit even if it fails. */
export function noteAppend(ctx: Context, store: string, seq: number): void {
  const known = knowledge(ctx, store);
  known.attempted = Math.max(known.attempted, seq);
}

/** The head that this process saw last. It is only a guess until the gate has confirmed it. */
export const lastHead = (ctx: Context, store: string): KnownHead | undefined => knowledgeOf(ctx).get(store)?.head;

/**
 * Whether the witness still has these bytes and nothing after them. A process through which every write passes knows
 * what was appended, so it only looks whether the witness is still there. `wasJustSeen` skips that look.
 */
export async function isStillWitnessed(
  ctx: Context,
  { text, entry }: KnownHead,
  wasJustSeen: boolean,
): Promise<boolean> {
  const { store, seq } = entry;
  const knowsJournal = ctx.seesEveryWrite && (knowledgeOf(ctx).get(store)?.attempted ?? Infinity) <= seq;
  if (knowsJournal) return wasJustSeen || (await witnessed(ctx, store, seq)) === text;
  const [same, following] = await Promise.all([
    wasJustSeen ? text : witnessed(ctx, store, seq),
    witnessed(ctx, store, seq + 1),
  ]);
  return same === text && following === undefined;
}
