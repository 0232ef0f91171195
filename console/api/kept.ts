// What a reader chose on each page, so that Back finds it again. A search may name a person, and a browser writes the
// address and `history.state` to disk, so this stays in memory, under the random key of the history entry.

import { type Dispatch, type SetStateAction, useCallback, useReducer } from "react";
import { useLocation } from "react-router";

type Kept = Map<string, unknown>;

/** Browsers keep no longer a history than this. */
const MOST_ENTRIES = 100;

const entries = new Map<string, Kept>();

export function dropKept(): void {
  entries.clear();
}

/** All that is kept for the current entry of the browser's history. Changing it draws nothing again. */
export function useHistoryEntry(): Kept {
  const { key, pathname } = useLocation();
  const id = `${key} ${pathname}`;
  const kept = entries.get(id) ?? new Map();
  // A map iterates in the order of insertion, so this leaves the longest unused first.
  entries.delete(id);
  entries.set(id, kept);
  if (entries.size > MOST_ENTRIES) entries.delete(entries.keys().next().value as string);
  return kept;
}

/**
 * Like `useState`, but Back and Forward bring the value back. `name` must be unique in the page. Keep only what the
 * reader typed or chose: an answer of the server would outlive a Forget here.
 */
export function useKept<Value>(name: string, initial: Value): [Value, Dispatch<SetStateAction<Value>>];
export function useKept<Value>(name: string): [Value | undefined, Dispatch<SetStateAction<Value | undefined>>];
export function useKept(name: string, initial?: unknown): [unknown, Dispatch<unknown>] {
  const kept = useHistoryEntry();
  const [, redraw] = useReducer((turn: number) => turn + 1, 0);
  if (!kept.has(name)) kept.set(name, initial);
  const set = useCallback(
    (next: unknown) => {
      kept.set(name, typeof next === "function" ? next(kept.get(name)) : next);
      redraw();
    },
    [kept, name],
  );
  return [kept.get(name), set];
}
