// A log is a series of records, and then zeros. A record is a marker, a checksum of the rest of its head, the body's
// checksum, the sizes of the body and of the key, the key, and the body. No record has the marker anywhere but at its
// start, so a reader finds the next one after any damage, and never takes part of a body for a record.

import { crc32 } from "node:zlib";
import type { ListedObject } from "../../kernel/ports/object-store.ts";
import { scanFileRange } from "./file-reads.ts";

/** It has no zero and cannot overlap itself, so neighbouring records cannot form it either. UTF-8 never contains it. */
const MARKER = Buffer.from("\xf5FGLOG1\xfe", "latin1");
const AT = { headChecksum: 8, bodyChecksum: 12, bodySize: 16, keySize: 20, key: 22 } as const;
const MAX_KEY_BYTES = 1024;
/** For a larger body, a file of its own costs little more. */
const MAX_BODY_BYTES = 2 ** 17;

/** Where a log has an object's bytes. */
export interface Place {
  readonly key: string;
  readonly offset: number;
  readonly size: number;
  /** As it was last listed. A cleanup lists a tail many times, and each new copy of a key would be hashed again. */
  listed?: ListedObject;
}

export interface LogRecord {
  readonly key: string;
  readonly bytes: Buffer;
}

function frame(key: string, body: Uint8Array): Buffer {
  const bytes = Buffer.allocUnsafe(AT.key + key.length + body.length);
  bytes.set(MARKER);
  bytes.writeUInt32LE(crc32(body), AT.bodyChecksum);
  bytes.writeUInt32LE(body.length, AT.bodySize);
  bytes.writeUInt16LE(key.length, AT.keySize);
  bytes.write(key, AT.key, "latin1");
  bytes.writeUInt32LE(crc32(bytes.subarray(AT.bodyChecksum, AT.key + key.length)), AT.headChecksum);
  bytes.set(body, AT.key + key.length);
  return bytes;
}

/** A record without a key. It is written after each sync, so it proves that all before it was once on the disk. */
export const SEAL: Buffer = frame("", Buffer.alloc(0));

/** Nothing if a log cannot hold the object. */
export function encodeRecord(key: string, body: Uint8Array): LogRecord | undefined {
  if (key.length > MAX_KEY_BYTES || body.length > MAX_BODY_BYTES) return undefined;
  const bytes = frame(key, body);
  return bytes.includes(MARKER, 1) ? undefined : { key, bytes };
}

/** The place of a record's body, if the record is written at `start`. */
export function placeOf({ key, bytes }: LogRecord, start: number): Place {
  return { key, offset: start + AT.key + key.length, size: bytes.length - AT.key - key.length };
}

/** A record, or a stretch of bytes that is none. */
interface Piece {
  readonly start: number;
  readonly end: number;
  /** Absent unless a head can be read. */
  readonly key?: string;
  /** Whether a write that was cut short, and so left zeros or nothing in some places, could look like this. */
  readonly mayBeTorn: boolean;
}

/** `bytes` reach from one marker, or the start of the log, to the next marker or the end. */
function piecesOf(bytes: Buffer, start: number): Piece[] {
  const rest = (from: number): Piece[] =>
    from < bytes.length
      ? [{ start: start + from, end: start + bytes.length, mayBeTorn: bytes[from] === 0 || bytes[from] === MARKER[0] }]
      : [];
  if (bytes.length < AT.key) return rest(0);
  const body = AT.key + bytes.readUInt16LE(AT.keySize);
  const headChecksum = crc32(bytes.subarray(AT.bodyChecksum, body));
  if (body > bytes.length || headChecksum !== bytes.readUInt32LE(AT.headChecksum)) return rest(0);
  const statedEnd = body + bytes.readUInt32LE(AT.bodySize);
  const end = Math.min(statedEnd, bytes.length);
  const isWhole = end === statedEnd && crc32(bytes.subarray(body, end)) === bytes.readUInt32LE(AT.bodyChecksum);
  return [{ start, end: start + end, key: bytes.toString("latin1", AT.key, body), mayBeTorn: !isWhole }, ...rest(end)];
}

async function readPieces(path: string): Promise<Piece[]> {
  const pieces: Piece[] = [];
  let [rest, restStart] = [Buffer.alloc(0), 0];
  await scanFileRange(path, (chunk) => {
    rest = Buffer.concat([rest, chunk]);
    for (let next = rest.indexOf(MARKER, 1); next >= 0; next = rest.indexOf(MARKER, 1)) {
      pieces.push(...piecesOf(rest.subarray(0, next), restStart));
      [rest, restStart] = [rest.subarray(next), restStart + next];
    }
  });
  // The zeros at the end are room for more records, and no part of any damage before them.
  const used = restStart + rest.findLastIndex((byte) => byte !== 0) + 1;
  const last = piecesOf(rest, restStart).map((piece) =>
    piece.key === undefined && piece.start < used ? { ...piece, end: used } : piece,
  );
  return [...pieces, ...last];
}

export interface LogContents {
  /** In the order of the file. A body is not vouched for: as with a file, its reader checks it. */
  readonly records: Place[];
  /** The stretches that held records, of which nothing tells the keys. */
  readonly unreadable: Omit<Place, "key">[];
  /** Where the next record goes. What follows is zeros, or a write that was cut short. */
  readonly end: number;
  readonly isSealed: boolean;
}

/** Reads a whole log, a chunk at a time. */
export async function readLog(path: string): Promise<LogContents> {
  const all = await readPieces(path);
  if (all.every(({ key }) => key === undefined)) {
    // A log is created with a seal, so this one has been overwritten or emptied.
    const size = all.at(-1)?.end ?? 0;
    return { records: [], unreadable: [{ offset: 0, size }], end: Math.max(size, SEAL.length + 1), isSealed: true };
  }
  // No crash explains a fault that comes before a seal, or before bytes that were never written.
  const lastCertain = all.findLastIndex(({ key, mayBeTorn }) => !key && !mayBeTorn);
  const firstTorn = all.findIndex(({ mayBeTorn }, index) => mayBeTorn && index > lastCertain);
  const pieces = firstTorn < 0 ? all : all.slice(0, firstTorn);
  const [records, unreadable]: [Place[], LogContents["unreadable"]] = [[], []];
  for (const { key, start, end } of pieces) {
    if (key) records.push({ key, offset: start + AT.key + key.length, size: end - start - AT.key - key.length });
    // A stretch as short as a seal held no object.
    else if (end - start > SEAL.length) unreadable.push({ offset: start, size: end - start });
  }
  return { records, unreadable, end: pieces.at(-1)?.end ?? 0, isSealed: pieces.at(-1)?.key === "" };
}
