import { existsSync, statSync } from "node:fs";
import { open, readdir } from "node:fs/promises";
import { join, relative, resolve } from "node:path";
import type { Readable } from "node:stream";
import { unlessMissing } from "../../kernel/errors/errno.ts";
import { failed } from "../../kernel/errors/errors.ts";
import { checkKey, checkPrefix, exactly } from "../../kernel/ports/object-rules.ts";
import type {
  ByteRange,
  KeyFilter,
  ListedObject,
  ObjectStore,
  PutOptions,
  Visit,
} from "../../kernel/ports/object-store.ts";
import { DurableWriter } from "./durable-writer.ts";
import { isLog, isTemporary, keyOfPath, pathOfKey } from "./file-names.ts";
import { CHUNK_BYTES, readFileRange, scanFileRange } from "./file-reads.ts";
import { filesBelow, holdsAnyFile, removeFiles, removeFolder, syncSubfolders } from "./files.ts";

const PURGE_ROUNDS = 10;

/**
 * A bucket as a folder with one file for each object. A missing folder is an empty bucket.
 * Unlike on S3, `a/b` and `a/b/c` cannot both be keys.
 */
export class FolderObjectStore implements ObjectStore {
  readonly root: string;
  protected readonly writer: DurableWriter;

  constructor(root: string) {
    this.root = resolve(root);
    this.writer = new DurableWriter(this.root);
  }

  async put(key: string, body: Uint8Array, options?: PutOptions): Promise<"written" | "exists"> {
    return this.writer.write(this.fileOf(key), body, options);
  }

  async putStream(key: string, body: AsyncIterable<Uint8Array>, size: number, signal?: AbortSignal): Promise<void> {
    await this.writer.write(this.fileOf(key), exactly(body, size), { signal });
  }

  async get(key: string, range?: ByteRange): Promise<Buffer | undefined> {
    return readFileRange(this.fileOf(key), range);
  }

  async scan(key: string, visit: Visit, range?: ByteRange): Promise<boolean> {
    return scanFileRange(this.fileOf(key), visit, range);
  }

  async getStream(key: string): Promise<Readable | undefined> {
    const file = await unlessMissing(open(this.fileOf(key), "r"));
    return file?.createReadStream({ highWaterMark: CHUNK_BYTES });
  }

  async copy(source: ObjectStore, sourceKey: string, key: string): Promise<boolean> {
    const target = this.fileOf(key);
    // Files never change in place, so a copy within a bucket is a hard link. A backup gets real bytes, so that damage
    // to the original cannot reach it.
    if (source instanceof FolderObjectStore && source.root === this.root) {
      return this.writer.link(this.fileOf(sourceKey), target);
    }
    const body = await source.getStream(sourceKey);
    if (!body) return false;
    await this.writer.write(target, body).finally(() => body.destroy());
    return true;
  }

  async list(prefix: string): Promise<ListedObject[]> {
    const folder = this.folderOf(prefix);
    const objects = (await filesBelow(folder)).flatMap((path) => {
      const stats =
        isTemporary(path) || isLog(path) ? undefined : statSync(join(folder, path), { throwIfNoEntry: false });
      return stats ? { key: prefix + keyOfPath(path), size: stats.size } : [];
    });
    return objects.sort((a, b) => (a.key < b.key ? -1 : 1));
  }

  async folders(prefix: string): Promise<string[]> {
    const folder = prefix === "" ? this.root : this.folderOf(prefix);
    const entries = (await unlessMissing(readdir(folder, { withFileTypes: true }))) ?? [];
    const names = await Promise.all(
      entries.map(async (entry) =>
        entry.isDirectory() && (await holdsAnyFile(join(folder, entry.name))) ? keyOfPath(entry.name) : [],
      ),
    );
    return names.flat().sort();
  }

  async purge(prefix: string, only?: KeyFilter): Promise<number> {
    const folder = this.folderOf(prefix);
    // A process that was killed may have removed files without syncing.
    if (only) await syncSubfolders(folder);
    let erased = 0;
    for (let round = 0; round < PURGE_ROUNDS; round++) {
      const paths = (await filesBelow(folder)).filter(
        (path) => !only || (!isLog(path) && only(prefix + keyOfPath(path))),
      );
      if (paths.length === 0 && (only || round > 0)) return erased;
      erased += paths.length;
      await (only ? removeFiles(folder, paths) : removeFolder(folder));
      this.writer.forgetFolders();
    }
    throw failed("purge_incomplete", `Files keep appearing in ${folder}.`);
  }

  async erase(keys: readonly string[]): Promise<void> {
    const paths = keys.map((key) => relative(this.root, this.fileOf(key)));
    await removeFiles(this.root, paths);
    if (paths.some((path) => existsSync(join(this.root, path))))
      throw failed("purge_incomplete", `Files keep appearing in ${this.root}.`);
  }

  protected fileOf(key: string): string {
    checkKey(key);
    return `${this.root}/${pathOfKey(key)}`;
  }

  private folderOf(prefix: string): string {
    checkPrefix(prefix);
    return this.fileOf(prefix.slice(0, -1));
  }
}
