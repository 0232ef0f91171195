// The layouts are those of PKWARE's APPNOTE.TXT, sections 4.3.12 to 4.3.16 and 4.5.3. Numbers are little-endian.

const BLOCK_BYTES = 2 ** 20;

/** In a field of 32 or 16 bits, these say that the value is in a Zip64 field. */
const SEE_ZIP64 = 0xffff_ffff;
const SEE_ZIP64_COUNT = 0xffff;
const ZIP64_VERSION = 45;

/** Where a directory record keeps these. */
const RECORD = { nameLength: 28, extraLength: 30, offset: 42, name: 46 };

/** A Zip64 extra field that holds only an offset: its tag, its length and the offset. */
const OFFSET_FIELD_BYTES = 12;

const viewOf = (bytes: Uint8Array): DataView => new DataView(bytes.buffer, bytes.byteOffset, bytes.length);

function packed(...fields: (readonly [bytes: 2 | 4 | 8, value: number])[]): Uint8Array {
  return Uint8Array.from(
    fields.flatMap(([bytes, value]) =>
      Array.from({ length: bytes }, (_, index) => Math.floor(value / 256 ** index) % 256),
    ),
  );
}

/** The record in the directory of a zip of one entry, changed to say that this entry starts at `offset`. */
function movedRecord(directory: Uint8Array, offset: number): Uint8Array {
  const nameEnd = RECORD.name + viewOf(directory).getUint16(RECORD.nameLength, true);
  const extraLength = viewOf(directory).getUint16(RECORD.extraLength, true);
  if (extraLength === 0 && offset < SEE_ZIP64) {
    viewOf(directory).setUint32(RECORD.offset, offset, true);
    return directory.subarray(0, nameEnd);
  }
  // An entry of over 4 GiB has a Zip64 field already, which ends in the offset.
  const record = new Uint8Array(nameEnd + (extraLength || OFFSET_FIELD_BYTES));
  record.set(directory.subarray(0, nameEnd + extraLength));
  if (extraLength === 0) record.set(packed([2, 1], [2, 8]), nameEnd);
  const view = viewOf(record);
  view.setUint16(RECORD.extraLength, record.length - nameEnd, true);
  view.setUint32(RECORD.offset, SEE_ZIP64, true);
  view.setBigUint64(record.length - 8, BigInt(offset), true);
  return record;
}

/** A zip's central directory, kept as the bytes that it will be: about 100 for each entry. */
export class ZipDirectory {
  readonly #fullBlocks: Uint8Array[] = [];
  #block = new Uint8Array(BLOCK_BYTES);
  #used = 0;
  #size = 0;
  #count = 0;

  /** Takes over the record of a zip of one entry, whose bytes were written at `offset`. */
  add(directoryOfOne: Uint8Array, offset: number): void {
    const record = movedRecord(directoryOfOne, offset);
    if (this.#used + record.length > BLOCK_BYTES) {
      this.#fullBlocks.push(this.#block.subarray(0, this.#used));
      this.#block = new Uint8Array(BLOCK_BYTES);
      this.#used = 0;
    }
    this.#block.set(record, this.#used);
    this.#used += record.length;
    this.#size += record.length;
    this.#count++;
  }

  /** The records and the closing marks, for a directory that starts at `offset`. */
  *chunks(offset: number): Generator<Uint8Array> {
    yield* this.#fullBlocks;
    yield this.#block.subarray(0, this.#used);
    const [count, size] = [this.#count, this.#size];
    if (count >= SEE_ZIP64_COUNT || offset + size >= SEE_ZIP64) {
      // The Zip64 end record (its length, two versions, two disk numbers), and the locator that points to it.
      yield packed([4, 0x06064b50], [8, 44], [2, ZIP64_VERSION], [2, ZIP64_VERSION], [4, 0], [4, 0]);
      yield packed([8, count], [8, count], [8, size], [8, offset]);
      yield packed([4, 0x07064b50], [4, 0], [8, offset + size], [4, 1]);
    }
    // The end record: two disk numbers, the count twice, the size, the offset, and an empty comment.
    const shortCount = Math.min(count, SEE_ZIP64_COUNT);
    yield packed([4, 0x06054b50], [2, 0], [2, 0], [2, shortCount], [2, shortCount]);
    yield packed([4, Math.min(size, SEE_ZIP64)], [4, Math.min(offset, SEE_ZIP64)], [2, 0]);
  }
}
