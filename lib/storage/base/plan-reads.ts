import { at } from "../../kernel/common/collections.ts";
import type { Run } from "./descriptor.ts";
import type { IndexQuery } from "./index-reader.ts";

/** Enough for a few people. A larger plan does the rest of its reading again. */
const MOST_BYTES = 8 * 2 ** 20;
/** About what a query, or a value of its answer, takes as text. */
const NUMBER_BYTES = 32;

/** By the name of a run and a query. */
export type Answers = Record<string, number[]>;

const nameOf = ({ name }: Run, { key, through, hasOne }: IndexQuery): string =>
  `${name}/${key}${through === undefined ? "" : `-${through}`}${hasOne ? "+" : ""}`;

/**
 * What a plan has read of one base: the indexes' answers, and nodes and leaves. None of that ever changes, so a step that
 * repeats the plan with empty caches can take it from the step before.
 */
export class PlanReads {
  readonly answers: Answers;
  /** By key. */
  readonly objects: Map<string, Buffer>;
  /** Whether anything has been added to what it was given. */
  hasGrown = false;
  #room = MOST_BYTES;

  constructor(answers: Answers = {}, objects: Map<string, Buffer> = new Map()) {
    this.answers = answers;
    this.objects = objects;
  }

  /** Call with bytes that have matched their digest. */
  addObject(key: string, bytes: Buffer): void {
    if (!this.objects.has(key) && this.#makeRoom(bytes.length)) this.objects.set(key, bytes);
  }

  /** Passes on to `ask` the queries that have no answer yet. */
  async query(
    run: Run,
    queries: readonly IndexQuery[],
    ask: (queries: readonly IndexQuery[]) => Promise<number[][]>,
  ): Promise<number[][]> {
    const known = queries.map((query) => this.answers[nameOf(run, query)]);
    const open = queries.filter((_, place) => !known[place]);
    const fresh = await ask(open);
    for (const [place, values] of fresh.entries()) {
      if (this.#makeRoom((2 + values.length) * NUMBER_BYTES)) this.answers[nameOf(run, at(open, place))] = values;
    }
    let next = 0;
    return known.map((values) => values ?? at(fresh, next++));
  }

  #makeRoom(bytes: number): boolean {
    if (bytes > this.#room) return false;
    this.#room -= bytes;
    this.hasGrown = true;
    return true;
  }
}
