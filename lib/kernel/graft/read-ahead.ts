import { on } from "node:events";
import { availableParallelism } from "node:os";
import { Worker } from "node:worker_threads";
import { at, sum } from "../common/collections.ts";
import type { Digest } from "../common/digest.ts";
import { READ_FLAGS } from "./source-folder.ts";

/** Fewer files than this do not repay the start of a thread. */
export const READ_AHEAD_MIN_FILES = 2000;
/** With a cold cache each waits for the disk. One core is left to the caller. */
const THREADS = Math.min(Math.max(availableParallelism() - 1, 1), 4);
const BATCH_FILES = 256;
/** Enough for the thread to go on reading while the caller works through a pack's worth. */
const BATCHES_AHEAD = 32;
const BATCH_BYTES = 2 * 2 ** 20;

export interface NamedFile {
  readonly path: string;
  readonly digest: Digest;
}

/** The size of each file of a batch, or -1 for one that was passed over. */
type Lengths = number[];

/** Runs in the thread from its own source text, so that it survives bundling. It can use nothing around it. */
function serve(): void {
  const { closeSync, openSync, readSync } = process.getBuiltinModule("node:fs");
  const { hash } = process.getBuiltinModule("node:crypto");
  const { parentPort, workerData } = process.getBuiltinModule("node:worker_threads");
  const { root, flags, batchBytes, slots, keepsBytes, hashes } = workerData;
  parentPort?.on("message", ([paths, digests, slot]: [string, string, number]) => {
    const scratch = new Uint8Array(slots, slot * batchBytes, batchBytes);
    let used = 0;
    const lengths = paths.split("\n").map((path, index) => {
      const room = batchBytes - used;
      let descriptor: number | undefined;
      try {
        descriptor = openSync(`${root}/${path}`, flags);
        const length = readSync(descriptor, scratch, used, room, 0);
        if (length === room) return -1;
        if (hashes && !digests.startsWith(hash("sha256", scratch.subarray(used, used + length)), 64 * index)) return -1;
        if (keepsBytes) used += length;
        return length;
      } catch {
        // The caller reads this file itself, and meets and names the fault.
        return -1;
      } finally {
        if (descriptor !== undefined) closeSync(descriptor);
      }
    });
    parentPort.postMessage(lengths);
  });
}

/** Each batch of the items, in order. Its bytes lie back to back, in memory that a later batch takes over. */
async function* hashOnThreads<Item>(
  root: string,
  items: readonly Item[],
  fileOf: (item: Item) => NamedFile,
  { keepsBytes, hashes }: { keepsBytes: boolean; hashes: boolean },
): AsyncGenerator<{ bytes: Buffer; lengths: Lengths }> {
  const slotCount = keepsBytes ? BATCHES_AHEAD : THREADS;
  const slotOf = (item: number): number => (item / BATCH_FILES) % slotCount;
  const slots = new SharedArrayBuffer(slotCount * BATCH_BYTES);
  const workerData = { root, flags: READ_FLAGS, batchBytes: BATCH_BYTES, slots, keepsBytes, hashes };
  const threads = Array.from({ length: THREADS }, () => {
    const worker = new Worker(`(${serve})()`, { eval: true, execArgv: [], workerData });
    const replies = on(worker, "message");
    worker.unref();
    return { worker, replies };
  });
  const threadOf = (item: number): (typeof threads)[number] => at(threads, (item / BATCH_FILES) % THREADS);
  let asked = 0;
  try {
    for (let start = 0; start < items.length; start += BATCH_FILES) {
      for (; asked < Math.min(items.length, start + BATCHES_AHEAD * BATCH_FILES); asked += BATCH_FILES) {
        const files = items.slice(asked, asked + BATCH_FILES).map(fileOf);
        threadOf(asked).worker.postMessage([
          files.map(({ path }) => path).join("\n"),
          files.map(({ digest }) => digest).join(""),
          slotOf(asked),
        ]);
      }
      const { worker, replies } = threadOf(start);
      // A thread keeps the process alive only while it is waited for, in case the caller walks away.
      worker.ref();
      const [lengths] = (await replies.next()).value as [Lengths];
      worker.unref();
      yield { bytes: Buffer.from(slots, slotOf(start) * BATCH_BYTES, BATCH_BYTES), lengths };
    }
  } finally {
    await Promise.all(threads.map(({ worker }) => worker.terminate()));
  }
}

/**
 * Reads and hashes small files on other threads, a little ahead of the caller. Yields the items in order, in
 * batches, each with its verified bytes, or with undefined where the caller must read the file itself. With
 * `lends`, the bytes last only until the next batch is asked for. Without `hashes`, they are not verified.
 */
export async function* readAhead<Item>(
  root: string,
  items: readonly Item[],
  fileOf: (item: Item) => NamedFile,
  { lends = false, hashes = true } = {},
): AsyncGenerator<[Item, Buffer | undefined][]> {
  if (items.length < READ_AHEAD_MIN_FILES) return yield items.map((item) => [item, undefined]);
  let next = 0;
  for await (const { bytes, lengths } of hashOnThreads(root, items, fileOf, { keepsBytes: true, hashes })) {
    const memory = lends
      ? bytes
      : Buffer.from(
          bytes.subarray(
            0,
            sum(lengths, (length) => Math.max(length, 0)),
          ),
        );
    let end = 0;
    yield lengths.map((length) => {
      const item = at(items, next++);
      if (length < 0) return [item, undefined];
      end += length;
      return [item, memory.subarray(end - length, end)];
    });
  }
}

/** The size of each small file that matches its digest, and -1 where the caller must look for itself. */
export async function verifiedSizes<Item>(
  root: string,
  items: readonly Item[],
  fileOf: (item: Item) => NamedFile,
  signal: AbortSignal,
): Promise<Int32Array> {
  const sizes = new Int32Array(items.length).fill(-1);
  if (items.length < READ_AHEAD_MIN_FILES) return sizes;
  let done = 0;
  for await (const { lengths } of hashOnThreads(root, items, fileOf, { keepsBytes: false, hashes: true })) {
    if (signal.aborted) break;
    sizes.set(lengths, done);
    done += lengths.length;
  }
  return sizes;
}
