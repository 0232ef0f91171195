import { LRUCache } from "lru-cache";
import pMap from "p-map";
import type { Inferred } from "../../kernel/common/inferred.ts";
import { ForgetgateError } from "../../kernel/errors/errors.ts";
import type { Context } from "../../kernel/ports/context.ts";
import { perContext } from "../../kernel/ports/per-context.ts";
import { type JournalEntry, parseEntry } from "../../storage/journal/entry.ts";
import { type Handle, handlesFor } from "../../storage/journal/handles.ts";
import { findHead } from "../../storage/journal/journal.ts";
import { witnessedEntry } from "../../storage/journal/witness.ts";
import { canonicalNameOf, identifierOf, namesOf } from "../../store/person-records/spellings.ts";
import { erasedPeople } from "../outside/purge-pages.ts";
import { nextRemoval } from "../outside/removals.ts";
import { enterSince } from "./admit.ts";
import type * as schemas from "./schemas.ts";

/** Every release that writes this journal format has today's rules for identifiers. */
const FIRST_CANONICAL_FORMAT = 4;

/** The people who were erased after some generation, up to `through`. */
interface Erased {
  readonly handles: Set<Handle>;
  through: number;
}

/** A long list comes in many calls with one mark. Each reads only the erasures that have come since the one before. */
const erasedOf = perContext(() => new LRUCache<string, Erased>({ max: 4 }));

/** Every erasure begins a generation, so no deletion pass has to be read. */
async function erasedAfter(ctx: Context, head: JournalEntry, generation: number): Promise<ReadonlySet<Handle>> {
  const key = `${head.store}/${generation}`;
  const erased = erasedOf(ctx).get(key) ?? { handles: new Set(), through: generation };
  erasedOf(ctx).set(key, erased);
  const addErasedAfter = async (ended: number): Promise<void> => {
    const removal = await nextRemoval(ctx, head, { generation: ended, lastPurge: Infinity });
    for (const { handles } of await erasedPeople(ctx, removal)) for (const each of handles) erased.handles.add(each);
  };
  const ended = Array.from({ length: head.generation - erased.through }, (_, index) => erased.through + index);
  await pMap(ended, addErasedAfter, { concurrency: 64 });
  erased.through = Math.max(erased.through, head.generation);
  return erased.handles;
}

/** A store takes in only the people's records that it exported itself, so a newer one has none that version 0.1 spelt. */
async function hasOnlyCanonicalNames(ctx: Context, store: string): Promise<boolean> {
  return parseEntry(await witnessedEntry(ctx, store, 1)).format >= FIRST_CANONICAL_FORMAT;
}

/** Says which entry of a list is at fault, since the list may have a million. */
function mapIdentifiers<T>(identifiers: readonly string[], convert: (typed: string) => T): T[] {
  return identifiers.map((typed) => {
    try {
      return convert(typed);
    } catch (error) {
      if (!(error instanceof ForgetgateError)) throw error;
      throw new ForgetgateError(error.category, error.code, `${JSON.stringify(typed.slice(0, 80))}: ${error.message}`);
    }
  });
}

/** It goes by what erasures named, and so also gives people whom the store never held, or has since readmitted. */
export async function erasedAmong(
  ctx: Context,
  { store, since, identifiers }: Inferred<typeof schemas.erasedQuestion>,
): Promise<Inferred<typeof schemas.erasedAnswer>> {
  const { head, handles, position } = await enterSince(ctx, store, since);
  const erased = await erasedAfter(ctx, head, position.generation);
  const isCanonical = await hasOnlyCanonicalNames(ctx, store);
  // An erased person's alias may have been stored under a former spelling. Trying those takes several times as long.
  const answers = mapIdentifiers(identifiers, (typed) =>
    isCanonical
      ? erased.has(canonicalNameOf(handles, typed))
      : namesOf(handles, identifierOf(typed)).some((name) => erased.has(name)),
  );
  return { erased: [...answers.keys()].filter((place) => answers[place]) };
}

/** The handles by which purge calls name these identifiers. The store need not exist yet. */
export async function handlesOfPeople(ctx: Context, store: string, identifiers: readonly string[]): Promise<Handle[]> {
  // This fails if the installation's key is not the store's.
  await findHead(ctx, store);
  const handles = await handlesFor(ctx, store);
  return mapIdentifiers(identifiers, (typed) => canonicalNameOf(handles, typed));
}
