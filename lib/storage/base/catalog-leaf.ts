import { at, partitionPoint, sum } from "../../kernel/common/collections.ts";
import { Catalog, FIELD } from "../catalog/catalog.ts";
import { NumberColumn } from "../catalog/columns.ts";
import { HANDLE_BYTES } from "../journal/handles.ts";
import type { CatalogSpan, TreeSpan } from "./descriptor.ts";
import { isPersonOwner } from "./index-keys.ts";
import type { TreeShape } from "./span-tree.ts";

// A leaf of a catalog is a catalog block with no edges, followed by each row's ordinal and owner (`u32` each), then the
// handles of what the rows need, then the block's length (`u32`). Edges name handles, so removing a row changes no other.

/** What a leaf says of a row besides its entry. */
export interface RowPlacement {
  readonly ordinal: number;
  readonly owner: number;
  readonly pack: number;
  /** In the pack as it was made. */
  readonly offset: number;
}

export const CATALOG_SHAPE: TreeShape<CatalogSpan, number> = {
  positionOf: ({ ordinal }) => ordinal,
  summarize: (children) => ({
    first: at(children, 0).first,
    ordinal: at(children, 0).ordinal,
    rows: sum(children, ({ rows }) => rows),
    newest: Math.max(...children.map(({ newest = 0 }) => newest)),
    oldest: Math.min(...children.map(({ oldest = 0 }) => oldest)),
    unowned: sum(children, ({ rows, unowned = rows }) => unowned),
    retimed: children.some(({ retimed }) => retimed) || undefined,
  }),
};

const PLACEMENT_BYTES = 8;

/** A leaf whose digest has been checked. */
export class CatalogLeaf {
  readonly length: number;
  readonly #bytes: Buffer;
  #rows: Catalog | undefined;

  constructor(bytes: Buffer) {
    this.#bytes = bytes;
    this.length = bytes.readUInt32LE(0);
  }

  get block(): Buffer {
    return this.#bytes.subarray(0, this.#blockBytes);
  }

  /** Their `firstNeed` counts handles in `needs`. */
  get rows(): Catalog {
    this.#rows ??= new Catalog(this.length).appendBlock(this.block);
    return this.#rows;
  }

  get needs(): Buffer {
    return this.#bytes.subarray(this.#blockBytes + this.length * PLACEMENT_BYTES, -4);
  }

  get #blockBytes(): number {
    return this.#bytes.readUInt32LE(this.#bytes.length - 4);
  }

  ordinal(row: number): number {
    return this.#bytes.readUInt32LE(this.#blockBytes + row * PLACEMENT_BYTES);
  }

  owner(row: number): number {
    return this.#bytes.readUInt32LE(this.#blockBytes + row * PLACEMENT_BYTES + 4);
  }

  placement(row: number): RowPlacement {
    const { rows } = this;
    return {
      ordinal: this.ordinal(row),
      owner: this.owner(row),
      pack: rows.number(row, FIELD.container),
      offset: rows.number(row, FIELD.offset),
    };
  }

  /** The handles of what a row needs, packed. */
  needsOf(row: number): Buffer {
    const start = this.rows.number(row, FIELD.firstNeed) * HANDLE_BYTES;
    return this.needs.subarray(start, start + this.rows.number(row, FIELD.needCount) * HANDLE_BYTES);
  }

  /** Nothing if that row has been removed. */
  rowAt(ordinal: number): number | undefined {
    const row = partitionPoint(this.length, (index) => this.ordinal(index) < ordinal);
    return row < this.length && this.ordinal(row) === ordinal ? row : undefined;
  }
}

/** Collects rows, in order, for one leaf. */
export class LeafBuilder {
  readonly rows: Catalog;
  readonly #placements = new NumberColumn();
  readonly #needs = new NumberColumn();

  constructor(capacity: number) {
    this.rows = new Catalog(capacity);
  }

  /** Follow it with `addNeed` for each thing that the row needs. */
  add(source: Catalog, sourceRow: number, { ordinal, owner, pack, offset }: RowPlacement): void {
    const { rows } = this;
    const row = rows.length;
    rows.copyRow(row, source, sourceRow);
    rows.setNumber(row, FIELD.container, pack);
    rows.setNumber(row, FIELD.offset, offset);
    rows.setNumber(row, FIELD.firstNeed, this.#needs.length / (HANDLE_BYTES / 4));
    this.#placements.push(ordinal);
    this.#placements.push(owner);
  }

  /** Takes the handle that starts at `offset`. */
  addNeed(bytes: Buffer, offset: number): void {
    for (let word = 0; word < HANDLE_BYTES; word += 4) this.#needs.push(bytes.readUInt32LE(offset + word));
  }

  encode(): { bytes: Buffer; summary: Omit<CatalogSpan, keyof TreeSpan> } {
    const { rows } = this;
    const block = rows.encodeBlock();
    const bytes = Buffer.allocUnsafe(block.length + 4 * (this.#placements.length + this.#needs.length + 1));
    let offset = block.copy(bytes);
    for (const column of [this.#placements, this.#needs]) {
      for (let index = 0; index < column.length; index++) offset = bytes.writeUInt32LE(column.get(index), offset);
    }
    bytes.writeUInt32LE(block.length, offset);
    return { bytes, summary: this.#summary() };
  }

  #summary(): Omit<CatalogSpan, keyof TreeSpan> {
    const { rows } = this;
    let [newest, oldest, unowned] = [0, Infinity, 0];
    for (let row = 0; row < rows.length; row++) {
      newest = Math.max(newest, rows.savedAt(row));
      oldest = Math.min(oldest, rows.clockTime(row));
      if (rows.kind(row) === "revision" && !isPersonOwner(this.#placements.get(2 * row + 1))) unowned++;
    }
    return { first: rows.sortKey(0), ordinal: this.#placements.get(0), rows: rows.length, newest, oldest, unowned };
  }
}
