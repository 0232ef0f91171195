import { at, partitionPoint } from "./collections.ts";

/** More new items than this are sorted in together, and not one by one. */
const FEW_ITEMS = 32;

/** Items in order of name. They are sorted only when someone asks, so adding one costs the same at any length. */
export class SortedList<Item> {
  readonly #nameOf: (item: Item) => string;
  readonly #compare: (a: string, b: string) => number;
  #sorted: Item[] = [];
  #unsorted: Item[] = [];

  constructor(nameOf: (item: Item) => string, compare: (a: string, b: string) => number) {
    this.#nameOf = nameOf;
    this.#compare = compare;
  }

  add(item: Item): void {
    this.#unsorted.push(item);
  }

  withPrefix(prefix: string): Item[] {
    const nameOf = this.#nameOf;
    if (this.#unsorted.length > FEW_ITEMS) {
      this.#sorted = this.#sorted.concat(this.#unsorted).sort((a, b) => this.#compare(nameOf(a), nameOf(b)));
    } else for (const item of this.#unsorted) this.#sorted.splice(this.#placeOf(nameOf(item)), 0, item);
    this.#unsorted = [];
    const sorted = this.#sorted;
    const start = this.#placeOf(prefix);
    const count = partitionPoint(sorted.length - start, (index) =>
      nameOf(at(sorted, start + index)).startsWith(prefix),
    );
    return sorted.slice(start, start + count);
  }

  #placeOf(name: string): number {
    const sorted = this.#sorted;
    return partitionPoint(sorted.length, (index) => this.#compare(this.#nameOf(at(sorted, index)), name) < 0);
  }
}
