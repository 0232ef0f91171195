import { addAbortListener } from "node:events";
import { closeSync, existsSync, linkSync, mkdirSync, openSync, renameSync, rmSync, write, writeSync } from "node:fs";
import { type FileHandle, link, open, writeFile } from "node:fs/promises";
import { dirname, join } from "node:path";
import { promisify } from "node:util";
import pRetry from "p-retry";
import { hasErrno, unlessMissing } from "../../kernel/errors/errno.ts";
import { temporaryName } from "./file-names.ts";
import { DIRECT_BYTES } from "./file-reads.ts";
import { PRIVATE_FILE, PRIVATE_FOLDER, syncFile, syncFolder } from "./files.ts";

export interface WriteOptions {
  readonly ifAbsent?: boolean;
  readonly signal?: AbortSignal;
}

type FileBody = Uint8Array | AsyncIterable<Uint8Array>;
type WriteOutcome = "written" | "exists";

const writeInPool = promisify(write);

const REMEMBERED_FOLDERS = 10_000;

/** Puts whole files in place below a root. When a write resolves, the file and every folder above it are synced. */
export class DurableWriter {
  private readonly root: string;
  /**
   * The folders that this writer has synced. Another that exists may have been made by a concurrent write and not yet
   * synced.
   */
  private readonly syncedFolders = new Map<string, Promise<void>>();

  constructor(root: string) {
    this.root = root;
  }

  async write(path: string, body: FileBody, options: WriteOptions = {}): Promise<WriteOutcome> {
    const place = (): Promise<WriteOutcome> =>
      this.place(path, (temporary) => fill(temporary, body, options.signal), options);
    // A stream cannot be read twice.
    return body instanceof Uint8Array ? despitePurges(place) : place();
  }

  /** Gives a file a second name. False if the source is absent. */
  link(source: string, path: string): Promise<boolean> {
    return despitePurges(async () => {
      const original = await unlessMissing(open(source, "r"));
      if (!original) return false;
      await original.close();
      await this.place(path, (temporary) => link(source, temporary), {});
      return true;
    });
  }

  /** To be called when folders have been removed. */
  forgetFolders(): void {
    this.syncedFolders.clear();
  }

  private async place(
    path: string,
    create: (temporary: string) => Promise<void>,
    { ifAbsent, signal }: WriteOptions,
  ): Promise<WriteOutcome> {
    signal?.throwIfAborted();
    const folder = dirname(path);
    if (this.syncedFolders.size > REMEMBERED_FOLDERS || (this.syncedFolders.has(folder) && !existsSync(folder))) {
      this.forgetFolders();
    }
    let outcome: WriteOutcome = "exists";
    try {
      await this.prepare(folder);
      if (!(ifAbsent && existsSync(path))) {
        // Beside its target, so that whatever purges the key also takes what a crash left.
        const temporary = join(folder, temporaryName());
        try {
          await create(temporary);
          signal?.throwIfAborted();
          outcome = publish(temporary, path, ifAbsent);
        } finally {
          rmSync(temporary, { force: true });
        }
      }
      // Sync even if the file existed: the caller is about to rely on another write, which may not be synced yet.
      await syncFolder(folder);
    } catch (error) {
      this.forgetFolders();
      throw error;
    }
    return outcome;
  }

  private prepare(folder: string): Promise<void> {
    const prepared = this.syncedFolders.get(folder) ?? this.makeFolder(folder);
    this.syncedFolders.set(folder, prepared);
    return prepared;
  }

  private async makeFolder(folder: string): Promise<void> {
    const parent = dirname(folder);
    if (folder !== this.root) await this.prepare(parent);
    const firstMade = mkdirSync(folder, { recursive: true, mode: PRIVATE_FOLDER });
    for (let made = folder; made.length >= (firstMade ?? folder).length; made = dirname(made)) {
      await syncFolder(dirname(made));
    }
  }
}

/** Retries a write whose folder a purge has just removed. As on S3, the write then lands after the purge. */
function despitePurges<T>(write: () => Promise<T>): Promise<T> {
  return pRetry(write, { retries: 4, minTimeout: 0, shouldRetry: ({ error }) => hasErrno(error, "ENOENT") });
}

/** Only the calls that wait for the disk go to Node's thread pool. The trip there takes longer than any of the others. */
async function fill(temporary: string, body: FileBody, signal: AbortSignal | undefined): Promise<void> {
  if (!(body instanceof Uint8Array)) return fillFromStream(temporary, body, signal);
  const file = openSync(temporary, "wx", PRIVATE_FILE);
  try {
    // `writeFile` would cut a pack into 512 KiB calls.
    for (let written = 0; written < body.length; ) {
      written +=
        body.length <= DIRECT_BYTES
          ? writeSync(file, body, written)
          : (await writeInPool(file, body, written)).bytesWritten;
    }
    await syncFile(file);
  } finally {
    closeSync(file);
  }
}

async function fillFromStream(
  temporary: string,
  body: AsyncIterable<Uint8Array>,
  signal: AbortSignal | undefined,
): Promise<void> {
  const file = await open(temporary, "wx", PRIVATE_FILE);
  try {
    await writeStream(file, body, signal);
    await file.sync();
  } finally {
    await file.close();
  }
}

/** `writeFile` looks at its signal only between chunks, and a stalled body has no next one. */
function writeStream(
  file: FileHandle,
  body: AsyncIterable<Uint8Array>,
  signal: AbortSignal | undefined,
): Promise<void> {
  return new Promise((resolve, reject) => {
    const listener = signal && addAbortListener(signal, () => reject(signal.reason));
    writeFile(file, body, { signal })
      .then(resolve, reject)
      .finally(() => listener?.[Symbol.dispose]());
  });
}

function publish(temporary: string, path: string, ifAbsent: boolean | undefined): WriteOutcome {
  try {
    (ifAbsent ? linkSync : renameSync)(temporary, path);
    return "written";
  } catch (error) {
    if (ifAbsent && hasErrno(error, "EEXIST")) return "exists";
    throw error;
  }
}
