import pMap from "p-map";
import type { Request, Search } from "../../forget/requests/request.ts";
import type { UnreadCause } from "../../forget/requests/search-words.ts";
import { groupBy, runsOf } from "../../kernel/common/collections.ts";
import type { Digest } from "../../kernel/common/digest.ts";
import { conflict } from "../../kernel/errors/errors.ts";
import type { Context } from "../../kernel/ports/context.ts";
import type { Handle } from "../../storage/journal/handles.ts";
import { pinJson, pinnedJson } from "../../storage/journal/pins.ts";
import type { HitPlace } from "./vocabulary.ts";

const FINDINGS_PER_PAGE = 1000;
const MOST_TERMS = 16;

/** What a search has to say of one record. It holds no text, and so can be kept for good. */
export interface Finding {
  readonly key: Handle;
  /** Where it holds a term. Empty if it is no hit. */
  readonly places: readonly HitPlace[];
  readonly terms: readonly number[];
  readonly unread?: UnreadCause | undefined;
  readonly isDeleted?: boolean | undefined;
  readonly isOrphan?: boolean | undefined;
}

/** Each list pins pages of findings. */
export interface FindingsIndex {
  readonly hits: readonly Digest[];
  /** These lie apart, since even their number would tell a reader what a deleted item holds. */
  readonly deletedHits: readonly Digest[];
  readonly unread: readonly Digest[];
  /** The people whom it looked for, as roots name them. */
  readonly subjects: readonly Handle[];
}

export const someTerms = (terms: Iterable<number>): number[] =>
  [...new Set(terms)].sort((a, b) => a - b).slice(0, MOST_TERMS);

/** One for each record. A large payload is searched apart from its document, and a record can be searched twice. */
function joined(findings: readonly Finding[]): Finding[] {
  const join = (one: Finding, other: Finding): Finding => ({
    ...other,
    places: [...new Set([...one.places, ...other.places])],
    terms: someTerms([...one.terms, ...other.terms]),
    unread: one.unread === "damaged" ? one.unread : (other.unread ?? one.unread),
  });
  return Array.from(groupBy(findings, ({ key }) => key).values(), (same) => same.reduce(join));
}

export async function pinFindings(
  ctx: Context,
  store: string,
  findings: readonly Finding[],
  subjects: readonly Handle[],
): Promise<Pick<Search, "findings" | "hits" | "unread">> {
  const all = joined(findings);
  const pinPages = (listed: readonly Finding[]): Promise<Digest[]> =>
    pMap(runsOf(listed, FINDINGS_PER_PAGE), (page) => pinJson(ctx, store, page), { concurrency: 16 });
  const hits = all.filter(({ places, isDeleted }) => places.length > 0 && !isDeleted);
  // Damage comes first, so that a list which is cut short shows it.
  const isDamaged = (finding: Finding): number => Number(finding.unread === "damaged");
  const unread = all.filter((finding) => finding.unread).sort((a, b) => isDamaged(b) - isDamaged(a));
  const index: FindingsIndex = {
    hits: await pinPages(hits),
    deletedHits: await pinPages(all.filter(({ places, isDeleted }) => places.length > 0 && isDeleted)),
    unread: await pinPages(unread),
    subjects,
  };
  const byCause = Array.from(
    groupBy(unread, (finding) => finding.unread),
    ([cause, { length }]) => [cause, length],
  );
  return { findings: await pinJson(ctx, store, index), hits: hits.length, unread: Object.fromEntries(byCause) };
}

/** The finished search that a request is, or that it was filed with. */
export function searchOf({ id, kind, status, search }: Request): Search {
  if (search) return search;
  if (kind === "search") throw conflict("wrong_status", `Search ${id} is ${status}, and has no findings.`);
  throw conflict("wrong_kind", `Request ${id} is no search, and was filed without one.`);
}

export function findingsOf(ctx: Context, store: string, { findings }: Search): Promise<FindingsIndex> {
  return pinnedJson<FindingsIndex>(ctx, store, findings);
}

/** Every hit, a page at a time, those in deleted items included. */
export async function* allHits(ctx: Context, store: string, search: Search): AsyncGenerator<Finding[]> {
  const { hits, deletedHits } = await findingsOf(ctx, store, search);
  for (const page of [...hits, ...deletedHits]) yield await pinnedJson<Finding[]>(ctx, store, page);
}
