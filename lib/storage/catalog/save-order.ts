import type { Digest } from "../../kernel/common/digest.ts";
import { compareUtf8 } from "../../kernel/graft/text.ts";
import type { Entry, Located } from "./entry.ts";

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

/** Where a save stands among those of its id. A plain save stands at its own time and digest, with a depth of 0. */
export interface Position {
  readonly savedAt: number;
  readonly digest: Digest;
  readonly depth: number;
}

/**
 * A conditional save stands directly behind the save that it replaces: at the same time and digest, one deeper. So a
 * plain save that races with it always comes out on top, and is never replaced unseen. `writer` tells racers apart.
 */
export interface ConditionalPosition extends Position {
  readonly writer: string;
}

/** One save of a revision. Only the tail knows which saves were conditional. */
export interface SaveEntry extends Entry {
  readonly position?: ConditionalPosition | undefined;
}

/** The same with where its bytes lie. */
export interface Save extends SaveEntry, Located {}

export const positionOf = ({ position, savedAt, digest }: SaveEntry): Position =>
  position ?? { savedAt, digest, depth: 0 };

function byPosition(first: SaveEntry, second: SaveEntry): number {
  const [a, b] = [positionOf(first), positionOf(second)];
  return a.savedAt - b.savedAt || compareUtf8(a.digest, b.digest) || a.depth - b.depth;
}

/** Oldest first. A revision that was saved again counts at its latest place. */
export function inSaveOrder<Saved extends SaveEntry>(saves: readonly Saved[]): Saved[] {
  if (saves.length < 2) return [...saves];
  return [...new Map(saves.toSorted(byPosition).map((save) => [save.digest, save])).values()].sort(byPosition);
}

/**
 * A catalog orders saves by time alone. This gives a later time to each of an id's saves that needs one to keep its
 * place. They move by whole milliseconds, because a conditional save is recognised by its fraction.
 */
export function* movedSaves(saves: readonly Save[]): Generator<Save> {
  let previous: Save | undefined;
  for (const save of saves.toSorted(byPosition)) {
    const lag = previous && previous.digest !== save.digest ? previous.savedAt - save.savedAt : -1;
    const moved = lag < 0 ? save : { ...save, savedAt: save.savedAt + Math.floor(lag) + 1 };
    if (moved !== save) yield moved;
    if (!previous || moved.savedAt > previous.savedAt) previous = moved;
  }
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
