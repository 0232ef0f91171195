import { hash } from "node:crypto";
import { ownersOf } from "../../../lib/forget/candidate/owners.ts";
import { at, sum } from "../../../lib/kernel/common/collections.ts";
import { sha256 } from "../../../lib/kernel/common/digest.ts";
import { encodeRevision } from "../../../lib/kernel/graft/revision.ts";
import { FIELD, ROW_BYTES } from "../../../lib/storage/catalog/catalog.ts";
import { type Draft, revisionDraft } from "../../../lib/storage/catalog/drafts.ts";
import { Inventory } from "../../../lib/storage/catalog/inventory.ts";
import type { Handles } from "../../../lib/storage/journal/handles.ts";
import type { Site } from "../../../lib/storage/layout.ts";
import { encodeSubject, SUBJECT_PREFIX, subjectIdOf } from "../../../lib/store/person-records/record.ts";
import { noise } from "../../noise.ts";

/** How many of each person's revisions lie in each run, oldest first, as cleanups would leave them. */
export const SAVES_BY_RUN = [30, 12, 4, 2, 1] as const;
/** With the person's own record. */
export const PER_PERSON: number = sum(SAVES_BY_RUN, (saves) => saves) + 1;
/** Ten million objects then make a terabyte. */
const PAYLOAD_BYTES = 101_500;
const HASHED_BYTES = FIELD.size - FIELD.nameHandle;

/** The one person whose records exist. Everyone else has only catalog rows, with noise for handles and digests. */
export const SUBJECT = "someone@example.com";

export const noteId = (person: number, step: number): string => `person-${1e6 + person}/note-${10 + step}`;

export interface RunRows {
  readonly inventory: Inventory;
  readonly rows: number[];
  /** By row, the records that exist. */
  readonly records: ReadonlyMap<number, Draft>;
}

/** The rows of a store in which everyone has saved at the same pace throughout its life. */
export class MadeUpRows {
  readonly subjectNumber: number;
  readonly #handles: Handles;
  readonly #people: number;
  readonly #savedAt: number;
  readonly #subject: ReturnType<typeof encodeSubject>;

  constructor(handles: Handles, objects: number, savedAt: number) {
    this.#handles = handles;
    this.#people = objects / PER_PERSON;
    this.#savedAt = savedAt;
    this.subjectNumber = Math.floor(this.#people / 3);
    this.#subject = encodeSubject({ id: subjectIdOf(handles, SUBJECT), admission: 1 });
  }

  note(step: number): Draft {
    const id = noteId(this.subjectNumber, step);
    const payload = noise(id, PAYLOAD_BYTES);
    const dependencies = [this.#subject.reference];
    const revision = {
      id,
      payload: sha256(payload),
      size: payload.length,
      mediaType: "application/octet-stream",
      dependencies,
    };
    return revisionDraft(this.#handles, revision, encodeRevision(revision), payload, this.#savedAt + step);
  }

  /** Adds a row for each person, like the subject's real one. */
  #addForAll(
    { inventory, records }: { inventory: Inventory; records: Map<number, Draft> },
    real: Draft,
    idOf: (person: number) => string,
  ): void {
    const first = inventory.length;
    const hashes = noise(real.entry.name, this.#people * HASHED_BYTES);
    inventory.setEntry(first, real.entry);
    for (let person = 0; person < this.#people; person++) {
      const row = first + person;
      if (person > 0) inventory.copyRow(row, inventory, first);
      inventory.names.set(row, idOf(person));
      hashes.copy(
        inventory.bytes,
        row * ROW_BYTES + FIELD.nameHandle,
        person * HASHED_BYTES,
        (person + 1) * HASHED_BYTES,
      );
      inventory.setNeeds(row, first === 0 ? [] : [person]);
    }
    inventory.setEntry(first + this.subjectNumber, real.entry);
    records.set(first + this.subjectNumber, real);
  }

  /** The people's own records lie in the first run. The others only need them. */
  ofRun(run: number, site: Site): RunRows {
    const saves = at(SAVES_BY_RUN, run);
    const firstStep = sum(SAVES_BY_RUN.slice(0, run), (each) => each);
    const made = {
      inventory: new Inventory(this.#handles, this.#people * (saves + 1)),
      records: new Map<number, Draft>(),
    };
    const { inventory } = made;
    inventory.containers.push({ site, key: "" });
    const { revision, document, payload } = this.#subject;
    const own = revisionDraft(this.#handles, revision, document, payload, this.#savedAt);
    this.#addForAll(made, own, (person) => SUBJECT_PREFIX + hash("md5", String(person)));
    const ownerOf = ownersOf(inventory);
    for (let person = 0; run > 0 && person < this.#people; person++) inventory.markUnloaded(person, ownerOf(person));
    for (let step = firstStep; step < firstStep + saves; step++) {
      this.#addForAll(made, this.note(step), (person) => noteId(person, step));
    }
    // Person by person, which is nearly the catalog's order.
    const rows = Array.from(
      { length: this.#people * saves },
      (_, index) => this.#people * (1 + (index % saves)) + Math.floor(index / saves),
    );
    return { ...made, rows: run === 0 ? [...Array(this.#people).keys()].concat(rows) : rows };
  }
}
