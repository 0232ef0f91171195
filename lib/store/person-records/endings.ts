import type { Handle, Handles } from "../../storage/journal/handles.ts";
import type { Unaliases } from "../../storage/journal/people.ts";
import type { Tombstones } from "../../storage/journal/tombstones.ts";

// An identifier can be erased, readmitted, removed with its store's data and passed on, in any order. Each time that a
// Forget ends its use, a numbered tombstone says how. The last one decides whether it is barred.

const KINDS = ["erased", "not-found", "released"] as const;

/** "not-found": an erasure named it and found nobody. "released": its record went, but nobody named the person. */
export type Ending = (typeof KINDS)[number];

export type AbsentStatus = "erased" | "not-found" | "unknown";

/** What the journal says of identifiers that have no record. */
export class Endings {
  readonly #handles: Handles;
  readonly #isTombstoned: Tombstones;
  readonly #unaliases: Unaliases;

  constructor(handles: Handles, isTombstoned: Tombstones, unaliases: Unaliases) {
    this.#handles = handles;
    this.#isTombstoned = isTombstoned;
    this.#unaliases = unaliases;
  }

  last(name: Handle): { readonly count: number; readonly kind?: Ending } {
    let kind: Ending | undefined;
    for (let count = 0; ; count++) {
      const next = KINDS.find((each) => this.#isTombstoned(this.#tombstone(name, count + 1, each)));
      if (!next) return { count, kind };
      kind = next;
    }
  }

  /** Whether a record can still come back with a copy. */
  mayReturn(record: Handle): boolean {
    return !this.#isTombstoned(record) && !this.#unaliases.has(record);
  }

  /** The tombstone that records one more ending. */
  next(name: Handle, kind: Ending): Handle {
    return this.#tombstone(name, this.last(name).count + 1, kind);
  }

  /** `firstRecord` is the handle that the identifier's record would have had as a new person's. */
  statusOf(name: Handle, firstRecord?: Handle): AbsentStatus {
    const { count, kind } = this.last(name);
    if (kind === "released" || this.#unaliases.of(name).at(-1)?.endings === count) return "unknown";
    if (kind) return kind;
    // Journal format 2 had no endings: it tombstoned the name of a record that it removed, or else the first record.
    if (this.#isTombstoned(name)) return "erased";
    return firstRecord !== undefined && this.#isTombstoned(firstRecord) ? "not-found" : "unknown";
  }

  #tombstone(name: Handle, count: number, kind: Ending): Handle {
    return this.#handles("ending", `${name}/${count}/${kind}`);
  }
}
