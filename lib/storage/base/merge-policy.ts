import { at, sum } from "../../kernel/common/collections.ts";
import type { Context, Tuning } from "../../kernel/ports/context.ts";
import type { JournalEntry } from "../journal/entry.ts";
import type { Descriptor, Run } from "./descriptor.ts";

// Each cleanup adds a run, and merges it with those before it while they are not much larger. So a store has few runs,
// and each record is written again only a few times however large the store grows.

/** A run stays apart once it is this many times as large as all the newer ones together. */
const GROWTH = 2;
const MOST_UNMERGED_RUNS = 4;
/** With more than this many, a merge no longer makes way for Forgets. */
const MOST_DEFERRED_RUNS = 12;
/** A quick cleanup merges no more than this many small packs' worth. */
const QUICK_PACKS = 64;
/** About what the catalog and the index take for one row. */
const ROW_OVERHEAD_BYTES = 256;
/** A merge does not copy a large payload, but its entry in the table takes about as long as this much of a pack. */
const LARGE_PAYLOAD_BYTES = 2048;

/** What it costs to merge a run, in bytes of packs. */
function weightOf({ inlineBytes }: Tuning, { packedBytes, rows, largePayloadBytes }: Run): number {
  const mostLargePayloads = Math.min(rows, largePayloadBytes / inlineBytes);
  return packedBytes + rows * ROW_OVERHEAD_BYTES + mostLargePayloads * LARGE_PAYLOAD_BYTES;
}

/** Its packs are not grouped, or Forgets have left most of its index pointing at nothing. */
const isUntidy = ({ isGrouped, rows, builtRows }: Run): boolean => !isGrouped || 2 * rows < builtRows;

export function smallPackBytes(tuning: Tuning): number {
  return Math.min(tuning.smallPackBytes, tuning.packBytes);
}

/** For a cleanup: the first of the runs that it merges with a tail of this size. */
export function firstRunToMerge(tuning: Tuning, runs: readonly Run[], tailBytes: number): number {
  const untidy = runs.findIndex(isUntidy);
  let first = untidy < 0 ? firstSmallRun(tuning, runs) : untidy;
  const merged = tailBytes + sum(runs.slice(first), (run) => weightOf(tuning, run));
  // Forgets add runs without merging, so a run that is too small can lie anywhere.
  for (let run = first - 1, newer = merged; run >= 0; run--) {
    const weight = weightOf(tuning, at(runs, run));
    if (weight < GROWTH * newer) first = run;
    newer += weight;
  }
  return first;
}

/** The first of the newest runs that together weigh less than this. */
function firstRunWithin(tuning: Tuning, weight: number, runs: readonly Run[]): number {
  let first = runs.length;
  for (let total = 0; first > 0; first--) {
    total += weightOf(tuning, at(runs, first - 1));
    if (total >= weight) break;
  }
  return first;
}

/** For a Forget, which merges only the newest runs that together would not fill a small pack. */
export function firstSmallRun(tuning: Tuning, runs: readonly Run[]): number {
  return firstRunWithin(tuning, smallPackBytes(tuning), runs);
}

/** The first of the newest runs that together are small enough to merge while someone waits. */
export function firstQuickRun(tuning: Tuning, runs: readonly Run[]): number {
  return firstRunWithin(tuning, QUICK_PACKS * smallPackBytes(tuning), runs);
}

const unmergedRuns = (tuning: Tuning, runs: readonly Run[]): number => runs.length - firstRunToMerge(tuning, runs, 0);

export function hasTooManyRuns(tuning: Tuning, runs: readonly Run[]): boolean {
  return unmergedRuns(tuning, runs) > MOST_UNMERGED_RUNS;
}

/** Whether a large merge can be put off for a Forget's sake. Writes keep adding runs, so it is not put off for ever. */
export function canDeferMerge(tuning: Tuning, runs: readonly Run[]): boolean {
  return unmergedRuns(tuning, runs) <= MOST_DEFERRED_RUNS;
}

/** Whether a cleanup is worth starting even with an empty tail. No cleanup regroups a base that is not plain. */
export function needsMerging(tuning: Tuning, { runs, isPlain }: Descriptor): boolean {
  return isPlain && (runs.some(isUntidy) || hasTooManyRuns(tuning, runs));
}

/** Whether a store is small enough that every plan loads all of it, and every replacement reads all of it back. */
export const isReadWhole = ({ tuning }: Context, { image }: JournalEntry): boolean =>
  image.bytes <= tuning.wholeReadBytes;
