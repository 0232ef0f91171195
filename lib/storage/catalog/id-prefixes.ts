import type { Handle } from "../journal/handles.ts";

/** A prefix of ids is a user's text, so what is stored is its handle and its length. That is enough to match an id. */
export interface HashedPrefix {
  readonly handle: Handle;
  /** In UTF-16 code units. */
  readonly length: number;
}

interface OfOneLength<Prefix> {
  /** By text, once an id has matched. */
  readonly known: Map<string, Prefix>;
  readonly unknown: Map<Handle, Prefix>;
  /** The start that was hashed last. A catalog is sorted, so neighbours mostly share it. */
  recent?: string;
}

/** Matches ids against stored prefixes. The first id that matches one reveals its text, which then needs no hashing. */
export class PrefixMatcher<Prefix extends HashedPrefix> {
  readonly #handleOf: (prefix: string) => Handle;
  /** Longest first. */
  readonly #byLength = new Map<number, OfOneLength<Prefix>>();
  readonly #texts = new Map<Handle, string>();

  constructor(prefixes: readonly Prefix[], handleOf: (prefix: string) => Handle) {
    this.#handleOf = handleOf;
    for (const prefix of prefixes.toSorted((a, b) => b.length - a.length)) {
      const group = this.#byLength.get(prefix.length) ?? { known: new Map(), unknown: new Map() };
      group.unknown.set(prefix.handle, prefix);
      this.#byLength.set(prefix.length, group);
    }
  }

  longestOf(id: string): Prefix | undefined {
    for (const [length, group] of this.#byLength) {
      const prefix = id.length < length ? undefined : this.#find(group, id.slice(0, length));
      if (prefix) return prefix;
    }
    return undefined;
  }

  /** Finds out the text of every prefix that this id has. */
  learnFrom(id: string): void {
    for (const [length, group] of this.#byLength) if (id.length >= length) this.#find(group, id.slice(0, length));
  }

  /** Nothing until an id has matched it. */
  textOf({ handle }: Prefix): string | undefined {
    return this.#texts.get(handle);
  }

  #find(group: OfOneLength<Prefix>, start: string): Prefix | undefined {
    const known = group.known.get(start);
    if (known || group.unknown.size === 0 || group.recent === start) return known;
    group.recent = start;
    // Half of a surrogate pair would be hashed as U+FFFD, and so match a prefix that ends in that character.
    const prefix = /\p{Cs}$/u.test(start) ? undefined : group.unknown.get(this.#handleOf(start));
    if (!prefix) return undefined;
    group.unknown.delete(prefix.handle);
    group.known.set(start, prefix);
    this.#texts.set(prefix.handle, start);
    return prefix;
  }
}
