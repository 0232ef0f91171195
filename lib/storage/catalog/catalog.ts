import type { Digest } from "../../kernel/common/digest.ts";
import { compareUtf8 } from "../../kernel/graft/text.ts";
import type { Handle } from "../journal/handles.ts";
import { NameColumn, NumberColumn } from "./columns.ts";
import { type Entry, KINDS, type Kind } from "./entry.ts";
import { clockTimeOf } from "./save-order.ts";

/** Byte offsets in a row, as it lies in memory and in a catalog block. Numbers are little-endian. */
export const FIELD = {
  kind: 0,
  external: 1,
  stub: 2,
  edgesLost: 3,
  nameHandle: 4,
  handle: 20,
  digest: 36,
  content: 68,
  size: 100,
  documentSize: 104,
  sequence: 108,
  container: 112,
  offset: 116,
  savedAt: 120,
  firstNeed: 128,
  needCount: 132,
} as const;

export const ROW_BYTES = 136;
/** A block starts with its numbers of rows and of edges. The rows follow. */
export const BLOCK_HEAD_BYTES = 8;
const ROW_WORDS = ROW_BYTES / 4;

export type SortKey = readonly [kind: Kind, name: string, digest: Digest];

export function compareKeys(a: SortKey, b: SortKey): number {
  return KINDS.indexOf(a[0]) - KINDS.indexOf(b[0]) || compareUtf8(a[1], b[1]) || compareUtf8(a[2], b[2]);
}

/**
 * One row for each record, with the rows that it *needs* (its dependencies). Rows have a fixed width and lie in a
 * buffer, because millions of objects would not fit the heap.
 */
export class Catalog {
  bytes: Buffer;
  view: DataView;
  #words: Int32Array;
  readonly names: NameColumn = new NameColumn();
  /** The rows that each row needs, back to back. */
  readonly edges: NumberColumn = new NumberColumn();

  constructor(capacity = 16) {
    this.bytes = Buffer.alloc(Math.max(capacity, 16) * ROW_BYTES);
    this.view = new DataView(this.bytes.buffer, this.bytes.byteOffset, this.bytes.length);
    this.#words = new Int32Array(this.bytes.buffer);
  }

  /** From stored rows that all have this name. They get no edges. */
  static ofOneName(rows: readonly Buffer[], name: string): Catalog {
    const head = Buffer.alloc(BLOCK_HEAD_BYTES);
    head.writeUInt32LE(rows.length);
    const names = Buffer.from(rows.map(() => name).join("\n"));
    return new Catalog(rows.length).appendBlock(Buffer.concat([head, ...rows, names]));
  }

  get length(): number {
    return this.names.length;
  }

  /** Empties it, to serve for another block. */
  clear(): this {
    this.names.clear();
    this.edges.length = 0;
    return this;
  }

  reserve(rows: number): void {
    const wanted = (this.length + rows) * ROW_BYTES;
    if (wanted <= this.bytes.length) return;
    const grown = Buffer.alloc(Math.max(wanted, Math.ceil((this.length * 3) / 2) * ROW_BYTES));
    this.bytes.copy(grown);
    this.bytes = grown;
    this.view = new DataView(grown.buffer, grown.byteOffset, grown.length);
    this.#words = new Int32Array(grown.buffer);
  }

  number(row: number, field: number): number {
    return this.view.getUint32(row * ROW_BYTES + field, true);
  }

  setNumber(row: number, field: number, value: number): void {
    this.view.setUint32(row * ROW_BYTES + field, value, true);
  }

  kind(row: number): Kind {
    return KINDS[this.view.getUint8(row * ROW_BYTES)] ?? "lost";
  }

  name(row: number): string {
    return this.names.get(row);
  }

  handle(row: number): Handle {
    return this.#hex(row, FIELD.handle, 16);
  }

  nameHandle(row: number): Handle {
    return this.#hex(row, FIELD.nameHandle, 16);
  }

  digest(row: number): Digest {
    return this.#hex(row, FIELD.digest, 32);
  }

  content(row: number): Digest {
    return this.#hex(row, FIELD.content, 32);
  }

  isExternal(row: number): boolean {
    return this.view.getUint8(row * ROW_BYTES + FIELD.external) === 1;
  }

  isStub(row: number): boolean {
    return this.view.getUint8(row * ROW_BYTES + FIELD.stub) === 1;
  }

  hasLostEdges(row: number): boolean {
    return this.view.getUint8(row * ROW_BYTES + FIELD.edgesLost) === 1;
  }

  recordSize(row: number): number {
    return this.number(row, FIELD.documentSize) + (this.isExternal(row) ? 0 : this.number(row, FIELD.size));
  }

  savedAt(row: number): number {
    return this.view.getFloat64(row * ROW_BYTES + FIELD.savedAt, true);
  }

  /** Of a revision: see `SaveTime`. */
  clockSecond(row: number): number {
    return this.kind(row) === "revision" ? this.number(row, FIELD.sequence) : 0;
  }

  /** When it was saved by the saver's own clock, which retention and ranges of save times go by. */
  clockTime(row: number): number {
    return clockTimeOf({ savedAt: this.savedAt(row), sequence: this.clockSecond(row) });
  }

  setSavedAt(row: number, time: number, clockSecond = 0): void {
    this.view.setFloat64(row * ROW_BYTES + FIELD.savedAt, time, true);
    if (this.kind(row) === "revision") this.setNumber(row, FIELD.sequence, clockSecond);
  }

  needs(row: number): number[] {
    const first = this.number(row, FIELD.firstNeed);
    const needs: number[] = [];
    for (let edge = first; edge < first + this.number(row, FIELD.needCount); edge++) needs.push(this.edges.get(edge));
    return needs;
  }

  setNeeds(row: number, needs: readonly number[]): void {
    this.setNumber(row, FIELD.firstNeed, this.edges.length);
    this.setNumber(row, FIELD.needCount, needs.length);
    for (const need of needs) this.edges.push(need);
  }

  /** Gives a row the needs of a row in another catalog, under the numbers that they have here. */
  copyNeeds(row: number, source: Catalog, sourceRow: number, rowHere: (need: number) => number): void {
    const first = source.number(sourceRow, FIELD.firstNeed);
    const count = source.number(sourceRow, FIELD.needCount);
    this.setNumber(row, FIELD.firstNeed, this.edges.length);
    this.setNumber(row, FIELD.needCount, count);
    for (let edge = first; edge < first + count; edge++) this.edges.push(rowHere(source.edges.get(edge)));
  }

  sortKey(row: number): SortKey {
    return [this.kind(row), this.name(row), this.digest(row)];
  }

  /** The order of `compareKeys`, without building the keys. */
  compare(a: number, b: number): number {
    const kinds = this.view.getUint8(a * ROW_BYTES) - this.view.getUint8(b * ROW_BYTES);
    return kinds || this.names.compare(a, b) || compareUtf8(this.digest(a), this.digest(b));
  }

  entry(row: number): Entry {
    return {
      kind: this.kind(row),
      name: this.name(row),
      nameHandle: this.nameHandle(row),
      digest: this.digest(row),
      handle: this.handle(row),
      content: this.content(row),
      size: this.number(row, FIELD.size),
      documentSize: this.number(row, FIELD.documentSize),
      external: this.isExternal(row),
      sequence: this.number(row, FIELD.sequence),
      savedAt: this.savedAt(row),
      stub: this.isStub(row) || undefined,
      edgesLost: this.hasLostEdges(row) || undefined,
    };
  }

  /** Overwrites a row, or appends one when `row` is the length. The caller sets its container, offset and needs. */
  setEntry(row: number, entry: Entry): void {
    if (row === this.length) this.reserve(1);
    const start = row * ROW_BYTES;
    this.names.set(row, entry.name);
    this.view.setUint8(start, KINDS.indexOf(entry.kind));
    this.view.setUint8(start + FIELD.external, entry.external ? 1 : 0);
    this.view.setUint8(start + FIELD.stub, entry.stub ? 1 : 0);
    this.view.setUint8(start + FIELD.edgesLost, entry.edgesLost ? 1 : 0);
    this.bytes.write(entry.nameHandle + entry.handle + entry.digest + entry.content, start + FIELD.nameHandle, "hex");
    this.setNumber(row, FIELD.size, entry.size);
    this.setNumber(row, FIELD.documentSize, entry.documentSize);
    this.setNumber(row, FIELD.sequence, entry.sequence);
    this.setSavedAt(row, entry.savedAt, entry.sequence);
  }

  /** Like `setEntry`, from a row of another catalog. */
  copyRow(row: number, source: Catalog, sourceRow: number): void {
    if (row === this.length) this.reserve(1);
    this.names.copy(row, source.names, sourceRow);
    const from = source.#words;
    const to = this.#words;
    for (let word = 0; word < ROW_WORDS; word++)
      to[row * ROW_WORDS + word] = from[sourceRow * ROW_WORDS + word] as number;
  }

  /** A block is: the row and edge counts, the rows, their edges, and their names on one line each. */
  encodeBlock(): Buffer {
    const counts = Buffer.alloc(8);
    counts.writeUInt32LE(this.length, 0);
    counts.writeUInt32LE(this.edges.length, 4);
    const edges = Buffer.allocUnsafe(4 * this.edges.length);
    for (let edge = 0; edge < this.edges.length; edge++) edges.writeUInt32LE(this.edges.get(edge), 4 * edge);
    const rows = this.bytes.subarray(0, this.length * ROW_BYTES);
    return Buffer.concat([counts, rows, edges, this.names.toLines()]);
  }

  /** Takes a block whose digest has been checked. Its edges are row numbers in the whole catalog. */
  appendBlock(block: Buffer): this {
    const rows = block.readUInt32LE(0);
    if (rows === 0) return this;
    const edgesStart = BLOCK_HEAD_BYTES + rows * ROW_BYTES;
    const namesStart = edgesStart + 4 * block.readUInt32LE(4);
    const first = this.length;
    this.reserve(rows);
    block.copy(this.bytes, first * ROW_BYTES, BLOCK_HEAD_BYTES, edgesStart);
    for (let row = first; row < first + rows; row++) {
      this.setNumber(row, FIELD.firstNeed, this.number(row, FIELD.firstNeed) + this.edges.length);
    }
    for (let offset = edgesStart; offset < namesStart; offset += 4) this.edges.push(block.readUInt32LE(offset));
    this.names.appendLines(block.subarray(namesStart), rows);
    return this;
  }

  #hex(row: number, field: number, length: number): string {
    const start = row * ROW_BYTES + field;
    return this.bytes.toString("hex", start, start + length);
  }
}
