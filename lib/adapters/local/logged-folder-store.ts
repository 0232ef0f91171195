import { existsSync } from "node:fs";
import { readdir } from "node:fs/promises";
import { join } from "node:path";
import { Readable } from "node:stream";
import { at, groupBy } from "../../kernel/common/collections.ts";
import { unlessMissing } from "../../kernel/errors/errno.ts";
import { checkKey, checkPrefix } from "../../kernel/ports/object-rules.ts";
import type {
  ByteRange,
  KeyFilter,
  ListedObject,
  ObjectStore,
  PutOptions,
  Visit,
} from "../../kernel/ports/object-store.ts";
import { IMAGES_ROOT } from "../../storage/layout.ts";
import { AppendLogs } from "./append-logs.ts";
import { keyOfPath, LOG_NAME, pathOfKey } from "./file-names.ts";
import { FolderObjectStore } from "./folder-object-store.ts";
import { encodeRecord } from "./log-format.ts";
import { KeyedQueue } from "./queues.ts";

const IMAGE = new RegExp(`^${IMAGES_ROOT}[^/]+/[^/]+/`);
/** The folders of an image that everyday writes add to. */
const LOGGED = new RegExp(`${IMAGE.source}(?=(?:tail|claims|times|rosters)/)`);

/** An image's log, and a key or prefix relative to that image. */
interface InLog {
  readonly image: string;
  readonly path: string;
  readonly key: string;
}

/**
 * The content bucket as a folder. The small objects of everyday writes are appended to one log in their image's folder,
 * which is several times quicker than making a durable file. Any of their keys may be a file instead: if it is large or
 * streamed, replaces an object, or comes from an earlier version.
 */
export class LoggedFolderStore extends FolderObjectStore {
  readonly #logs = new AppendLogs(this.writer);
  /** Writes to one key take turns, so a condition holds across the log and the files. */
  readonly #writes = new KeyedQueue();

  override async put(key: string, body: Uint8Array, options: PutOptions = {}): Promise<"written" | "exists"> {
    const log = this.#logOf(key);
    if (!log) return super.put(key, body, options);
    return this.#writes.run(key, async () => {
      options.signal?.throwIfAborted();
      const record = existsSync(this.fileOf(key)) ? undefined : encodeRecord(log.key, body);
      if (record && (await this.#logs.append(log.path, record, options.signal)) === "written") return "written";
      if (options.ifAbsent && (record || (await this.#holds(log)))) return "exists";
      return this.#replacing(log, super.put(key, body, options));
    });
  }

  override putStream(key: string, body: AsyncIterable<Uint8Array>, size: number, signal?: AbortSignal): Promise<void> {
    return this.#writeFile(key, () => super.putStream(key, body, size, signal));
  }

  override async get(key: string, range?: ByteRange): Promise<Buffer | undefined> {
    return (await this.#readLogged(key, range)) ?? super.get(key, range);
  }

  override async scan(key: string, visit: Visit, range?: ByteRange): Promise<boolean> {
    const bytes = await this.#readLogged(key, range);
    if (!bytes) return super.scan(key, visit, range);
    if (bytes.length > 0) visit(bytes, 0);
    return true;
  }

  override async getStream(key: string): Promise<Readable | undefined> {
    const bytes = await this.#readLogged(key);
    return bytes ? Readable.from([bytes], { objectMode: false }) : super.getStream(key);
  }

  override async copy(source: ObjectStore, sourceKey: string, key: string): Promise<boolean> {
    const logged = source instanceof LoggedFolderStore ? await source.#readLogged(sourceKey) : undefined;
    if (!logged) return this.#writeFile(key, () => super.copy(source, sourceKey, key));
    await this.put(key, logged);
    return true;
  }

  override async list(prefix: string): Promise<ListedObject[]> {
    const logs = await this.#logsWithin(prefix);
    const logged: ListedObject[][] = [];
    for (const log of logs) logged.push(await this.#listLog(log));
    const files = await super.list(prefix);
    if (files.length === 0 && logged.length <= 1) return logged[0] ?? [];
    const objects = new Map([...files, ...logged.flat()].map((object) => [object.key, object]));
    return [...objects.values()].sort((a, b) => (a.key < b.key ? -1 : 1));
  }

  override async folders(prefix: string): Promise<string[]> {
    const names = new Set(await super.folders(prefix));
    // Above an image, its log counts as any file does.
    for (const log of IMAGE.test(prefix) ? await this.#logsWithin(prefix) : []) {
      for (const { key } of await this.#listLog(log)) {
        const slash = key.indexOf("/", prefix.length);
        if (slash >= 0) names.add(key.slice(prefix.length, slash));
      }
    }
    return [...names].sort();
  }

  /** A log that goes whole counts as one thing. */
  override async purge(prefix: string, only?: KeyFilter): Promise<number> {
    let erased = 0;
    for (const log of await this.#logsWithin(prefix)) {
      if (only || log.key !== "") {
        erased += await this.#remove(log, (key) => key.startsWith(log.key) && (only?.(log.image + key) ?? true));
      } else if (await this.#logs.delete(log.path)) erased++;
    }
    return erased + (await super.purge(prefix, only));
  }

  override async erase(keys: readonly string[]): Promise<void> {
    const logged = keys.flatMap((key) => this.#logOf(key) ?? []);
    for (const together of groupBy(logged, ({ path }) => path).values()) {
      const doomed = new Set(together.map(({ key }) => key));
      await this.#remove(at(together, 0), (key) => doomed.has(key));
    }
    await super.erase(keys);
  }

  #inLog(image: string, keyOrPrefix: string): InLog {
    return { image, path: `${this.root}/${pathOfKey(image)}${LOG_NAME}`, key: keyOrPrefix.slice(image.length) };
  }

  /** Nothing for a key that is always a file. */
  #logOf(key: string): InLog | undefined {
    checkKey(key);
    const image = LOGGED.exec(key)?.[0];
    return image ? this.#inLog(image, key) : undefined;
  }

  /** The logs that can have keys below a prefix. */
  async #logsWithin(prefix: string): Promise<InLog[]> {
    checkPrefix(prefix);
    const image = IMAGE.exec(prefix)?.[0];
    if (image) return image === prefix || LOGGED.test(prefix) ? [this.#inLog(image, prefix)] : [];
    if (!prefix.startsWith(IMAGES_ROOT)) return [];
    const entries = (await unlessMissing(readdir(join(this.root, pathOfKey(prefix)), { withFileTypes: true }))) ?? [];
    const folders = entries.filter((entry) => entry.isDirectory()).map(({ name }) => `${prefix}${keyOfPath(name)}/`);
    return (await Promise.all(folders.map((folder) => this.#logsWithin(folder)))).flat();
  }

  async #holds({ path, key }: InLog): Promise<boolean> {
    return (await this.#logs.index(path)).find(key) !== undefined;
  }

  async #listLog({ image, path, key: prefix }: InLog): Promise<ListedObject[]> {
    return (await this.#logs.index(path)).below(prefix).map((place) => {
      place.listed ??= { key: image + place.key, size: place.size };
      return place.listed;
    });
  }

  #readLogged(key: string, range?: ByteRange): Promise<Buffer | undefined> | undefined {
    const log = this.#logOf(key);
    return log && this.#logs.read(log.path, log.key, range);
  }

  #remove({ image, path }: InLog, isDoomed: KeyFilter): Promise<number> {
    return this.#logs.remove(path, isDoomed, (key, body) => super.put(image + key, body));
  }

  async #writeFile<T>(key: string, write: () => Promise<T>): Promise<T> {
    const log = this.#logOf(key);
    return log ? this.#writes.run(key, () => this.#replacing(log, write())) : write();
  }

  /** A record hides a file with the same key, so the file takes its place at the moment when the record goes. */
  async #replacing<T>(log: InLog, writingFile: Promise<T>): Promise<T> {
    const outcome = await writingFile;
    if (outcome !== false && (await this.#holds(log))) await this.#remove(log, (key) => key === log.key);
    return outcome;
  }
}
