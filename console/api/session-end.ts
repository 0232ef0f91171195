// Once a session has ended, only loading the console again starts another.

import { useSyncExternalStore } from "react";
import { dropKept } from "./kept.ts";

/** `refused` is for a token that has expired, or that the server does not accept. */
export type SessionEnd = "refused" | "signed-out";

const listeners = new Set<() => void>();
let end: SessionEnd | undefined;

export function endSession(cause: SessionEnd): void {
  end ??= cause;
  dropKept();
  for (const listener of listeners) listener();
}

function subscribe(listener: () => void): () => void {
  listeners.add(listener);
  return () => listeners.delete(listener);
}

export function useSessionEnd(): SessionEnd | undefined {
  return useSyncExternalStore(subscribe, () => end);
}
