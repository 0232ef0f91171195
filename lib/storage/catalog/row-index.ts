import { HANDLE_BYTES, type Handle } from "../journal/handles.ts";
import { type Catalog, ROW_BYTES } from "./catalog.ts";

const NONE = -1;

/** Finds rows by the first 16 bytes of one hashed field, and ignores the rest of a longer key. It indexes appended rows when next asked. */
export class RowIndex {
  readonly #catalog: Catalog;
  readonly #field: number;
  readonly #key = Buffer.alloc(HANDLE_BYTES);
  readonly #keyView = new DataView(this.#key.buffer, this.#key.byteOffset, HANDLE_BYTES);
  #heads = new Int32Array(0);
  #next = new Int32Array(0);
  #indexed = 0;

  constructor(catalog: Catalog, field: number) {
    this.#catalog = catalog;
    this.#field = field;
  }

  /** Call after the field of an existing row has changed. */
  invalidate(): void {
    this.#indexed = Number.POSITIVE_INFINITY;
  }

  first(handle: Handle): number | undefined {
    this.#key.write(handle, "hex");
    return this.#search(this.#keyView, 0);
  }

  /** Like `first`, for a handle that lies packed at an offset. */
  firstAt(packed: DataView, offset: number): number | undefined {
    return this.#search(packed, offset);
  }

  all(handle: Handle): number[] {
    const rows: number[] = [];
    for (let row = this.first(handle); row !== undefined; row = this.#search(this.#keyView, 0, row)) rows.push(row);
    return rows;
  }

  /** The row whose field equals that of a row in another catalog. */
  match(other: Catalog, row: number): number | undefined {
    return this.#search(other.view, row * ROW_BYTES + this.#field);
  }

  #search(key: DataView, offset: number, after?: number): number | undefined {
    this.#update();
    const start = after === undefined ? this.#heads[this.#slot(key.getUint32(offset, true))] : this.#next[after];
    for (let row = start ?? NONE; row !== NONE; row = this.#next[row] ?? NONE) {
      let same = 0;
      while (
        same < HANDLE_BYTES &&
        this.#catalog.number(row, this.#field + same) === key.getUint32(offset + same, true)
      ) {
        same += 4;
      }
      if (same === HANDLE_BYTES) return row;
    }
    return undefined;
  }

  #slot(leadingWord: number): number {
    return leadingWord & (this.#heads.length - 1);
  }

  #update(): void {
    const { length } = this.#catalog;
    if (length > this.#next.length || this.#indexed > length) {
      const capacity = 2 ** Math.ceil(Math.log2(length + 16));
      this.#heads = new Int32Array(capacity).fill(NONE);
      this.#next = new Int32Array(capacity);
      this.#indexed = 0;
    }
    for (; this.#indexed < length; this.#indexed++) {
      const slot = this.#slot(this.#catalog.number(this.#indexed, this.#field));
      this.#next[this.#indexed] = this.#heads[slot] ?? NONE;
      this.#heads[slot] = this.#indexed;
    }
  }
}
