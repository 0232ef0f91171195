import { compareUtf8 } from "../../kernel/graft/text.ts";
import type { Entry } from "./entry.ts";

const SECOND = 1000;
const MAX_CLOCK_SECOND = 2 ** 32 - 1;

/** The least by which two saves differ in time. */
export const SAVE_TIME_STEP: number = 2 ** -10;

/** When a revision was saved: `savedAt` gives its place among the revisions of its id. */
export interface SaveTime {
  readonly savedAt: number;
  /** If `savedAt` was moved away from the clock, the second that the saver's clock showed. Otherwise 0. */
  readonly clockSecond: number;
}

export function clockSecondAt(clock: number): number {
  const second = Math.floor(clock / SECOND);
  return second > 0 && second <= MAX_CLOCK_SECOND ? second : 0;
}

/** The time of a save that starts at `clock` and must follow one at `newest`, whichever clock is wrong. */
export function timeAfter(newest: number, clock: number): SaveTime {
  if (clock > newest) return { savedAt: clock, clockSecond: 0 };
  const next = newest + Math.max(SAVE_TIME_STEP, newest * Number.EPSILON);
  if (next - clock < SECOND) return { savedAt: next, clockSecond: 0 };
  return {
    savedAt: Math.max(next, clock + Math.ceil((next - clock) / SECOND) * SECOND),
    clockSecond: clockSecondAt(clock),
  };
}

/** What the saver's own clock showed. Retention, ranges of save times and listings go by this, and order does not. */
export function clockTimeOf({ savedAt, sequence }: Pick<Entry, "savedAt" | "sequence">): number {
  return sequence === 0 ? savedAt : sequence * SECOND + (savedAt % SECOND);
}

const bySaveTime = (a: Entry, b: Entry): number => a.savedAt - b.savedAt || compareUtf8(a.digest, b.digest);

/** Oldest first. A revision that was saved again counts at its latest time. */
export function inSaveOrder<Saved extends Entry>(entries: Saved[]): Saved[] {
  return [...new Map(entries.sort(bySaveTime).map((entry) => [entry.digest, entry])).values()].sort(bySaveTime);
}

/**
 * Collects the latest save time of each of some ids. Times before the saver's clock cannot affect the new save's order,
 * so they are ignored, and whatever is known to be that old need not be read.
 */
export class NewestSaves {
  readonly ids: ReadonlySet<string>;
  readonly #clock: number;
  readonly #times = new Map<string, number>();

  constructor(ids: Iterable<string>, clock: number) {
    this.ids = new Set(ids);
    this.#clock = clock;
  }

  /** `-Infinity` if every save of the id is older than the clock. */
  of(id: string): number {
    return this.#times.get(id) ?? -Infinity;
  }

  /** Whether saves up to this time could change the answer, for one id or for any. */
  wouldCount(time: number, id?: string): boolean {
    return time >= this.#clock && (id === undefined || time > this.of(id));
  }

  note(id: string, time: number): void {
    if (this.wouldCount(time, id) && this.ids.has(id)) this.#times.set(id, time);
  }
}
