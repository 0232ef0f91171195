import { at, partitionPoint } from "../../kernel/common/collections.ts";
import { compareUtf8 } from "../../kernel/graft/text.ts";
import { type Catalog, compareKeys, type SortKey } from "../catalog/catalog.ts";
import type { Kind } from "../catalog/entry.ts";
import type { CatalogSpan, Run } from "./descriptor.ts";
import type { PinnedReader } from "./pinned-reader.ts";

// Walks the catalogs of a base in order of name, in either direction. It reads a leaf only once it gets there.

/** The keys from `from` on, for as long as they are `within`. If `from` has no digest, `within` must ignore them. */
export interface KeyRange {
  readonly from: SortKey;
  within(key: SortKey): boolean;
}

export interface ScanOptions {
  /** Goes from the last name to the first. */
  readonly reverse?: boolean | undefined;
  /** Only each name's newest save is wanted, so leaves that hold just older ones are left out. */
  readonly newestOnly?: boolean | undefined;
}

/** The names that start with `prefix`. A scan starts at the name `from`, in whichever direction it goes. */
export interface NameRange extends ScanOptions {
  readonly prefix: string;
  readonly from?: string | undefined;
}

/** The rows of a leaf from `start` up to `end`. There is at least one. */
export interface LeafSlice {
  readonly run: Run;
  readonly rows: Catalog;
  readonly start: number;
  readonly end: number;
}

export interface SealedRow {
  readonly slice: LeafSlice;
  readonly row: number;
}

export interface NamedRows {
  readonly name: string;
  readonly rows: SealedRow[];
}

/** A span, and the key at which the next one starts. */
type Bounded = readonly [span: CatalogSpan, end: SortKey | undefined];

/** Negative if a scan meets the name `a` first. */
export function scanOrder({ reverse }: ScanOptions): (a: string, b: string) => number {
  return reverse ? (a, b) => compareUtf8(b, a) : compareUtf8;
}

/** Where a range lies in a list of keys that is sorted. */
function placeOf({ from, within }: KeyRange, length: number, keyAt: (index: number) => SortKey): [number, number] {
  const start = partitionPoint(length, (index) => compareKeys(keyAt(index), from) < 0);
  if (start === length || !within(keyAt(start))) return [start, start];
  return [start, start + 1 + partitionPoint(length - start - 1, (index) => within(keyAt(start + 1 + index)))];
}

/** Of the spans that hold nothing but one name, keeps those with its newest save. */
function withoutOlderSaves(spans: readonly Bounded[]): Bounded[] {
  const onlyName = ([{ first, newest }, end]: Bounded): string | undefined =>
    newest !== undefined && end?.[0] === first[0] && end[1] === first[1] ? first[1] : undefined;
  const newest = new Map<string | undefined, number>();
  for (const each of spans) newest.set(onlyName(each), Math.max(newest.get(onlyName(each)) ?? 0, each[0].newest ?? 0));
  return spans.filter((each) => onlyName(each) === undefined || each[0].newest === newest.get(onlyName(each)));
}

/** The part of a run that lies in a range, a leaf at a time. */
export async function* scanLeaves(
  reader: PinnedReader,
  run: Run,
  range: KeyRange,
  { reverse, newestOnly }: ScanOptions = {},
  /** Must give at least the leaf's rows that lie in the range. */
  rowsOf = (leaf: CatalogSpan): Promise<Catalog> => reader.rows(leaf),
): AsyncGenerator<LeafSlice> {
  /** The spans still to visit, the next one last. */
  const pending: Bounded[] = [];
  const addSpans = (spans: readonly CatalogSpan[], last: SortKey | undefined): void => {
    const [start, end] = placeOf(range, spans.length, (index) => at(spans, index).first);
    // The span before those that start in the range can reach into it.
    const first =
      start === 0 || (start < end && compareKeys(at(spans, start).first, range.from) === 0) ? start : start - 1;
    const bounded = spans
      .slice(first, end)
      .map((span, index): Bounded => [span, spans[first + index + 1]?.first ?? last]);
    const wanted = newestOnly && bounded.length > 2 ? withoutOlderSaves(bounded) : bounded;
    for (const each of reverse ? wanted : wanted.reverse()) pending.push(each);
  };
  addSpans(run.catalog, undefined);
  for (let next = pending.pop(); next; next = pending.pop()) {
    const [span, last] = next;
    if (span.height > 0) {
      addSpans(await reader.children(span), last);
      continue;
    }
    const rows = await rowsOf(span);
    // A range of whole names is found without decoding any digest.
    const keyAt = (row: number): SortKey => (range.from[2] ? rows.sortKey(row) : [rows.kind(row), rows.name(row), ""]);
    const [start, end] = placeOf(range, rows.length, keyAt);
    if (start < end) yield { run, rows, start, end };
  }
}

function keyRangeOf(kind: Kind, { prefix, from, reverse }: NameRange): KeyRange {
  const lowest = !reverse && from !== undefined && compareUtf8(from, prefix) > 0 ? from : prefix;
  const highest = reverse ? from : undefined;
  return {
    from: [kind, lowest, ""],
    within: ([keyKind, name]) =>
      keyKind === kind && name.startsWith(prefix) && (highest === undefined || compareUtf8(name, highest) <= 0),
  };
}

async function* namesOfRun(reader: PinnedReader, run: Run, kind: Kind, range: NameRange): AsyncGenerator<NamedRows> {
  let group: NamedRows | undefined;
  for await (const slice of scanLeaves(reader, run, keyRangeOf(kind, range), range)) {
    const { rows, start, end } = slice;
    for (let step = 0; step < end - start; step++) {
      const row = range.reverse ? end - 1 - step : start + step;
      const name = rows.name(row);
      if (group && group.name !== name) yield group;
      if (group?.name !== name) group = { name, rows: [] };
      group.rows.push({ slice, row });
    }
  }
  if (group) yield group;
}

/** The rows of each name in a range, from all runs. A name's rows come in no order. */
export async function* scanNames(
  reader: PinnedReader,
  runs: readonly Run[],
  kind: Kind,
  range: NameRange,
): AsyncGenerator<NamedRows> {
  const order = scanOrder(range);
  const scans = runs.map((run) => namesOfRun(reader, run, kind, range));
  const heads: (NamedRows | undefined)[] = await Promise.all(scans.map(async (scan) => (await scan.next()).value));
  for (;;) {
    let name: string | undefined;
    for (const head of heads) if (head && (name === undefined || order(head.name, name) < 0)) name = head.name;
    if (name === undefined) return;
    yield { name, rows: heads.flatMap((head) => (head && head.name === name ? head.rows : [])) };
    for (const [place, scan] of scans.entries()) {
      if (heads[place]?.name === name) heads[place] = (await scan.next()).value;
    }
  }
}
