import type { InputOf, OutputOf } from "../../app/api/registry.ts";
import { allPages } from "../../kernel/common/all-pages.ts";
import { type Request, unlessStopped, untilAtRest, type WaitOptions } from "../calls/follow.ts";
import { collect } from "../calls/pages.ts";
import { type Roots, wireRoots } from "../calls/roots.ts";
import type { Call } from "../transports/transport.ts";
import { idOf } from "./id-of.ts";
import type { RequestLike } from "./requests.ts";

export type SearchQuery = Omit<InputOf<"find">, "store">;
export type SearchSummary = NonNullable<Request["search"]>;
export type SearchHit = OutputOf<"listHits">["items"][number];
export type UnreadItem = OutputOf<"listUnread">["items"][number];

export interface FindingsOptions {
  /** Each item then says whether a Forget of these would take it. That needs the right to see a preview. */
  readonly roots?: Roots | undefined;
  /** Lists every unread record, and not just the first 1,000. In a store of vectors or pictures that is all of them. */
  readonly allUnread?: boolean | undefined;
}

export interface Found {
  /** The search's request. Pass it to `forget` as `search`. */
  readonly id: string;
  readonly summary: SearchSummary;
  readonly hits: SearchHit[];
  readonly unread: UnreadItem[];
  /** `unread` is cut short. The counts in `summary` never are. */
  readonly truncated: boolean;
}

export interface SearchMethods {
  /** Looks for texts or people in every payload, id, stream name and decision, and waits for the outcome. */
  find(query: string | readonly string[] | SearchQuery, options?: FindingsOptions & WaitOptions): Promise<Found>;
  /** The findings of a finished search, or of the one with which a Forget was filed, as the store stands now. */
  found(request: RequestLike, options?: FindingsOptions): Promise<Found>;
  /** Adds hits to the roots of a Forget that awaits approval, and gives it with the larger effect to approve. */
  includeHits(request: RequestLike, hits: readonly (string | Pick<SearchHit, "key">)[]): Promise<Request>;
}

const isList = (query: unknown): query is readonly string[] => Array.isArray(query);

function inOrder<Item extends SearchHit | UnreadItem>(items: Item[]): Item[] {
  const byName = ({ name: a = "" }: Item, { name: b = "" }: Item): number => (a < b ? -1 : Number(a > b));
  return items.sort((a, b) => byName(a, b) || (a.sequence ?? 0) - (b.sequence ?? 0));
}

interface Page<Item> {
  readonly items: Item[];
  readonly next?: number;
}

const withLaterPages = <Item>(first: Page<Item>, fetchPage: (after: number) => Promise<Page<Item>>): Promise<Item[]> =>
  collect(allPages(async (after?: number) => (after === undefined ? first : fetchPage(after))));

export function searchMethods(call: Call, store: string): SearchMethods {
  const found: SearchMethods["found"] = async (request, { roots, allUnread } = {}) => {
    const input = { store, request: idOf(request), roots: roots && wireRoots(roots) };
    const firstHits = await call("listHits", input);
    const hits = await withLaterPages(firstHits, (after) => call("listHits", { ...input, after }));
    const firstUnread = await call("listUnread", input);
    const unread = allUnread
      ? await withLaterPages(firstUnread, (after) => call("listUnread", { ...input, after }))
      : firstUnread.items;
    const { search: summary } = firstHits;
    const truncated = !allUnread && firstUnread.next !== undefined;
    return { id: summary.request, summary, hits: inOrder(hits), unread: inOrder(unread), truncated };
  };
  return {
    found,
    async find(query, { onProgress, ...options } = {}) {
      const terms = typeof query === "string" ? { texts: [query] } : isList(query) ? { texts: query } : query;
      const { id } = await call("find", { ...terms, store });
      return found(unlessStopped(await untilAtRest(call, store, id, { onProgress }, "getSearch")), options);
    },
    includeHits(request, hits) {
      const keys = hits.map((hit) => (typeof hit === "string" ? hit : hit.key));
      return call("includeHits", { store, request: idOf(request), keys });
    },
  };
}
