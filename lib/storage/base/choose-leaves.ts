import pMap from "p-map";
import { at } from "../../kernel/common/collections.ts";
import { compareKeys, type SortKey } from "../catalog/catalog.ts";
import type { CatalogSpan, Run } from "./descriptor.ts";
import type { PinnedReader } from "./pinned-reader.ts";
import { TREE_CONCURRENCY } from "./span-tree.ts";

// Finds the catalog leaves that a search has to read, from what the trees say of them. It reads no leaf.

/** A part of one run's catalog. Its rows lie from the span's first key up to `end`, where the next part starts. */
export interface Stretch {
  readonly run: number;
  readonly span: CatalogSpan;
  readonly end: SortKey | undefined;
}

export interface LeafSearch {
  /** Rows before this key are of no interest. */
  readonly from?: SortKey;
  /** About how many rows of a stretch are wanted. With 0, nothing in it is read. */
  estimate(stretch: Stretch): number;
  /** It stops once it expects this many rows. */
  readonly enough?: number;
}

export interface ChosenLeaves {
  readonly leaves: readonly Stretch[];
  /** They hold every wanted row before this key, which lies after `from`. Without it, they hold all. */
  readonly until: SortKey | undefined;
}

/** What all the ids of a stretch's revisions start with. Nothing if it has no revision. */
export function sharedIdStart({ span: { first }, end }: Stretch): string | undefined {
  if (compareKeys(first, ["revision", "", ""]) > 0 && first[0] !== "revision") return undefined;
  if (end && compareKeys(end, ["revision", "", ""]) <= 0) return undefined;
  if (first[0] !== "revision" || end?.[0] !== "revision") return "";
  let length = 0;
  while (length < first[1].length && first[1][length] === end[1][length]) length++;
  return first[1].slice(0, length);
}

export async function chooseLeaves(
  reader: PinnedReader,
  runs: readonly Run[],
  { from, estimate, enough = Infinity }: LeafSearch,
): Promise<ChosenLeaves> {
  type Wanted = Stretch & { readonly rows: number };
  const wantedAmong = (spans: readonly CatalogSpan[], run: number, last: SortKey | undefined): Wanted[] =>
    spans.flatMap((span, place) => {
      const stretch = { run, span, end: spans[place + 1]?.first ?? last };
      const rows = from && stretch.end && compareKeys(stretch.end, from) <= 0 ? 0 : estimate(stretch);
      return rows > 0 ? { ...stretch, rows } : [];
    });
  const open = async (stretch: Wanted): Promise<Wanted[]> =>
    stretch.span.height === 0 ? [stretch] : wantedAmong(await reader.children(stretch.span), stretch.run, stretch.end);

  let wanted = runs.flatMap(({ catalog }, run) => wantedAmong(catalog, run, undefined));
  for (;;) {
    wanted.sort((a, b) => compareKeys(a.span.first, b.span.first));
    let taken = 0;
    for (let expected = 0; taken < wanted.length && expected < enough; taken++) {
      const { span, rows } = at(wanted, taken);
      // One that starts no later than `from` may have all its wanted rows behind it.
      if (!from || compareKeys(span.first, from) > 0) expected += rows;
    }
    const leaves = wanted.slice(0, taken);
    if (leaves.every(({ span }) => span.height === 0)) return { leaves, until: wanted[taken]?.span.first };
    wanted = (await pMap(leaves, open, { concurrency: 2 * TREE_CONCURRENCY })).flat().concat(wanted.slice(taken));
  }
}
