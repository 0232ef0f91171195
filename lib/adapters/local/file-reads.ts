// A trip through Node's thread pool takes longer than opening a file and reading a little of it, so those calls are made
// directly. Only large reads go to the pool.

import { closeSync, fstatSync, openSync, read, readSync, type Stats, statSync } from "node:fs";
import { setImmediate } from "node:timers/promises";
import { promisify } from "node:util";
import { borrow, giveBack } from "../../kernel/common/scratch.ts";
import { unlessMissing } from "../../kernel/errors/errno.ts";
import { failed } from "../../kernel/errors/errors.ts";
import type { ByteRange, Visit } from "../../kernel/ports/object-store.ts";

export const CHUNK_BYTES = 2 ** 20;
/** Up to this many bytes are read or written without the thread pool. */
export const DIRECT_BYTES = 2 ** 18;
/** Node reads less than 2 GiB in one call. */
const READ_BYTES = 2 ** 30;

const READS_PER_TURN = 16;

const readInPool = promisify(read);
let reads = 0;

/** To be awaited before each direct read. A caller that reads in a loop would otherwise never let anything else run. */
export function restBetweenReads(): Promise<void> | undefined {
  return ++reads % READS_PER_TURN === 0 ? setImmediate() : undefined;
}

export const statOf = (path: string): Stats | undefined => statSync(path, { throwIfNoEntry: false });

/** Whether two looks at a path show no change. A file that is absent both times has not changed. */
export function isSameFile(a: Stats | undefined, b: Stats | undefined): boolean {
  return a?.ino === b?.ino && a?.size === b?.size && a?.ctimeMs === b?.ctimeMs;
}

/** The part of a range that an object of this size has. */
export function clamp(range: ByteRange | undefined, size: number): ByteRange {
  const { offset, length } = range ?? { offset: 0, length: size };
  return { offset, length: Math.max(0, Math.min(length, size - offset)) };
}

/** Gives nothing if the file is absent. `use` gets the part of the range that the file has. */
async function withFile<T>(
  path: string,
  range: ByteRange | undefined,
  use: (file: number, range: ByteRange) => Promise<T>,
): Promise<T | undefined> {
  await restBetweenReads();
  let file: number;
  try {
    // Most absent files are found so here, which spares the cost of an error.
    if (!statOf(path)) return undefined;
    file = openSync(path, "r");
  } catch (error) {
    return unlessMissing(Promise.reject(error));
  }
  try {
    return await use(file, clamp(range, fstatSync(file).size));
  } finally {
    closeSync(file);
  }
}

async function readInto(file: number, bytes: Buffer, position: number): Promise<Buffer> {
  for (let filled = 0; filled < bytes.length; ) {
    const call = [file, bytes, filled, Math.min(bytes.length - filled, READ_BYTES), position + filled] as const;
    const bytesRead = bytes.length <= DIRECT_BYTES ? readSync(...call) : (await readInPool(...call)).bytesRead;
    if (bytesRead === 0) throw failed("bad_body", "A file shrank while it was being read.");
    filled += bytesRead;
  }
  return bytes;
}

export function readFileRange(path: string, range?: ByteRange): Promise<Buffer | undefined> {
  return withFile(path, range, (file, { offset, length }) => readInto(file, Buffer.allocUnsafe(length), offset));
}

/** Shows the bytes to `visit` a chunk at a time. False if the file is absent. */
export async function scanFileRange(path: string, visit: Visit, range?: ByteRange): Promise<boolean> {
  const scan = async (file: number, { offset, length }: ByteRange): Promise<true> => {
    const memory = borrow(Math.min(length, CHUNK_BYTES));
    for (let seen = 0; seen < length; seen += CHUNK_BYTES) {
      visit(await readInto(file, memory.subarray(0, Math.min(length - seen, CHUNK_BYTES)), offset + seen), seen);
    }
    giveBack(memory);
    return true;
  };
  return (await withFile(path, range, scan)) ?? false;
}
