import { sum } from "../../kernel/common/collections.ts";
import type { Context } from "../../kernel/ports/context.ts";
import type { JournalEntry, TombstoneChunk } from "./entry.ts";
import { type Handle, HandleSet, type Handles } from "./handles.ts";
import { pin, pinnedHandles } from "./pins.ts";

/**
 * Tombstones are the handles that the journal keeps for good of what was forgotten, so that it cannot return. This
 * tests for one: of a forgotten revision or decision, or of an id or stream that lost one.
 */
export type Tombstones = (handle: Handle) => boolean;

export async function tombstonesOf(ctx: Context, head: JournalEntry): Promise<Tombstones> {
  const chunks = await Promise.all(head.tombstones.map(({ digest }) => pinnedHandles(ctx, head.store, digest)));
  return (handle) => chunks.some((chunk) => chunk.has(handle));
}

/** Of a store that has never forgotten anything. */
export const FIRST_EPOCH = 1;

/** Grows with every Forget, even one that only bars a person and so keeps the generation. */
export function epochOf({ generation, tombstones }: JournalEntry): number {
  return generation + sum(tombstones, ({ count }) => count);
}

/** The chunk list with `handles` added. Chunks of like size merge, so the list grows with the log of the total. */
export async function addTombstones(ctx: Context, head: JournalEntry, handles: Handle[]): Promise<TombstoneChunk[]> {
  const isKnown = await tombstonesOf(ctx, head);
  const chunks = [...head.tombstones];
  let merged = handles.filter((handle) => !isKnown(handle));
  if (merged.length === 0) return chunks;
  for (let last = chunks.at(-1); last && last.count < 2 * merged.length; last = chunks.at(-1)) {
    merged = [...(await pinnedHandles(ctx, head.store, last.digest)), ...merged];
    chunks.pop();
  }
  const set = HandleSet.of(merged);
  return [...chunks, { digest: await pin(ctx, head.store, set.bytes), count: set.size }];
}

/** The tombstone that marks one save of a revision as replaced by a later one that has since been forgotten. */
export function supersededHandle(
  handles: Handles,
  save: { readonly handle: Handle; readonly savedAt: number },
): Handle {
  return handles("superseded", `${save.handle}@${save.savedAt}`);
}
