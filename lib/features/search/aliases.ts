import type { Context } from "../../kernel/ports/context.ts";
import { takingTurns } from "../../kernel/ports/turns.ts";
import type { Located } from "../../storage/catalog/entry.ts";
import { fetchRecords } from "../../storage/catalog/fetch-records.ts";
import type { Inventory } from "../../storage/catalog/inventory.ts";
import type { Handle, Handles } from "../../storage/journal/handles.ts";
import { isBookkeeping } from "../../store/person-records/nameless.ts";
import { isUnaliased, personRows } from "../../store/person-records/person-rows.ts";
import { isSubjectRow, SUBJECT_PREFIX } from "../../store/person-records/record.ts";
import { namesOf, recordIdsOf } from "../../store/person-records/spellings.ts";
import { type SearchTerm, termFor } from "./terms.ts";
import { AliasFinder } from "./text/alias-finder.ts";
import { allOf, type Finder } from "./text/finder.ts";
import { TermFinder } from "./text/term-finder.ts";

// The store has only the hashes of a person's other identifiers, and looking for a hash is slow and finds less. Their own
// data often spells them out, though. So a search first reads some of that, and makes a term of each that it recognises.

const SAMPLE_BYTES = 2 ** 24;
const BYTES_PER_TURN = 2 ** 19;

/** An identifier that was not given, of someone who was. */
export interface Alias {
  readonly hash: Handle;
  /** The terms that name its person. */
  readonly terms: readonly number[];
  /** Its text, if their data has shown it. */
  readonly text?: string | undefined;
}

/** The aliases of the people named and of anyone merged with them, and some records in which they may be spelled. */
export function aliasesOf(whole: Inventory, terms: readonly SearchTerm[]): { aliases: Alias[]; sample: Located[] } {
  const { handles } = whole;
  const given = new Set(terms.flatMap(({ person }) => (person ? recordIdsOf(handles, person) : [])));
  const isAlias = (row: number): boolean =>
    isSubjectRow(whole, row) && !isUnaliased(whole, row) && !given.has(whole.name(row));
  const termsOf = new Map<Handle, number[]>();
  const sampled = new Set<number>();
  let room = SAMPLE_BYTES;
  for (const [term, { person }] of terms.entries()) {
    const theirs = [...whole.cascade(person ? personRows(whole, namesOf(handles, person)) : []).keys()];
    const hashes = theirs.filter(isAlias).map((row) => whole.name(row).slice(SUBJECT_PREFIX.length));
    for (const hash of hashes) termsOf.set(hash, [...(termsOf.get(hash) ?? []), term]);
    for (const row of hashes.length > 0 ? theirs : []) {
      const isData = whole.isShownRevision(row) && !whole.isStub(row) && !isBookkeeping(whole, row);
      if (!isData || sampled.has(row) || whole.recordSize(row) > room) continue;
      sampled.add(row);
      room -= whole.recordSize(row);
    }
  }
  return {
    aliases: Array.from(termsOf, ([hash, terms]) => ({ hash, terms })),
    sample: Array.from(sampled, (row) => whole.locate(row)),
  };
}

const aliasFinder = (handles: Handles, aliases: readonly Alias[]): AliasFinder =>
  new AliasFinder(handles, new Map(aliases.map(({ hash, terms }) => [hash, terms])));

/** Adds the texts that the sample shows. Its bytes need no check, since only the right text has the right hash. */
export async function spelledOut(
  ctx: Context,
  handles: Handles,
  { aliases, sample }: ReturnType<typeof aliasesOf>,
): Promise<Alias[]> {
  if (sample.length === 0) return aliases;
  const finder = aliasFinder(handles, aliases);
  const worked = takingTurns(ctx.clock, BYTES_PER_TURN);
  for (const bytes of await fetchRecords(ctx, sample)) {
    if (finder.recognised.size === aliases.length) break;
    finder.inText({ bytes }, new Set());
    await worked(bytes.length);
  }
  return aliases.map((alias) => ({ ...alias, text: finder.recognised.get(alias.hash) }));
}

export const unspelled = (aliases: readonly Alias[]): Alias[] => aliases.filter(({ text }) => text === undefined);

export function finderFor(handles: Handles, given: readonly SearchTerm[], aliases: readonly Alias[]): Finder {
  const terms = given.map((term) => ({ ...term, spellings: [...term.spellings] }));
  for (const { text, terms: owners } of aliases) {
    for (const owner of owners) terms[owner]?.spellings.push(...(text === undefined ? [] : termFor(text).spellings));
  }
  const hidden = unspelled(aliases);
  return allOf([new TermFinder(terms), ...(hidden.length > 0 ? [aliasFinder(handles, hidden)] : [])]);
}
