import { LRUCache } from "lru-cache";
import pMap from "p-map";
import type { Inferred } from "../../kernel/common/inferred.ts";
import { ForgetgateError } from "../../kernel/errors/errors.ts";
import type { Context } from "../../kernel/ports/context.ts";
import { perContext } from "../../kernel/ports/per-context.ts";
import type { JournalEntry } from "../../storage/journal/entry.ts";
import { type Handle, type Handles, handlesFor } from "../../storage/journal/handles.ts";
import { findHead } from "../../storage/journal/journal.ts";
import { identifierOf, namesOf } from "../../store/person-records/spellings.ts";
import { erasedPeople } from "../outside/purge-pages.ts";
import { nextRemoval } from "../outside/removals.ts";
import { enterSince } from "./admit.ts";
import type * as schemas from "./schemas.ts";

/** A long list comes in many calls, which ask about the same generations. */
const erasedOf = perContext(() => new LRUCache<string, ReadonlySet<Handle>>({ max: 4 }));

/** Every erasure begins a generation, so no deletion pass has to be read. */
async function erasedAfter(ctx: Context, head: JournalEntry, generation: number): Promise<ReadonlySet<Handle>> {
  const key = `${head.store}/${generation}/${head.generation}`;
  const known = erasedOf(ctx).get(key);
  if (known) return known;
  const erased = new Set<Handle>();
  const addErasedAfter = async (ended: number): Promise<void> => {
    const removal = await nextRemoval(ctx, head, { generation: ended, lastPurge: Infinity });
    for (const { handles } of await erasedPeople(ctx, removal)) for (const handle of handles) erased.add(handle);
  };
  const ended = Array.from({ length: head.generation - generation }, (_, index) => generation + index);
  await pMap(ended, addErasedAfter, { concurrency: 64 });
  erasedOf(ctx).set(key, erased);
  return erased;
}

/** Says which entry of a list is at fault, since the list may have a million. */
function namesInList(handles: Handles, typed: string): Handle[] {
  try {
    return namesOf(handles, identifierOf(typed));
  } catch (error) {
    if (!(error instanceof ForgetgateError)) throw error;
    throw new ForgetgateError(error.category, error.code, `${JSON.stringify(typed.slice(0, 80))}: ${error.message}`);
  }
}

/** It goes by what erasures named, and so also gives people whom the store never held, or has since readmitted. */
export async function erasedAmong(
  ctx: Context,
  { store, since, identifiers }: Inferred<typeof schemas.erasedQuestion>,
): Promise<Inferred<typeof schemas.erasedAnswer>> {
  const { head, handles, position } = await enterSince(ctx, store, since);
  const erased = await erasedAfter(ctx, head, position.generation);
  const isErased = (typed: string): boolean => namesInList(handles, typed).some((name) => erased.has(name));
  return { erased: identifiers.flatMap((typed, place) => (isErased(typed) ? place : [])) };
}

/** The handles by which purge calls name these identifiers. The store need not exist yet. */
export async function handlesOfPeople(ctx: Context, store: string, identifiers: readonly string[]): Promise<Handle[]> {
  // This fails if the installation's key is not the store's.
  await findHead(ctx, store);
  const handles = await handlesFor(ctx, store);
  return identifiers.flatMap((typed) => namesInList(handles, typed).slice(0, 1));
}
