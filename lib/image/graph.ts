import { at } from "../core/collections.ts";
import type { Handle } from "../journal/handles.ts";
import { Catalog, FIELD } from "./catalog.ts";
import { RowIndex } from "./row-index.ts";

/** Each reached row, with the row through which it was reached, or `ROOT`. */
export type Reach = Map<number, number>;

export const ROOT = -1;

/** A catalog that can be searched by handle and walked in both directions. Pure. */
export class Graph extends Catalog {
  readonly byHandle: RowIndex = new RowIndex(this, FIELD.handle);
  readonly byName: RowIndex = new RowIndex(this, FIELD.nameHandle);
  readonly byContent: RowIndex = new RowIndex(this, FIELD.content);
  #reverse: { starts: Uint32Array; rows: Uint32Array; edgeCount: number } | undefined;

  *rows(): Generator<number> {
    for (let row = 0; row < this.length; row++) yield row;
  }

  rowsWhere(matches: (row: number) => boolean): number[] {
    const rows: number[] = [];
    for (let row = 0; row < this.length; row++) if (matches(row)) rows.push(row);
    return rows;
  }

  rowsNamed(names: readonly Handle[]): number[] {
    return names.flatMap((name) => this.byName.all(name));
  }

  /** The seeds and all that depends on them, at any distance. A stream goes whole, so one record brings the rest. */
  cascade(seeds: Iterable<number>, { wholeStreams = true } = {}): Reach {
    const reach: Reach = new Map();
    for (const seed of seeds) reach.set(seed, ROOT);
    if (reach.size === 0) return reach;
    const { starts, rows } = this.#dependents();
    const streams = new Set<string>();
    for (const [row, parent] of reach) {
      for (let edge = at(starts, row); edge < at(starts, row + 1); edge++) {
        if (!reach.has(at(rows, edge))) reach.set(at(rows, edge), row);
      }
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

  #dependents(): { starts: Uint32Array; rows: Uint32Array } {
    if (this.#reverse?.edgeCount === this.edges.length && this.#reverse.starts.length === this.length + 1) {
      return this.#reverse;
    }
    const eachEdge = (visit: (row: number, need: number) => void): void => {
      for (let row = this.length - 1; row >= 0; row--) {
        const first = this.number(row, FIELD.firstNeed);
        const end = first + this.number(row, FIELD.needCount);
        for (let edge = first; edge < end; edge++) visit(row, this.edges.get(edge));
      }
    };
    // A counting sort: `starts` first holds each run's end, and is walked back to its start.
    const starts = new Uint32Array(this.length + 1);
    const rows = new Uint32Array(this.edges.length);
    eachEdge((_, need) => {
      starts[need] = (starts[need] ?? 0) + 1;
    });
    for (let row = 1; row <= this.length; row++) starts[row] = (starts[row] ?? 0) + (starts[row - 1] ?? 0);
    eachEdge((row, need) => {
      const slot = (starts[need] ?? 0) - 1;
      starts[need] = slot;
      rows[slot] = row;
    });
    this.#reverse = { starts, rows, edgeCount: this.edges.length };
    return this.#reverse;
  }
}
