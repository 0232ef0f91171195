import type { Stats } from "node:fs";
import { at, partitionPoint } from "../../kernel/common/collections.ts";
import type { Place } from "./log-format.ts";

/** Sorts after every character that a key can have. */
const LAST_CHARACTER = "~";

/** What a process knows of one log. It holds only while the file stays as the process last saw it. */
export class LogIndex {
  /** In key order. */
  readonly places: Place[];
  /** Where the next record goes. */
  end: number;
  /** Absent if there is no file. */
  file: Stats | undefined;
  /** Whether the file's name is durable, and only zeros follow `end`. */
  isPrepared = false;

  /** Of two places with one key, the later counts. */
  constructor(places: readonly Place[], end: number, file: Stats | undefined) {
    this.places = [...new Map(places.map((place) => [place.key, place])).values()].sort((a, b) =>
      a.key < b.key ? -1 : 1,
    );
    this.end = end;
    this.file = file;
  }

  describes(file: Stats | undefined): boolean {
    return file?.ino === this.file?.ino && file?.size === this.file?.size && file?.ctimeMs === this.file?.ctimeMs;
  }

  find(key: string): Place | undefined {
    const place = this.places[this.#rank(key)];
    return place?.key === key ? place : undefined;
  }

  below(prefix: string): Place[] {
    const first = this.#rank(prefix);
    return this.places[first]?.key.startsWith(prefix)
      ? this.places.slice(first, this.#rank(prefix + LAST_CHARACTER))
      : [];
  }

  put(place: Place): void {
    const rank = this.#rank(place.key);
    this.places.splice(rank, this.places[rank]?.key === place.key ? 1 : 0, place);
  }

  #rank(key: string): number {
    return partitionPoint(this.places.length, (index) => at(this.places, index).key < key);
  }
}
