import { invertEdges, type SourcesOf } from "../../kernel/common/invert-edges.ts";
import { type Catalog, FIELD } from "./catalog.ts";

/** More new rows than this share of the indexed ones are worth indexing afresh. */
const LATE_SHARE = 1 / 16;

/** A catalog's edges, backwards. Rows that come late are added apart, so that a plan behind the fence is quick. */
export class Dependents {
  readonly #catalog: Catalog;
  #indexed: SourcesOf = () => new Uint32Array(0);
  #indexedRows = 0;
  #indexedEdges = 0;

  constructor(catalog: Catalog) {
    this.#catalog = catalog;
  }

  /** Gives the rows that need a row, for as long as the catalog stays as it is. */
  current(): (row: number) => Iterable<number> {
    const late = this.#lateEdges();
    if (!late) this.#index();
    const indexedOf = this.#indexed;
    return (row) => {
      const indexed = indexedOf(row);
      const later = late?.get(row);
      return later ? [...indexed, ...later] : indexed;
    };
  }

  /** `undefined` if they are many, or if some belong to an indexed row, whose old edges may no longer hold. */
  #lateEdges(): Map<number, number[]> | undefined {
    const catalog = this.#catalog;
    const indexedRows = this.#indexedRows;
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

  #index(): void {
    const catalog = this.#catalog;
    const { length } = catalog;
    // An edge that no row has any more keeps `length` as its owner, which leaves it out of the index.
    const owners = new Uint32Array(catalog.edges.length).fill(length);
    for (let row = 0; row < length; row++) {
      const first = catalog.number(row, FIELD.firstNeed);
      for (let edge = first + catalog.number(row, FIELD.needCount) - 1; edge >= first; edge--) owners[edge] = row;
    }
    this.#indexed = invertEdges(length, owners, catalog.edges.values);
    this.#indexedRows = length;
    this.#indexedEdges = owners.length;
  }
}
