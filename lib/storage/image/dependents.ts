import { type Catalog, FIELD } from "./catalog.ts";

/** More new rows than this share of the indexed ones are worth indexing afresh. */
const LATE_SHARE = 1 / 16;

/** A catalog's edges, backwards. Rows that come late are added apart, so that a plan behind the fence is quick. */
export class Dependents {
  readonly #catalog: Catalog;
  #starts = new Uint32Array(1);
  #rows = new Uint32Array(0);
  #indexedEdges = 0;

  constructor(catalog: Catalog) {
    this.#catalog = catalog;
  }

  /** Gives the rows that need a row, for as long as the catalog stays as it is. */
  current(): (row: number) => Iterable<number> {
    const late = this.#lateEdges();
    if (!late) this.#index();
    const [starts, rows] = [this.#starts, this.#rows];
    return (row) => {
      const indexed = row + 1 < starts.length ? rows.subarray(starts[row], starts[row + 1]) : [];
      const later = late?.get(row);
      return later ? [...indexed, ...later] : indexed;
    };
  }

  /** `undefined` if they are many, or if some belong to an indexed row, whose old edges may no longer hold. */
  #lateEdges(): Map<number, number[]> | undefined {
    const catalog = this.#catalog;
    const indexedRows = this.#starts.length - 1;
    if (catalog.length - indexedRows > indexedRows * LATE_SHARE) return undefined;
    const late = new Map<number, number[]>();
    let edges = this.#indexedEdges;
    for (let row = indexedRows; row < catalog.length; row++) {
      for (const need of catalog.needs(row)) {
        const known = late.get(need);
        if (known) known.push(row);
        else late.set(need, [row]);
        edges++;
      }
    }
    return edges === catalog.edges.length ? late : undefined;
  }

  /** A counting sort: `starts` first holds each run's end, and is walked back to its start. */
  #index(): void {
    const catalog = this.#catalog;
    const { length } = catalog;
    const edges = catalog.edges.values;
    const starts = new Uint32Array(length + 1);
    const rows = new Uint32Array(catalog.edges.length);
    // Noting whose each edge is spares a second pass over the wide rows. One that no row has any more keeps `length`.
    const owners = new Uint32Array(catalog.edges.length).fill(length);
    for (let row = 0; row < length; row++) {
      const first = catalog.number(row, FIELD.firstNeed);
      for (let edge = first + catalog.number(row, FIELD.needCount) - 1; edge >= first; edge--) {
        owners[edge] = row;
        starts[edges[edge] as number] = (starts[edges[edge] as number] as number) + 1;
      }
    }
    for (let row = 1; row <= length; row++) starts[row] = (starts[row] as number) + (starts[row - 1] as number);
    for (let edge = owners.length - 1; edge >= 0; edge--) {
      if (owners[edge] === length) continue;
      const slot = (starts[edges[edge] as number] as number) - 1;
      starts[edges[edge] as number] = slot;
      rows[slot] = owners[edge] as number;
    }
    this.#starts = starts;
    this.#rows = rows;
    this.#indexedEdges = owners.length;
  }
}
