import type { Handle } from "../journal/handles.ts";
import { Catalog, FIELD } from "./catalog.ts";
import { Dependents } from "./dependents.ts";
import { RowIndex } from "./row-index.ts";

/** Each reached row, with the row through which it was reached, or `ROOT`. */
export type Reach = Map<number, number>;

export const ROOT = -1;

/** A catalog that can be searched by handle and walked in both directions. It does no I/O. */
export class Graph extends Catalog {
  readonly byHandle: RowIndex = new RowIndex(this, FIELD.handle);
  readonly byName: RowIndex = new RowIndex(this, FIELD.nameHandle);
  readonly byContent: RowIndex = new RowIndex(this, FIELD.content);
  readonly #dependents = new Dependents(this);

  *rows(): Generator<number> {
    for (let row = 0; row < this.length; row++) yield row;
  }

  rowsWhere(matches: (row: number) => boolean): number[] {
    const rows: number[] = [];
    for (let row = 0; row < this.length; row++) if (matches(row)) rows.push(row);
    return rows;
  }

  /** The rows of those handles that have one. */
  rowsOf(handles: readonly Handle[]): number[] {
    return handles.flatMap((handle) => this.byHandle.first(handle) ?? []);
  }

  rowsNamed(names: readonly Handle[]): number[] {
    return names.flatMap((name) => this.byName.all(name));
  }

  /** The seeds and all that depends on them, at any distance. Reaching one decision reaches its whole stream. */
  cascade(seeds: Iterable<number>, { wholeStreams = true } = {}): Reach {
    const reach: Reach = new Map();
    for (const seed of seeds) reach.set(seed, ROOT);
    if (reach.size === 0) return reach;
    const dependentsOf = this.#dependents.current();
    const streams = new Set<string>();
    for (const [row, parent] of reach) {
      for (const dependent of dependentsOf(row)) if (!reach.has(dependent)) reach.set(dependent, row);
      if (!wholeStreams || this.kind(row) !== "decision" || streams.has(this.name(row))) continue;
      streams.add(this.name(row));
      for (const record of this.byName.all(this.nameHandle(row))) if (!reach.has(record)) reach.set(record, parent);
    }
    return reach;
  }

  /** The rows and all that they need. */
  closure(rows: Iterable<number>): Set<number> {
    const closed = new Set(rows);
    for (const row of closed) for (const need of this.needs(row)) closed.add(need);
    return closed;
  }
}
