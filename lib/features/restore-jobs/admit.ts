import type { Inferred } from "../../kernel/common/inferred.ts";
import { invalid } from "../../kernel/errors/errors.ts";
import type { Context } from "../../kernel/ports/context.ts";
import type { JournalEntry } from "../../storage/journal/entry.ts";
import { type Admission, admit, denialFor, enter } from "../../storage/journal/gate.ts";
import { type Handles, handlesFor } from "../../storage/journal/handles.ts";
import { markAt, readMark } from "../outside/marks.ts";
import { isBefore, type Position } from "../outside/removals.ts";
import type * as schemas from "./schemas.ts";

export interface SinceMark {
  readonly head: JournalEntry;
  readonly handles: Handles;
  readonly position: Position;
}

/** Passes the gate, and reads a mark. Only a caller with a role in the store can have been given one. */
export async function enterSince(ctx: Context, store: string, mark: string): Promise<SinceMark> {
  const [head, handles] = [await enter(ctx, store), await handlesFor(ctx, store)];
  return { head, handles, position: readMark(handles, head, mark) };
}

/** The gate's answer for a generation or a mark. For a mark it also gives the newest one. */
export async function admitCopyOutside(
  ctx: Context,
  { mark, ...asked }: Inferred<typeof schemas.admitQuestion>,
): Promise<Admission> {
  const { store, generation } = asked;
  if (mark === undefined) return admit(ctx, asked);
  if (generation !== undefined) throw invalid("invalid_mark", "Give a mark or a generation, and not both.");
  try {
    const { head, handles, position } = await enterSince(ctx, store, mark);
    const newest = markAt(handles, head);
    if (!isBefore(position, head)) return { allow: true, store, generation: head.generation, mark: newest };
    return {
      allow: false,
      store,
      code: "erased_since",
      reason: `The copy may hold what store ${store} has erased or deleted since that mark.`,
      next: "Before anyone uses it, remove what erasedAmong or purgesSince gives.",
      mark: newest,
    };
  } catch (error) {
    return denialFor(store, error);
  }
}
