import { sum } from "../../kernel/common/collections.ts";
import type { Inferred } from "../../kernel/common/inferred.ts";
import { invalid } from "../../kernel/errors/errors.ts";
import { canonicalPhone, nationalSpellings } from "../../store/identifiers/phone.ts";
import { type Identifier, identifierOf } from "../../store/person-records/spellings.ts";
import type * as schemas from "./schemas.ts";
import { isSearchable, type Term } from "./text/term-finder.ts";

export const TERMS_FILE = "terms";

/** Of all spellings together. It bounds the memory of the automaton. */
const MAX_TERM_BYTES = 2 ** 20;

export type SearchQuery = Inferred<typeof schemas.searchQuery>;

export interface SearchTerm extends Term {
  readonly person?: Identifier | undefined;
}

/** What the file of a search's terms holds. */
export interface StoredTerms {
  readonly terms: readonly SearchTerm[];
  /** In hex. Any other file that holds text is encrypted with it, since a late step can write one after the search's end. */
  readonly key: string;
}

export function termFor(typed: string): SearchTerm {
  const person = identifierOf(typed);
  const { canonical, former } = person;
  const national = canonicalPhone(canonical) ? nationalSpellings(canonical) : [];
  return { spellings: [...new Set([canonical, ...former, ...national])], isWhole: true, person };
}

/** The texts and then the people, in the order given. */
export function termsOf({ texts = [], subjects = [] }: SearchQuery): SearchTerm[] {
  if (texts.length + subjects.length === 0) throw invalid("invalid_search", "Give a text or a person to look for.");
  const blank = texts.findIndex((text) => !isSearchable(text));
  if (blank >= 0) throw invalid("invalid_search", `Text ${blank + 1} has nothing visible to look for.`);
  const terms = [...texts.map((text) => ({ spellings: [text], isWhole: false })), ...subjects.map(termFor)];
  if (sum(terms, ({ spellings }) => Buffer.byteLength(spellings.join("").normalize("NFKD"))) > MAX_TERM_BYTES) {
    throw invalid("invalid_search", "The terms and their spellings take more than 1 MiB. Split the search.");
  }
  return terms;
}
