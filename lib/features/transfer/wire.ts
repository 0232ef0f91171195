import { sum } from "../../kernel/common/collections.ts";
import { borrow, giveBack } from "../../kernel/common/scratch.ts";
import { type ForgetgateError, invalid } from "../../kernel/errors/errors.ts";
import type { GraftRecord } from "../../kernel/graft/record.ts";
import type { Context } from "../../kernel/ports/context.ts";
import { STAMP_BYTES } from "./stamps.ts";

/** A record between a client and the server. The `document` of orphan content is its digest, as text. */
export interface WireRecord {
  readonly kind: GraftRecord["kind"];
  readonly document: Buffer;
  /** The payload, or only its size if it travels apart. */
  readonly payload: Buffer | number;
  /** Its save time, as its own store vouches for it. */
  readonly stamp?: Buffer | undefined;
  /** For another store, in place of a stamp: how many revisions of its id were saved before it. */
  readonly rank?: number | undefined;
  /** The server is to keep only its outline. */
  readonly isForgotten?: boolean | undefined;
}

/**
 * Names the layout: the documents and payloads back to back, as in a pack; then a header for each record (its kind,
 * its flags, the two sizes, and its stamp or rank); then their number.
 */
export const WIRE_FORMAT = 3;
const STAMP_OFFSET = 10;
export const HEADER_BYTES = STAMP_OFFSET + STAMP_BYTES;
const IS_INLINE = 1;
const HAS_STAMP = 2;
const IS_FORGOTTEN = 4;
const COUNT_BYTES = 4;

const KINDS = ["revision", "selection", "decision", "content"] as const;

export function exportPartBytes(ctx: Context): number {
  return Math.min(ctx.tuning.packBytes, ctx.callLimits.exportPartBytes);
}

export function importPartBytes(ctx: Context): number {
  return Math.min(ctx.tuning.packBytes, ctx.callLimits.importPartBytes);
}

function wireSize({ document, payload }: WireRecord): number {
  return HEADER_BYTES + document.length + (typeof payload === "number" ? 0 : payload.length);
}

/** Copies each record as it comes, so that none has to be kept. */
export class PartWriter {
  /** Counts the headers too. */
  size = COUNT_BYTES;
  #memory: Buffer;
  #used = 0;
  readonly #headers: [kind: number, flags: number, documentSize: number, payloadSize: number, time: Buffer | number][] =
    [];

  constructor(expectedBytes: number) {
    this.#memory = borrow(expectedBytes + COUNT_BYTES);
  }

  get records(): number {
    return this.#headers.length;
  }

  add(record: WireRecord): void {
    const { kind, document, payload, stamp, rank = 0, isForgotten } = record;
    const isApart = typeof payload === "number";
    this.size += wireSize(record);
    if (this.size > this.#memory.length) {
      const larger = borrow(this.size);
      this.#memory.copy(larger, 0, 0, this.#used);
      this.#memory = larger;
    }
    const flags = (isApart ? 0 : IS_INLINE) | (stamp ? HAS_STAMP : 0) | (isForgotten ? IS_FORGOTTEN : 0);
    const payloadSize = isApart ? payload : payload.length;
    this.#headers.push([KINDS.indexOf(kind), flags, document.length, payloadSize, stamp ?? rank]);
    this.#append(document);
    if (!isApart) this.#append(payload);
  }

  #append(bytes: Buffer): void {
    // The bytes may lie in memory shared with a reading thread, from which `set` and `copy` take four times as long.
    if (bytes.length > 0) this.#memory.fill(bytes, this.#used, this.#used + bytes.length);
    this.#used += bytes.length;
  }

  finish(): Buffer {
    const memory = this.#memory;
    let offset = this.#used;
    // The memory is borrowed, and a rank does not fill its field.
    memory.fill(0, offset, this.size);
    for (const [kind, flags, documentSize, payloadSize, time] of this.#headers) {
      offset = memory.writeUInt8(kind, offset);
      offset = memory.writeUInt8(flags, offset);
      offset = memory.writeUInt32LE(documentSize, offset);
      offset = memory.writeUInt32LE(payloadSize, offset);
      if (typeof time === "number") memory.writeUInt32LE(time, offset);
      else memory.set(time, offset);
      offset += STAMP_BYTES;
    }
    return memory.subarray(0, memory.writeUInt32LE(this.records, offset));
  }

  /** Call once nothing reads what `finish` gave. */
  release(): void {
    giveBack(this.#memory);
  }
}

export function encodeRecords(records: readonly WireRecord[]): Buffer {
  const writer = new PartWriter(sum(records, wireSize));
  for (const record of records) writer.add(record);
  return writer.finish();
}

const malformed = (fault: string): ForgetgateError => invalid("invalid_part", `The part ${fault}.`);

/** The records of a part, and their bytes as one piece. */
export function splitPart(bytes: Buffer): { count: number; body: Buffer; headers: Buffer } {
  const headersEnd = bytes.length - COUNT_BYTES;
  const count = headersEnd < 0 ? Infinity : bytes.readUInt32LE(headersEnd);
  const bodyEnd = headersEnd - count * HEADER_BYTES;
  if (bodyEnd < 0) throw malformed("is too short for its headers");
  return { count, body: bytes.subarray(0, bodyEnd), headers: bytes.subarray(bodyEnd, headersEnd) };
}

export function* decodeRecords(bytes: Buffer): Generator<WireRecord> {
  const { body, headers } = splitPart(bytes);
  let offset = 0;
  const take = (length: number): Buffer => {
    if (offset + length > body.length) throw malformed("ends in the middle of a record");
    offset += length;
    return body.subarray(offset - length, offset);
  };
  for (let header = 0; header < headers.length; header += HEADER_BYTES) {
    const kind = KINDS[headers.readUInt8(header)];
    if (!kind) throw malformed("holds a record of no known kind");
    const document = take(headers.readUInt32LE(header + 2));
    const size = headers.readUInt32LE(header + 6);
    const flags = headers.readUInt8(header + 1);
    const payload = flags & IS_INLINE ? take(size) : size;
    const stamp = flags & HAS_STAMP ? headers.subarray(header + STAMP_OFFSET, header + HEADER_BYTES) : undefined;
    const rank = stamp ? undefined : headers.readUInt32LE(header + STAMP_OFFSET);
    yield { kind, document, payload, stamp, rank, isForgotten: (flags & IS_FORGOTTEN) !== 0 };
  }
  if (offset < body.length) throw malformed("holds bytes that belong to no record");
}
