import { at } from "../core/collections.ts";
import type { Handle, Handles } from "../journal/handles.ts";
import { FIELD } from "./catalog.ts";
import type { Pack } from "./descriptor.ts";
import { lostEntry } from "./drafts.ts";
import type { Located } from "./entry.ts";
import { Graph } from "./graph.ts";
import { baseBlobKey, type Site } from "./layout.ts";
import type { TailRecord } from "./tail.ts";

/** A stored object that holds records: a pack, or a tail object. */
export interface Container {
  readonly site: Site;
  readonly key: string;
  readonly pack?: Pack;
}

const ABSENT_PREREQUISITE = "a prerequisite that is absent";

/** Every record of one or more images, with where its bytes lie. What cannot be read has a "lost" row. Pure. */
export class Inventory extends Graph {
  readonly handles: Handles;
  readonly containers: Container[] = [];
  /** The tail objects taken in so far, readable or not. */
  readonly tailKeys = new Set<string>();
  readonly lost = new Set<number>();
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

  /** Stands in for a whole object, or for one of the catalog rows in it. */
  addUnreadable(key: string, part = 0): number {
    return this.rowOrLost(this.handles("unreadable", `${key}#${part}`), key);
  }

  /** Returns the rows of the records, whether they are new or were known. */
  addTailObject(site: Site, key: string, records: readonly TailRecord[]): number[] {
    const container = this.containers.push({ site, key }) - 1;
    return records.map((record) => {
      const known = this.byHandle.first(record.handle);
      if (known !== undefined && !this.lost.has(known)) {
        if (record.savedAt > this.savedAt(known)) this.setSavedAt(known, record.savedAt, record.sequence);
        return known;
      }
      const row = known ?? this.length;
      this.setEntry(row, record);
      this.#place(row, container, record.offset, record.blob);
      this.setNeeds(
        row,
        record.needs.map((need) => this.rowOrLost(need)),
      );
      return row;
    });
  }

  /**
   * Takes in rows of another inventory, which must include all that they need and it has not lost. A row that is here
   * already keeps its save time, and moves to the other's copy only with `preferOther`. Returns how many are new.
   */
  absorb(other: Inventory, rows: readonly number[], preferOther: boolean): number {
    const firstContainer = this.containers.length;
    for (const container of other.containers) this.containers.push(container);
    this.reserve(rows.length);
    const rowHere = new Int32Array(other.length);
    const taken: number[] = [];
    let added = 0;
    for (const source of rows) {
      const known = this.byHandle.match(other, source);
      const row = known ?? this.length;
      const isNew = known === undefined || this.lost.has(known);
      rowHere[source] = row;
      if (!isNew && !preferOther) continue;
      const savedAt = isNew ? other.savedAt(source) : this.savedAt(row);
      const clockSecond = isNew ? other.clockSecond(source) : this.clockSecond(row);
      this.copyRow(row, other, source);
      this.setSavedAt(row, savedAt, clockSecond);
      const container = firstContainer + other.number(source, FIELD.container);
      this.#place(row, container, other.number(source, FIELD.offset), other.#uploads.get(source));
      taken.push(source);
      if (isNew) added++;
    }
    const needHere = (need: number): number =>
      other.lost.has(need) ? this.rowOrLost(other.handle(need)) : at(rowHere, need);
    for (const source of taken) this.copyNeeds(at(rowHere, source), other, source, needHere);
    return added;
  }

  #place(row: number, container: number, offset: number, upload: string | undefined): void {
    this.setNumber(row, FIELD.container, container);
    this.setNumber(row, FIELD.offset, offset);
    if (upload === undefined) this.#uploads.delete(row);
    else this.#uploads.set(row, upload);
    if (!this.lost.delete(row)) return;
    this.byName.invalidate();
    this.byContent.invalidate();
  }
}
