import { at } from "../../kernel/common/collections.ts";
import type { Digest } from "../../kernel/common/digest.ts";
import type { Handle, Handles } from "../journal/handles.ts";
import { NO_PEOPLE_CHANGES, type PeopleChanges } from "../journal/people.ts";
import { baseBlobKey, type Site } from "../layout.ts";
import { type Catalog, FIELD } from "./catalog.ts";
import { NumberColumn } from "./columns.ts";
import { withLateRepeatsPutBack } from "./deletions.ts";
import type { TailRecord } from "./drafts.ts";
import { lostEntry } from "./drafts.ts";
import type { Entry, Located } from "./entry.ts";
import { damaged } from "./entry.ts";
import { Graph } from "./graph.ts";
import { movedSaves } from "./save-order.ts";
import { TailIndex } from "./tail-index.ts";

/** A stored object that holds records: a pack, or a tail object. */
export interface Container {
  readonly site: Site;
  readonly key: string;
  readonly pack?: Pack;
  /** The place of the pack's run in its base. Only a base of version 4 gives it. */
  readonly run?: number | undefined;
}

export interface Pack {
  readonly size: number;
  readonly sha256: Digest;
}

/** Where a row of a base lies, and what its catalog says of it besides the entry. */
export interface SealedPlace {
  readonly container: number;
  readonly offset: number;
  readonly blob: string | undefined;
  readonly ordinal: number;
  readonly owner: number;
}

/** One more copy of a row's record, in a tail object that saved it again. */
export interface Repeat {
  readonly container: number;
  readonly record: Located;
}

/** The rows that `absorb` has changed. */
export interface Absorbed {
  readonly added: number[];
  /** They were damaged, or stubs. */
  readonly repaired: number[];
  /** They took the other's later save time. */
  readonly retimed: number[];
}

const ABSENT_PREREQUISITE = "a prerequisite that is absent";

/**
 * Every record of one or more images, with where its bytes lie. Plans are made from it, and it does no I/O. Anything
 * that cannot be read gets a placeholder row of the kind "lost".
 */
export class Inventory extends Graph {
  readonly handles: Handles;
  readonly containers: Container[] = [];
  /** The tail objects taken in so far, readable or not. */
  readonly tailKeys = new Set<string>();
  /** What the readable ones hold. */
  readonly tail: TailIndex = new TailIndex();
  /** What was deleted before this tail began, and has not been removed yet. */
  deletedEarlier: Iterable<Handle> = [];
  /** The handles of all that is deleted and not yet removed. It keeps its rows, which no reader may be shown. */
  deleted: ReadonlySet<Handle> = new Set();
  /** The large payloads that readable tail objects name, also where a record only repeats one that has a row. */
  readonly tailUploads = new Set<string>();
  /** By row. They are let go with the tail, unless the row's own bytes are damaged. */
  readonly repeats = new Map<number, Repeat[]>();
  readonly lost = new Set<number>();
  /** Lost catalog rows whose packs are still stored, so that nothing says what those packs hold. */
  readonly obscuring = new Set<number>();
  /** Rows whose bytes were read and do not match their digests. */
  readonly damaged = new Set<number>();
  /** The objects in which such rows lay. */
  readonly damagedKeys = new Set<string>();
  /** The merges and unaliases that apply to it, and how many of the merges its edges show. */
  people: PeopleChanges = NO_PEOPLE_CHANGES;
  linkedMerges = 0;
  /** Where only part of a base is loaded: rows that stand for a needed record of the rest, and have only its handle. */
  readonly unloaded = new Set<number>();
  /** For rows of a base, and unloaded ones: see `SealedPlace`. */
  readonly ordinals: NumberColumn = new NumberColumn();
  readonly owners: NumberColumn = new NumberColumn();
  /** Rows that the tail or a copy has given a later save time, with the time that they had before. */
  readonly retimed = new Map<number, number>();
  /** Rows that were met with two save times, in either order. */
  readonly resaved = new Set<number>();
  /** The keys of large payloads. Those of a staged import, or of a base before version 4, follow from their digests. */
  readonly #uploads = new Map<number, string>();

  constructor(handles: Handles, capacity?: number) {
    super(capacity);
    this.handles = handles;
  }

  container(row: number): Container {
    return at(this.containers, this.number(row, FIELD.container));
  }

  locate(row: number): Located {
    const { site, key } = this.container(row);
    const entry = this.entry(row);
    return Object.assign(entry, {
      bucket: site.bucket,
      key,
      offset: this.number(row, FIELD.offset),
      blob: entry.external
        ? (this.#uploads.get(row) ?? baseBlobKey(site, this.handles("content", entry.content)))
        : undefined,
    });
  }

  /** The row with this handle, or a new lost one that the real record replaces if it turns up. */
  rowOrLost(handle: Handle, name = ABSENT_PREREQUISITE): number {
    const known = this.byHandle.first(handle);
    if (known !== undefined) return known;
    const row = this.length;
    this.setEntry(row, lostEntry(handle, name));
    this.lost.add(row);
    return row;
  }

  /** Adds a lost row for an unreadable object, or for one of the catalog rows in it. */
  addUnreadable(key: string, part = 0): number {
    return this.rowOrLost(this.handles("unreadable", `${key}#${part}`), key);
  }

  /** Stands in for catalog rows that cannot be read. `key` is the object that they lie in. */
  addLostRows(key: string, count: number): number[] {
    return Array.from({ length: count }, () => this.markLost(this.length, key));
  }

  markLost(row: number, key: string): number {
    this.setEntry(row, lostEntry(this.handles("unreadable", `${key}#${row}`), key));
    this.setNeeds(row, []);
    this.lost.add(row);
    return row;
  }

  /** Says of a needed row that was taken for lost that it lies in a part of the base that is not loaded. */
  markUnloaded(row: number, owner: number): number {
    this.lost.delete(row);
    this.unloaded.add(row);
    this.owners.put(row, owner);
    return row;
  }

  /** Whether the row has its record's entry, as opposed to a handle alone. */
  isLoaded(row: number): boolean {
    return !this.lost.has(row) && !this.unloaded.has(row);
  }

  /** The place in the base of the run that holds a row. */
  runOf(row: number): number | undefined {
    return this.isLoaded(row) ? this.container(row).run : undefined;
  }

  placeSealed(row: number, { container, offset, blob, ordinal, owner }: SealedPlace): void {
    this.#place(row, container, offset, blob);
    this.ordinals.put(row, ordinal);
    this.owners.put(row, owner);
  }

  /** Takes in one row of a base, without its needs. It replaces a stand-in, or the same record's row from the tail. */
  addSealed(source: Catalog, sourceRow: number, place: SealedPlace): number {
    const row = this.byHandle.match(source, sourceRow) ?? this.length;
    const inTail = row < this.length && this.isLoaded(row) ? this.entry(row) : undefined;
    this.copyRow(row, source, sourceRow);
    this.placeSealed(row, place);
    if (inTail) this.#retime(row, inTail);
    return row;
  }

  #retime(row: number, { savedAt, sequence }: Entry): void {
    if (savedAt !== this.savedAt(row)) this.resaved.add(row);
    if (savedAt <= this.savedAt(row)) return;
    if (!this.retimed.has(row)) this.retimed.set(row, this.savedAt(row));
    this.setSavedAt(row, savedAt, sequence);
  }

  markDamaged(row: number): void {
    this.damaged.add(row);
    this.damagedKeys.add(this.container(row).key);
  }

  /** Moves a damaged row to another copy of its record. */
  moveToRepeat(row: number, { container, record }: Repeat): void {
    this.damagedKeys.add(this.container(row).key);
    this.setEntry(row, { ...this.entry(row), external: record.external });
    this.#place(row, container, record.offset, record.blob);
  }

  /**
   * Makes a row a stub. `blob` is the key of its external payload. Give `site` for a lost row, which has no container.
   */
  setStub(row: number, remains: Entry, blob: string | undefined, site?: Site): void {
    const container = site ? this.containers.push({ site, key: "" }) - 1 : this.number(row, FIELD.container);
    this.setEntry(row, { ...remains, stub: true });
    this.#place(row, container, site ? 0 : this.number(row, FIELD.offset), blob);
    this.byContent.invalidate();
  }

  /** Returns the rows of the records, whether they are new or were known. */
  addTailObject(site: Site, key: string, records: readonly TailRecord[]): number[] {
    const container = this.containers.push({ site, key }) - 1;
    this.tail.addRecords(records);
    return records.map((record) => {
      if (record.blob !== undefined) this.tailUploads.add(record.blob);
      const known = this.byHandle.first(record.handle);
      if (known !== undefined && this.isLoaded(known) && !this.isStub(known)) {
        this.#retime(known, record);
        const repeat = { container, record: Object.assign({}, record, { bytes: undefined }) };
        if (!this.repeats.get(known)?.push(repeat)) this.repeats.set(known, [repeat]);
        return known;
      }
      const row = known ?? this.length;
      this.#unindexStub(row);
      this.setEntry(row, record);
      this.#place(row, container, record.offset, record.blob);
      this.setNeeds(
        row,
        record.needs.map((need) => this.rowOrLost(need)),
      );
      return row;
    });
  }

  /** Call after tail objects were added. It works out what follows from several of them together. */
  settleTail(): void {
    for (const id of this.tail.conditionalIds) {
      for (const save of movedSaves(withLateRepeatsPutBack(this.tail.savesOf(id), this.tail.deletionsOf(id)))) {
        for (const row of this.rowsOf([save.handle])) this.#retime(row, save);
      }
    }
    this.deleted = new Set([...this.deletedEarlier, ...this.tail.deleted()]);
  }

  isDeleted(row: number): boolean {
    return this.deleted.size > 0 && this.deleted.has(this.handle(row));
  }

  isShownRevision(row: number): boolean {
    return this.kind(row) === "revision" && !this.isDeleted(row);
  }

  /**
   * Takes in rows of another inventory. A row that is here already moves to the other's copy only if that is in a
   * better state. With `takesLaterTimes` it also gets the other's save time, if that is later.
   */
  absorb(other: Inventory, rows: readonly number[], takesLaterTimes = false): Absorbed {
    const firstContainer = this.containers.length;
    for (const container of other.containers) this.containers.push({ ...container, run: undefined });
    this.reserve(rows.length);
    const rowHere = new Int32Array(other.length).fill(-1);
    const taken: number[] = [];
    const changed: Absorbed = { added: [], repaired: [], retimed: [] };
    for (const source of rows) {
      const known = this.byHandle.match(other, source);
      const row = known ?? this.length;
      const isNew = known === undefined || this.lost.has(known);
      // The time of a stub that was absent is only a guess.
      const isLater =
        takesLaterTimes && !isNew && (this.hasLostEdges(row) || other.savedAt(source) > this.savedAt(row));
      const [timed, timedRow] = isNew || isLater ? [other, source] : [this, row];
      const [savedAt, clockSecond] = [timed.savedAt(timedRow), timed.clockSecond(timedRow)];
      rowHere[source] = row;
      if (isNew || (!this.#isSound(row) && other.#isSound(source))) {
        this.#unindexStub(row);
        this.copyRow(row, other, source);
        const container = firstContainer + other.number(source, FIELD.container);
        this.#place(row, container, other.number(source, FIELD.offset), other.#uploads.get(source));
        if (other.damaged.has(source)) this.markDamaged(row);
        taken.push(source);
        (isNew ? changed.added : changed.repaired).push(row);
      }
      if (isLater && !this.retimed.has(row)) this.retimed.set(row, this.savedAt(row));
      this.setSavedAt(row, savedAt, clockSecond);
      if (!isLater) continue;
      changed.retimed.push(row);
      this.resaved.add(row);
    }
    for (const key of other.damagedKeys) this.damagedKeys.add(key);
    const needHere = (need: number): number =>
      at(rowHere, need) >= 0 ? at(rowHere, need) : this.rowOrLost(other.handle(need));
    for (const source of taken) this.copyNeeds(at(rowHere, source), other, source, needHere);
    return changed;
  }

  #isSound(row: number): boolean {
    return !this.isStub(row) && !this.damaged.has(row);
  }

  /** Call before a record takes a row over. A stub may have been indexed under another name and payload. */
  #unindexStub(row: number): void {
    if (row === this.length || !this.isStub(row)) return;
    this.byName.invalidate();
    this.byContent.invalidate();
  }

  #place(row: number, container: number, offset: number, upload: string | undefined): void {
    this.setNumber(row, FIELD.container, container);
    this.setNumber(row, FIELD.offset, offset);
    if (upload === undefined) this.#uploads.delete(row);
    else this.#uploads.set(row, upload);
    this.damaged.delete(row);
    if (!this.lost.delete(row) && !this.unloaded.delete(row)) return;
    this.byName.invalidate();
    this.byContent.invalidate();
  }
}

export function assertWhole(inventory: Inventory): Inventory {
  for (const row of inventory.lost) throw damaged(`(${inventory.name(row)})`, "is missing or unreadable");
  return inventory;
}

/** Whether two rows with the same payload have it in one object of the base. */
export function sharesObject(inventory: Inventory, row: number, other: number): boolean {
  return inventory.isExternal(other) && inventory.runOf(other) === inventory.runOf(row);
}
