import type { Stats } from "node:fs";
import { SortedList } from "../../kernel/common/sorted-list.ts";
import { isSameFile } from "./file-reads.ts";
import type { Place } from "./log-format.ts";

/** What a process knows of one log. It holds only while the file stays as the process last saw it. */
export class LogIndex {
  /** Where the next record goes. */
  end: number;
  /** Absent if there is no file. */
  file: Stats | undefined;
  /** Whether the file's name is durable, and only zeros follow `end`. */
  isPrepared = false;
  readonly #places = new Map<string, Place>();
  readonly #sorted = new SortedList<Place>(
    ({ key }) => key,
    (a, b) => (a < b ? -1 : 1),
  );

  /** Of two places with one key, the later counts. */
  constructor(places: readonly Place[], end: number, file: Stats | undefined) {
    for (const place of new Map(places.map((each) => [each.key, each])).values()) this.add(place);
    this.end = end;
    this.file = file;
  }

  get size(): number {
    return this.#places.size;
  }

  describes(file: Stats | undefined): boolean {
    return isSameFile(file, this.file);
  }

  find(key: string): Place | undefined {
    return this.#places.get(key);
  }

  /** In key order. */
  below(prefix: string): Place[] {
    return this.#sorted.withPrefix(prefix);
  }

  /** Its key must be new. */
  add(place: Place): void {
    this.#places.set(place.key, place);
    this.#sorted.add(place);
  }
}
