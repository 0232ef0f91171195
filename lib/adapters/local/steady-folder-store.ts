import type { Stats } from "node:fs";
import { LRUCache } from "lru-cache";
import type { ByteRange } from "../../kernel/ports/object-store.ts";
import { isSameFile, statOf } from "./file-reads.ts";
import { FolderObjectStore } from "./folder-object-store.ts";

const REMEMBERED_BYTES = 4 * 2 ** 20;
const LARGEST_REMEMBERED_BYTES = 2 ** 16;
/** A file's times advance in ticks, of up to two seconds on some file systems. A change within one may not show. */
const tickOf = ({ ctimeMs }: Stats): number => (ctimeMs % 1000 === 0 ? 2000 : 20);

/**
 * A folder from which the same small files are read again and again, as the witness's newest entry is by every call. It
 * looks at the file each time, and reads it only if it may have changed.
 */
export class SteadyFolderStore extends FolderObjectStore {
  readonly #known = new LRUCache<string, { readonly file: Stats; readonly bytes: Buffer }>({
    maxSize: REMEMBERED_BYTES,
    sizeCalculation: ({ bytes }) => bytes.length + 500,
  });

  override async get(key: string, range?: ByteRange): Promise<Buffer | undefined> {
    if (range) return super.get(key, range);
    const [now, file, known] = [Date.now(), this.#look(key), this.#known.get(key)];
    if (known && isSameFile(file, known.file)) return Buffer.from(known.bytes);
    const bytes = await super.get(key);
    const isSteady = file && now - file.ctimeMs > tickOf(file);
    if (isSteady && bytes && bytes.length < LARGEST_REMEMBERED_BYTES) {
      this.#known.set(key, { file, bytes: Buffer.from(bytes) });
    } else this.#known.delete(key);
    return bytes;
  }

  /** Any fault is left for the read to report. */
  #look(key: string): Stats | undefined {
    try {
      return statOf(this.fileOf(key));
    } catch {
      return undefined;
    }
  }
}
