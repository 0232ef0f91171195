import { invalid, refused } from "../../kernel/errors/errors.ts";
import type { JournalEntry } from "../../storage/journal/entry.ts";
import type { Handles } from "../../storage/journal/handles.ts";
import { isBefore, type Position } from "./removals.ts";

// A *mark* is a position as callers hold it: `GENERATION.LAST_PURGE.SEAL`. If other systems were still behind when it was
// made, the store's own position follows theirs, so that the text changes with every removal.

const SEAL_DIGITS = 20;

const numbersOf = ({ generation, lastPurge = 0 }: Position): string => `${generation}.${lastPurge}`;
const sealed = (handles: Handles, text: string): string => `${text}.${handles("mark", text).slice(0, SEAL_DIGITS)}`;

export function markAt(handles: Handles, position: Position, newest: Position = position): string {
  return sealed(handles, [position, ...(isBefore(position, newest) ? [newest] : [])].map(numbersOf).join("."));
}

/** Throws unless this store made the mark, and has come at least as far. */
export function readMark(handles: Handles, head: JournalEntry, mark: string): Position {
  const parts = mark.split(".");
  if (sealed(handles, parts.slice(0, -1).join(".")) !== mark) {
    throw invalid("invalid_mark", `That is not a mark of store ${head.store}.`, {
      next: "Give the mark that recordCopy gave when the copy was taken, unchanged.",
    });
  }
  const [generation = 0, lastPurge, newestGeneration = generation, newestPurge = lastPurge] = parts
    .slice(0, -1)
    .map(Number);
  if (isBefore(head, { generation: newestGeneration, lastPurge: newestPurge })) {
    throw refused("unknown_generation", `The journal of store ${head.store} has not come as far as that mark.`, {
      next: `forgetgate doctor ${head.store}`,
    });
  }
  return { generation, lastPurge };
}
