import type { Found, SearchHit, UnreadItem } from "../../client/methods/searching.ts";
import { aliasesInWords, termsInWords, unreadInWords } from "../../features/search/vocabulary.ts";
import { label, SHOWN, section } from "./explanation-lines.ts";
import { columns, count } from "./format.ts";

export interface FoundOptions {
  /** The texts and then the people, as they were given. Only whoever made the search knows them. */
  readonly terms?: readonly string[];
  readonly shown?: number;
}

/** The hits that the Forget would leave, or all of them if there is none. They are numbered from 1 in this order. */
export const openHits = ({ hits }: Found): SearchHit[] => hits.filter(({ reached }) => !reached);

function itemLabel({ kind, name, revision, sequence, deleted }: SearchHit | UnreadItem): string {
  if (!kind || name === undefined) return deleted ? "a deleted item, still stored" : "an item that damage hides";
  return label({ kind, name, revision }) + (sequence ? `, decision ${sequence}` : "");
}

function hitTable(hits: readonly SearchHit[], { terms = [], shown = SHOWN }: FoundOptions): string[] {
  const namesTerms = terms.length > 1;
  const rows = hits
    .slice(0, shown)
    .map((hit, index) => [
      index + 1,
      hit.key,
      hit.places.join(", "),
      itemLabel(hit),
      ...(namesTerms ? [hit.terms.map((term) => terms[term]).join(", ")] : []),
    ]);
  const hidden = hits.length - rows.length;
  return [
    ...columns([["#", "KEY", "IN", "ITEM", ...(namesTerms ? ["TERMS"] : [])], ...rows]),
    ...(hidden > 0 ? [`and ${hidden.toLocaleString("en")} more`] : []),
  ].map((line) => `  ${line}`);
}

export function foundLines(found: Found, options: FoundOptions = {}): string[] {
  const { id, summary, hits, truncated } = found;
  const { shown = SHOWN } = options;
  const open = openHits(found);
  const unread = found.unread.filter(({ reached }) => !reached);
  const isCompared = hits.some(({ reached }) => reached !== undefined);
  const searched = `${count(summary.records, "record")} (${count(summary.bytes, "byte")})`;
  const causes = unreadInWords(summary.unread);
  return [
    `Searched ${searched} for ${termsInWords(summary)}: ${count(hits.length, "hit")}.`,
    ...(isCompared ? [`The Forget reaches ${hits.length - open.length}, and would leave ${open.length}.`] : []),
    ...(open.length > 0 ? ["", ...hitTable(open, options)] : []),
    ...(causes ? ["", `Could not be read in full: ${causes}.`] : []),
    ...section(
      `Of ${truncated ? "the first of " : ""}those, these stay and may hold more:`,
      unread.slice(0, shown).map((item) => `  ${itemLabel(item)}: ${item.cause}`),
      unread.length,
      shown,
    ),
    ...(summary.deleted > 0
      ? ["", `Deleted and still stored: ${count(summary.deleted, "item")}. Only an approver is shown hits in those.`]
      : []),
    ...(summary.aliases > 0 ? ["", aliasesInWords(summary.aliases)] : []),
    ...(truncated || Math.max(open.length, unread.length) > shown
      ? ["", `To list them all: forgetgate hits ${id}`]
      : []),
  ];
}
