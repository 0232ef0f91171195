import { at } from "../../kernel/common/collections.ts";
import type { Run } from "./descriptor.ts";
import type { IndexQuery } from "./index-reader.ts";

/** Queries and values together. As text, this many still fit in a row of a table. */
const MOST_KEPT = 8000;

/** By the name of a run, and then by query. */
export type StoredAnswers = Record<string, Record<string, number[]>>;

const nameOf = ({ key, through, hasOne }: IndexQuery): string =>
  `${key}${through === undefined ? "" : `-${through}`}${hasOne ? "+" : ""}`;

/**
 * What runs' indexes have answered. A run's index never changes, so a step that repeats a plan with empty caches can use
 * the answers that the step before it got. They hold only what the indexes do.
 */
export class IndexAnswers {
  readonly stored: StoredAnswers;
  #room = MOST_KEPT;

  constructor(stored: StoredAnswers = {}) {
    this.stored = stored;
  }

  /** Passes on to `ask` the queries that have no answer yet. */
  async query(
    { name }: Run,
    queries: readonly IndexQuery[],
    ask: (queries: readonly IndexQuery[]) => Promise<number[][]>,
  ): Promise<number[][]> {
    if (queries.length > MOST_KEPT) return ask(queries);
    const known = this.stored[name] ?? {};
    const answers = queries.map((query) => known[nameOf(query)]);
    const open = queries.filter((_, place) => !answers[place]);
    const fresh = await ask(open);
    for (const [place, values] of fresh.entries()) {
      this.#room -= 1 + values.length;
      if (this.#room < 0) break;
      this.stored[name] ??= {};
      this.stored[name][nameOf(at(open, place))] = values;
    }
    let next = 0;
    return answers.map((values) => values ?? at(fresh, next++));
  }
}
