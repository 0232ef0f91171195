import type { Context } from "../../kernel/ports/context.ts";
import type { JournalEntry } from "./entry.ts";
import type { Handle, Handles } from "./handles.ts";
import { HandleSet } from "./handles.ts";
import { pinnedHandles } from "./pins.ts";
import type { Tombstones } from "./tombstones.ts";

// A tombstone bars a revision for good. If the revision was only deleted or has expired, a second tombstone says so, and
// its content may be saved again as a new revision. A later Forget of the revision or its id takes that permission back.

const NO_HANDLES = HandleSet.of([]);

/** What the journal has of the deleted items whose bytes are still stored. */
export async function awaitingRemoval(ctx: Context, { store, deleted }: JournalEntry): Promise<HandleSet> {
  return deleted === undefined ? NO_HANDLES : pinnedHandles(ctx, store, deleted);
}

/** Reads and makes the tombstones that say why a revision went. One that has none was forgotten. */
export class Causes {
  readonly #handles: Handles;
  readonly #isTombstoned: Tombstones;

  constructor(handles: Handles, isTombstoned: Tombstones) {
    this.#handles = handles;
    this.#isTombstoned = isTombstoned;
  }

  wasOnlyDeleted(revision: Handle, id: Handle): boolean {
    const isForgottenSince = this.#isTombstoned(this.#handles("forgotten", revision));
    return !isForgottenSince && this.ofDeleted(revision, id).every(this.#isTombstoned);
  }

  /** To go with the tombstone of a revision that was deleted or has expired. The id of a lost one is not known. */
  ofDeleted(revision: Handle, id?: Handle): Handle[] {
    const deleted = this.#handles("deleted", revision);
    if (id === undefined) return [deleted];
    const round = this.#roundOf(id);
    return round === 0 ? [deleted] : [deleted, this.#handles("deleted", `${revision}/${round}`)];
  }

  /** Says that an id has lost something in that way since its last Forget. */
  ofIdWithDeleted(id: Handle): Handle {
    return this.#handles("id-deleted", `${id}/${this.#roundOf(id)}`);
  }

  /** What a Forget of these roots must add, for all that was only deleted under them to count as forgotten. */
  upgrades(revisions: readonly Handle[], ids: readonly Handle[]): Handle[] {
    const deleted = revisions.filter((revision) => this.#isTombstoned(this.#handles("deleted", revision)));
    const withDeleted = ids.filter((id) => this.#isTombstoned(id) && this.#isTombstoned(this.ofIdWithDeleted(id)));
    return [
      ...deleted.map((revision) => this.#handles("forgotten", revision)),
      ...withDeleted.map((id) => this.#endOfRound(id, this.#roundOf(id))),
    ].filter((handle) => !this.#isTombstoned(handle));
  }

  /** How many Forgets of the id have upgraded its deleted revisions. */
  #roundOf(id: Handle): number {
    let round = 0;
    while (this.#isTombstoned(this.#endOfRound(id, round))) round++;
    return round;
  }

  #endOfRound(id: Handle, round: number): Handle {
    return this.#handles("id-forgotten", `${id}/${round}`);
  }
}
