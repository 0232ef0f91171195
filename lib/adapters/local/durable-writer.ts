import { addAbortListener } from "node:events";
import { closeSync, existsSync, linkSync, mkdirSync, openSync, renameSync, rmSync, write, writeSync } from "node:fs";
import { type FileHandle, link, open, writeFile } from "node:fs/promises";
import { dirname, join } from "node:path";
import { promisify } from "node:util";
import { hasErrno, unlessMissing } from "../../kernel/errors/errno.ts";
import { temporaryName } from "./file-names.ts";
import { DIRECT_BYTES } from "./file-reads.ts";
import { PRIVATE_FILE, PRIVATE_FOLDER, syncFile, syncFolder } from "./files.ts";

export interface WriteOptions {
  readonly ifAbsent?: boolean;
  readonly signal?: AbortSignal;
}

type Body = Uint8Array | AsyncIterable<Uint8Array>;
type Outcome = "written" | "exists";

const writeInPool = promisify(write);

const REMEMBERED_FOLDERS = 10_000;
const ATTEMPTS = 5;

/** Puts whole files in place below a root. When a write resolves, the file and every folder above it are synced. */
export class DurableWriter {
  private readonly root: string;
  /** A folder that exists may be one that a rival has made and not yet synced, so only these are trusted. */
  private readonly syncedFolders = new Map<string, Promise<void>>();

  constructor(root: string) {
    this.root = root;
  }

  async write(path: string, body: Body, options: WriteOptions = {}): Promise<Outcome> {
    const place = (): Promise<Outcome> =>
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
  ): Promise<Outcome> {
    signal?.throwIfAborted();
    const folder = dirname(path);
    if (this.syncedFolders.size > REMEMBERED_FOLDERS || (this.syncedFolders.has(folder) && !existsSync(folder))) {
      this.forgetFolders();
    }
    let outcome: Outcome = "exists";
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
      // Also for "exists": the caller is about to rely on a rival's write.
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

/** A purge can take the folder from under a write. As on S3, the write then lands after the purge. */
async function despitePurges<T>(write: () => Promise<T>): Promise<T> {
  for (let attempt = 1; ; attempt++) {
    try {
      return await write();
    } catch (error) {
      if (!hasErrno(error, "ENOENT") || attempt === ATTEMPTS) throw error;
    }
  }
}

/** Only the calls that wait for the disk go to Node's thread pool. The trip there takes longer than any of the others. */
async function fill(temporary: string, body: Body, signal: AbortSignal | undefined): Promise<void> {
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

function publish(temporary: string, path: string, ifAbsent: boolean | undefined): Outcome {
  try {
    (ifAbsent ? linkSync : renameSync)(temporary, path);
    return "written";
  } catch (error) {
    if (ifAbsent && hasErrno(error, "EEXIST")) return "exists";
    throw error;
  }
}
