import { partitionPoint } from "../../kernel/common/collections.ts";
import { sha256 } from "../../kernel/common/digest.ts";
import { BloomFilter } from "./bloom-filter.ts";
import type { IndexPart, PinnedObject, PinnedRange } from "./descriptor.ts";
import { timeKey } from "./index-keys.ts";

// A part of an index is its entries, 8 bytes each (the value, then the key), followed by its head. The head gives the
// entries in a block, the number of blocks, each block's first key and SHA-256, and then a Bloom filter of the keys.

export const INDEX_ENTRY_BYTES = 8;
const DIRECTORY_START = 8;
const DIRECTORY_ENTRY_BYTES = 36;

/** `entries` holds each value and then its key, in key order. */
export function encodeIndexPart(
  entries: Uint32Array,
  blockEntries: number,
): { bytes: Buffer; summary: Omit<IndexPart, keyof PinnedObject> } {
  const count = entries.length / 2;
  const keyAt = (index: number): number => entries[2 * index + 1] as number;
  const body = Buffer.from(entries.buffer, entries.byteOffset, entries.byteLength);
  const blocks = Math.ceil(count / blockEntries);
  const directory = Buffer.alloc(DIRECTORY_START + blocks * DIRECTORY_ENTRY_BYTES);
  directory.writeUInt32LE(blockEntries, 0);
  directory.writeUInt32LE(blocks, 4);
  const blockBytes = blockEntries * INDEX_ENTRY_BYTES;
  for (let block = 0; block < blocks; block++) {
    const digestAt = directory.writeUInt32LE(
      keyAt(block * blockEntries),
      DIRECTORY_START + block * DIRECTORY_ENTRY_BYTES,
    );
    directory.write(sha256(body.subarray(block * blockBytes, (block + 1) * blockBytes)), digestAt, "hex");
  }
  // Times are asked for by range, which no filter can answer.
  const filtered = partitionPoint(count, (index) => keyAt(index) < timeKey(0));
  const filter = BloomFilter.sizedFor(filtered);
  for (let index = 0; index < filtered; index++) {
    const key = keyAt(index);
    filter.add(index > 0 && keyAt(index - 1) === key ? BloomFilter.repeated(key) : key);
  }
  const head = Buffer.concat([directory, filter.bytes]);
  const range = { offset: body.length, length: head.length, sha256: sha256(head) };
  return { bytes: Buffer.concat([body, head]), summary: { first: keyAt(0), last: keyAt(count - 1), head: range } };
}

/** The head of a part, whose digest has been checked. */
export class IndexHead {
  readonly filter: BloomFilter;
  readonly #bytes: Buffer;
  readonly #blocks: number;
  readonly #entryBytes: number;

  constructor(part: IndexPart, bytes: Buffer) {
    this.#bytes = bytes;
    this.#blocks = bytes.readUInt32LE(4);
    this.#entryBytes = part.head.offset;
    this.filter = new BloomFilter(bytes.subarray(DIRECTORY_START + this.#blocks * DIRECTORY_ENTRY_BYTES));
  }

  /** The numbers of the blocks that can hold keys from `low` to `high`. */
  blocksFor(low: number, high: number): number[] {
    const firstKey = (block: number): number =>
      this.#bytes.readUInt32LE(DIRECTORY_START + block * DIRECTORY_ENTRY_BYTES);
    const first = Math.max(partitionPoint(this.#blocks, (block) => firstKey(block) < low) - 1, 0);
    const end = partitionPoint(this.#blocks, (block) => firstKey(block) <= high);
    return Array.from({ length: end - first }, (_, index) => first + index);
  }

  rangeOf(block: number): PinnedRange {
    const blockBytes = this.#bytes.readUInt32LE(0) * INDEX_ENTRY_BYTES;
    const offset = block * blockBytes;
    const digestAt = DIRECTORY_START + block * DIRECTORY_ENTRY_BYTES + 4;
    return {
      offset,
      length: Math.min(blockBytes, this.#entryBytes - offset),
      sha256: this.#bytes.toString("hex", digestAt, digestAt + 32),
    };
  }
}

/** Adds the values of the entries whose keys lie from `low` to `high`. */
export function collectValues(entries: Buffer, low: number, high: number, values: number[]): void {
  const count = entries.length / INDEX_ENTRY_BYTES;
  const keyAt = (index: number): number => entries.readUInt32LE(index * INDEX_ENTRY_BYTES + 4);
  for (let index = partitionPoint(count, (each) => keyAt(each) < low); index < count && keyAt(index) <= high; index++) {
    values.push(entries.readUInt32LE(index * INDEX_ENTRY_BYTES));
  }
}
