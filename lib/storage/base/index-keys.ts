import { createCipheriv } from "node:crypto";
import { at } from "../../kernel/common/collections.ts";
import { type Catalog, FIELD } from "../catalog/catalog.ts";
import type { Inventory } from "../catalog/inventory.ts";
import type { Handle, Handles } from "../journal/handles.ts";

// A run's index is a sorted list of 32-bit keys, each with a 32-bit value. A key is 3 bits that say what is asked, and
// 29 bits of a handle. So the index holds no id and no digest, and a Forget leaves it as it is. A key can lead to a row
// that was not meant, or that has been removed, and whoever asks must allow for both.

/** What a key leads to. The value is the row's ordinal, except for `presence`. */
export const INDEX_KIND = {
  /** The row with this handle. */
  handle: 0,
  /** Says that a handle is in the run, and who owns it, with no catalog read. See `presenceValue`. */
  presence: 1,
  /** The rows of an id or a stream. */
  name: 2,
  /** The revisions with a payload. */
  content: 3,
  /** The rows that need this handle. */
  dependent: 4,
  /** Those of them that link it to a person. */
  link: 5,
  /** The revisions saved within the same few seconds. */
  time: 6,
} as const;

export const OWNER_BITS = 16;

/** If so, the record certainly derives from a person. If not, it may still have been attributed to one. */
export const isPersonOwner = (owner: number): boolean => owner % 2 === 1;

const TIME_STEP_MILLISECONDS = 8000;
const LAST_TIME_STEP = 2 ** 29 - 1;

/** `word` is 32 bits of a keyed hash. */
export const indexKey = (kind: number, word: number): number => ((kind << 29) | (word >>> 3)) >>> 0;

/** The same bits of a handle as `Catalog.number` gives for its field. */
export const handleWord = (handle: Handle): number => Buffer.from(handle.slice(0, 8), "hex").readUInt32LE(0);

export function timeKey(time: number): number {
  return INDEX_KIND.time * 2 ** 29 + Math.min(Math.max(Math.floor(time / TIME_STEP_MILLISECONDS), 0), LAST_TIME_STEP);
}

/** 16 more bits of the row's handle, which make a false match negligible, and its owner. */
export function presenceValue(catalog: Catalog, row: number, owner: number): number {
  return ((catalog.number(row, FIELD.handle + 4) << OWNER_BITS) | owner) >>> 0;
}

/** Keyed words for the rows' payload digests. One cipher call does for all what a keyed hash would do for each. */
export function contentWords(handles: Handles, catalog: Catalog, rows: readonly number[]): Uint32Array {
  const digests = Buffer.allocUnsafe(16 * rows.length);
  for (const [index, row] of rows.entries()) {
    for (let word = 0; word < 16; word += 4)
      digests.writeUInt32LE(catalog.number(row, FIELD.content + word), 16 * index + word);
  }
  const keyed = createCipheriv("aes-128-ecb", Buffer.from(handles("index-key", ""), "hex"), null).update(digests);
  return new Uint32Array(rows.length).map((_, index) => keyed.readUInt32LE(16 * index));
}

/** What the index needs to know of the rows of a run. */
export interface IndexedRows {
  readonly inventory: Inventory;
  /** Each row's ordinal is its place here, unless `ordinalOf` gives another. */
  readonly rows: readonly number[];
  ordinalOf?(row: number): number;
  ownerOf(row: number): number;
  isLink(row: number): boolean;
}

/** Calls `add` for each index entry of one kind, for the rows from `start` up to `end`. */
export function listEntries(
  { inventory, rows, ordinalOf, ownerOf, isLink }: IndexedRows,
  kind: number,
  [start, end]: readonly [number, number],
  add: (key: number, value: number) => void,
): void {
  const some = rows.slice(start, end);
  const contents = kind === INDEX_KIND.content ? contentWords(inventory.handles, inventory, some) : [];
  const keyOf = (row: number, field: number = FIELD.handle): number => indexKey(kind, inventory.number(row, field));
  for (let place = 0; place < some.length; place++) {
    const row = some[place] as number;
    const ordinal = ordinalOf ? ordinalOf(row) : start + place;
    if (kind === INDEX_KIND.handle) add(keyOf(row), ordinal);
    else if (kind === INDEX_KIND.presence) add(keyOf(row), presenceValue(inventory, row, ownerOf(row)));
    else if (kind === INDEX_KIND.name) add(keyOf(row, FIELD.nameHandle), ordinal);
    else if (kind === INDEX_KIND.dependent || (kind === INDEX_KIND.link && isLink(row))) {
      for (const need of inventory.needs(row)) add(keyOf(need), ordinal);
    } else if (inventory.kind(row) !== "revision") continue;
    else if (kind === INDEX_KIND.content) add(indexKey(kind, at(contents, place)), ordinal);
    else if (kind === INDEX_KIND.time) add(timeKey(inventory.clockTime(row)), ordinal);
  }
}
