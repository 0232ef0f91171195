import { closeSync, constants, type Dirent, fstatSync, opendirSync, openSync, readSync, type Stats } from "node:fs";
import { open } from "node:fs/promises";
import { resolve } from "node:path";
import { failed } from "../errors/errors.ts";
import { refusal } from "./refusal.ts";

// A name can turn into a link or a FIFO after it was listed. These flags neither follow the one nor wait on the other.
export const READ_FLAGS = constants.O_RDONLY | constants.O_NOFOLLOW | constants.O_NONBLOCK;
const CHUNK_BYTES = 2 ** 20;

const LINK = "It is a symbolic link.";
const NOT_A_FILE = "It is not a regular file.";
const NOT_A_DIRECTORY = "It is not a directory.";
const CAUSES: Readonly<Record<string, string>> = {
  ENOENT: "It is absent.",
  EACCES: "There is no permission to read it.",
  ELOOP: LINK,
  ENOTDIR: NOT_A_DIRECTORY,
};

function explain(error: unknown, path: string): unknown {
  const { code, syscall } = error as NodeJS.ErrnoException;
  if (!code || !syscall) return error;
  const cause = CAUSES[code];
  if (cause) return refusal("unreadable_entry", path, cause);
  return failed("read_failed", `${JSON.stringify(path)} could not be read (${code}).`, { cause: error });
}

export function assertEntryType(entry: Dirent | Stats, path: string, type: "file" | "directory"): void {
  if (entry.isSymbolicLink()) throw refusal("unreadable_entry", path, LINK);
  if (type === "file" && !entry.isFile()) throw refusal("unreadable_entry", path, NOT_A_FILE);
  if (type === "directory" && !entry.isDirectory()) throw refusal("unreadable_entry", path, NOT_A_DIRECTORY);
}

/** Read-only access to a folder that someone else made. Paths are relative to it, and every fault names its file. */
export class SourceFolder {
  readonly root: string;

  constructor(root: string) {
    this.root = resolve(root);
  }

  *entries(path = ""): Generator<Dirent> {
    try {
      const directory = opendirSync(`${this.root}/${path}`, { bufferSize: 1024 });
      try {
        for (let entry = directory.readSync(); entry; entry = directory.readSync()) yield entry;
      } finally {
        directory.closeSync();
      }
    } catch (error) {
      throw explain(error, `${this.root}/${path}`);
    }
  }

  size(path: string): number {
    return this.#withFile(path, (_, size) => size);
  }

  /** `lengthFor` sees the file's size before any memory is taken, and says how much to read, or throws. */
  read(path: string, lengthFor: (size: number) => number): Buffer {
    return this.#withFile(path, (descriptor, size) => {
      const bytes = Buffer.allocUnsafe(lengthFor(size));
      let filled = 0;
      while (filled < bytes.length) {
        const count = readSync(descriptor, bytes, filled, bytes.length - filled, filled);
        if (count === 0) return bytes.subarray(0, filled);
        filled += count;
      }
      return bytes;
    });
  }

  async *stream(path: string): AsyncGenerator<Uint8Array> {
    try {
      const file = await open(`${this.root}/${path}`, READ_FLAGS);
      try {
        if (!(await file.stat()).isFile()) throw refusal("unreadable_entry", path, NOT_A_FILE);
        yield* file.createReadStream({ highWaterMark: CHUNK_BYTES });
      } finally {
        await file.close();
      }
    } catch (error) {
      throw explain(error, `${this.root}/${path}`);
    }
  }

  #withFile<Result>(path: string, use: (descriptor: number, size: number) => Result): Result {
    try {
      const descriptor = openSync(`${this.root}/${path}`, READ_FLAGS);
      try {
        const stats = fstatSync(descriptor);
        if (!stats.isFile()) throw refusal("unreadable_entry", path, NOT_A_FILE);
        return use(descriptor, stats.size);
      } finally {
        closeSync(descriptor);
      }
    } catch (error) {
      throw explain(error, `${this.root}/${path}`);
    }
  }
}
