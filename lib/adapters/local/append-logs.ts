import { closeSync, fdatasync, fdatasyncSync, fstatSync, ftruncateSync, openSync, readSync, writeSync } from "node:fs";
import { basename, dirname } from "node:path";
import { setImmediate } from "node:timers/promises";
import { promisify } from "node:util";
import { LRUCache } from "lru-cache";
import { sum } from "../../kernel/common/collections.ts";
import { hasErrno } from "../../kernel/errors/errno.ts";
import { failed } from "../../kernel/errors/errors.ts";
import type { ByteRange } from "../../kernel/ports/object-store.ts";
import { UNREADABLE_FOLDER } from "../../storage/layout.ts";
import type { DurableWriter } from "./durable-writer.ts";
import { clamp, readFileRange, restBetweenReads, statOf } from "./file-reads.ts";
import { removeFiles } from "./files.ts";
import { encodeRecord, type LogRecord, placeOf, readLog, SEAL } from "./log-format.ts";
import { LogIndex } from "./log-index.ts";
import { GroupRunner, KeyedQueue } from "./queues.ts";

const REMEMBERED_KEYS = 200_000;
/** An index without keys takes the memory of this many. */
const KEYS_PER_INDEX = 8;
/** A sync is quicker if the file need not grow, so a log grows ahead of its records, by zeros. */
const MAX_ZEROS = 2 ** 18;
const BLOCK_BYTES = 4096;
/** While syncs take less than this, one for a few records is made without the thread pool, which would add a fifth to its time. */
const QUICK_SYNC_MILLISECONDS = 1;
const FEW_RECORDS = 4;
const TRIES = 5;

const syncInPool = promisify(fdatasync);

interface Append {
  readonly record: LogRecord;
  readonly signal: AbortSignal | undefined;
  /** Absent if the signal came first. */
  outcome?: "written" | "exists" | undefined;
}

interface Read {
  readonly key: string;
  readonly range: ByteRange | undefined;
  bytes?: Buffer | undefined;
}

function writeAll(file: number, bytes: Buffer, position: number): void {
  for (let done = 0; done < bytes.length; ) done += writeSync(file, bytes, done, bytes.length - done, position + done);
}

/**
 * The logs of one bucket, each named by its path. No file stays open between calls, and each call first looks whether
 * the file is still the one that it knows.
 */
export class AppendLogs {
  readonly #writer: DurableWriter;
  readonly #indexes = new LRUCache<string, LogIndex>({ maxSize: REMEMBERED_KEYS });
  /** Whatever loads or changes a log has it alone. */
  readonly #queue = new KeyedQueue();
  readonly #appends = new GroupRunner<Append>(
    (group, path) => this.#appendGroup(path, group),
    setImmediate,
    this.#queue,
  );
  readonly #reads = new GroupRunner<Read>(
    (group, path) => this.#readGroup(path, group),
    async () => restBetweenReads(),
  );
  #lastSyncMilliseconds = 0;

  constructor(writer: DurableWriter) {
    this.#writer = writer;
  }

  /** It has only what is durable. */
  index(path: string): LogIndex | Promise<LogIndex> {
    return this.#knownIndex(path) ?? this.#queue.run(path, () => this.#load(path));
  }

  /** Concurrent reads open the file once. */
  async read(path: string, key: string, range?: ByteRange): Promise<Buffer | undefined> {
    const read: Read = { key, range };
    await this.#reads.add(read, path);
    return read.bytes;
  }

  /**
   * Adds a record unless the log has its key, and resolves once it is durable. Concurrent appends, which must differ in
   * their keys, share one write and one sync.
   */
  async append(path: string, record: LogRecord, signal?: AbortSignal): Promise<"written" | "exists"> {
    const append: Append = { record, signal };
    await this.#appends.add(append, path);
    if (append.outcome) return append.outcome;
    throw signal?.reason;
  }

  /**
   * Removes the bytes of the keys that pass, by rewriting the log, and gives their number. `keep` must store an object
   * that is to stay and fits no record.
   */
  remove(path: string, isDoomed: (key: string) => boolean, keep: Keep): Promise<number> {
    return this.#queue.run(path, async () => {
      const places = (await this.#load(path)).below("");
      const kept = places.filter(({ key }) => !isDoomed(key));
      if (kept.length === places.length) return 0;
      async function* records(): AsyncGenerator<Buffer> {
        yield SEAL;
        for (const { key, offset, size } of kept) {
          const body = await readFileRange(path, { offset, length: size });
          if (!body) throw changing(path);
          const record = encodeRecord(key, body);
          if (record) yield record.bytes;
          else await keep(key, body);
        }
        yield SEAL;
      }
      await (kept.length > 0 ? this.#writer.write(path, records()) : this.#unlink(path));
      this.#indexes.delete(path);
      return places.length - kept.length;
    });
  }

  /** Deletes a log without reading it. False if there is none. */
  delete(path: string): Promise<boolean> {
    return this.#queue.run(path, () => this.#unlink(path));
  }

  async #unlink(path: string): Promise<boolean> {
    this.#indexes.delete(path);
    if (!statOf(path)) return false;
    await removeFiles(dirname(path), [basename(path)]);
    return true;
  }

  #knownIndex(path: string): LogIndex | undefined {
    const index = this.#indexes.get(path);
    return index?.describes(statOf(path)) ? index : undefined;
  }

  #remember(path: string, index: LogIndex): LogIndex {
    // The cache weighs a value only when it is new.
    this.#indexes.delete(path);
    this.#indexes.set(path, index, { size: Math.min(index.size + KEYS_PER_INDEX, REMEMBERED_KEYS) });
    return index;
  }

  async #load(path: string): Promise<LogIndex> {
    const known = this.#knownIndex(path);
    if (known) return known;
    return this.#untilSteady(path, async () => {
      const file = statOf(path);
      if (!file) return { result: this.#remember(path, new LogIndex([], 0, undefined)) };
      const { records, unreadable, end, isSealed } = await readLog(path);
      const damage = unreadable.map((place) => ({ ...place, key: UNREADABLE_FOLDER + place.offset }));
      const index = new LogIndex([...records, ...damage], end, file);
      return this.#withFile(path, index, "r", async (descriptor) => {
        // A process that was killed may have written records without syncing them.
        if (!isSealed) await syncInPool(descriptor);
        return { result: this.#remember(path, index) };
      });
    });
  }

  #readGroup(path: string, group: readonly Read[]): Promise<void> {
    return this.#untilSteady<void>(path, async () => {
      const index = await this.index(path);
      for (const read of group) read.bytes = undefined;
      if (!group.some(({ key }) => index.find(key))) return { result: undefined };
      return this.#withFile(path, index, "r", async (file) => {
        for (const read of group) {
          const place = index.find(read.key);
          if (!place) continue;
          const { offset, length } = clamp(read.range, place.size);
          read.bytes = Buffer.allocUnsafe(length);
          if (readSync(file, read.bytes, 0, length, place.offset + offset) < length) return undefined;
        }
        return { result: undefined };
      });
    });
  }

  #appendGroup(path: string, group: readonly Append[]): Promise<void> {
    return this.#untilSteady<void>(path, async () => {
      const index = await this.#prepare(path);
      if (!index) return undefined;
      for (const append of group) {
        append.outcome = append.signal?.aborted ? undefined : index.find(append.record.key) ? "exists" : "written";
      }
      const records = group.filter(({ outcome }) => outcome === "written").map(({ record }) => record);
      return this.#withFile(path, index, "r+", async (file) =>
        records.length > 0 ? this.#write(path, file, index, records) : { result: undefined },
      );
    });
  }

  /** Creates the log, or cuts off its torn end. Gives nothing if it was deleted meanwhile. */
  async #prepare(path: string): Promise<LogIndex | undefined> {
    const known = this.#indexes.get(path);
    if (known?.isPrepared) return known;
    await this.#writer.write(path, SEAL, { ifAbsent: true });
    const index = await this.#load(path);
    return this.#withFile(path, index, "r+", async (file) => {
      if (index.file?.size !== index.end) {
        ftruncateSync(file, index.end);
        index.file = fstatSync(file);
        // Otherwise a second crash could leave parts of two writes mixed.
        await syncInPool(file);
      }
      index.isPrepared = true;
      return index;
    });
  }

  async #write(path: string, file: number, index: LogIndex, records: LogRecord[]): Promise<Steady<void>> {
    const sealAt = index.end + sum(records, ({ bytes }) => bytes.length);
    const end = sealAt + SEAL.length;
    const hasRoom = end <= (index.file?.size ?? 0);
    const writeEnd = hasRoom ? sealAt : Math.ceil((end + Math.min(end, MAX_ZEROS)) / BLOCK_BYTES) * BLOCK_BYTES;
    try {
      writeAll(
        file,
        Buffer.concat(
          records.map(({ bytes }) => bytes),
          writeEnd - index.end,
        ),
        index.end,
      );
      index.file = fstatSync(file);
      await this.#sync(file, records.length);
      // If the log was deleted or replaced meanwhile, the records went to a file that nobody will read.
      if (!index.describes(statOf(path))) {
        this.#indexes.delete(path);
        return undefined;
      }
      writeAll(file, SEAL, sealAt);
      index.file = fstatSync(file);
    } catch (error) {
      this.#indexes.delete(path);
      ftruncateSync(file, index.end);
      throw error;
    }
    for (const record of records) {
      index.add(placeOf(record, index.end));
      index.end += record.bytes.length;
    }
    index.end = end;
    this.#remember(path, index);
    return { result: undefined };
  }

  async #sync(file: number, records: number): Promise<void> {
    const start = performance.now();
    const isAlone = records <= FEW_RECORDS && this.#queue.size === 1;
    if (isAlone && this.#lastSyncMilliseconds < QUICK_SYNC_MILLISECONDS) fdatasyncSync(file);
    else await syncInPool(file);
    this.#lastSyncMilliseconds = performance.now() - start;
  }

  /** Gives nothing unless the file is as the index describes it. */
  async #withFile<T>(
    path: string,
    index: LogIndex,
    flags: "r" | "r+",
    use: (file: number) => Promise<T>,
  ): Promise<T | undefined> {
    let file: number | undefined;
    try {
      file = openSync(path, flags);
      if (index.describes(fstatSync(file))) return await use(file);
    } catch (error) {
      if (!hasErrno(error, "ENOENT")) throw error;
    } finally {
      if (file !== undefined) closeSync(file);
    }
    if (this.#indexes.peek(path) === index) this.#indexes.delete(path);
    return undefined;
  }

  /** Repeats a step while it finds that the log has changed under it. */
  async #untilSteady<T>(path: string, step: () => Promise<Steady<T>>): Promise<T> {
    for (let tries = 0; tries < TRIES; tries++) {
      const outcome = await step();
      if (outcome) return outcome.result;
    }
    throw changing(path);
  }
}

/** Absent if the log changed under a step. */
type Steady<T> = { readonly result: T } | undefined;

type Keep = (key: string, body: Buffer) => Promise<unknown>;

const changing = (path: string): Error => failed("bad_body", `Another program keeps changing ${path}.`);
