import { open, rm, stat, writeFile } from "node:fs/promises";
import type { StreamContent } from "../../client/calls/content.ts";
import { gather } from "../../kernel/common/gather.ts";
import { unreadableFile } from "../../kernel/errors/errno.ts";
import { invalid } from "../../kernel/errors/errors.ts";

const STDIN = "-";

/** What cannot be read twice, as a pipe cannot, is held in memory. A temporary file would escape every Forget. */
const MAX_IN_MEMORY_BYTES = 64 * 2 ** 20;

export async function* chunksOf(path: string): AsyncGenerator<Buffer> {
  try {
    yield* path === STDIN ? process.stdin : (await open(path)).createReadStream();
  } catch (cause) {
    throw unreadableFile(path, cause);
  }
}

/** A file that the user named, or standard input for `-`. */
export async function readWhole(path: string): Promise<Buffer> {
  const bytes = await gather(chunksOf(path), MAX_IN_MEMORY_BYTES);
  if (bytes) return bytes;
  const name = path === STDIN ? "Standard input" : path;
  throw invalid("file_too_large", `${name} is over ${MAX_IN_MEMORY_BYTES} bytes, the most that is read into memory.`);
}

/** A regular file streams, at any size. */
export async function payloadFrom(path: string): Promise<Buffer | StreamContent> {
  // Reading reports a file that is absent.
  const file = path === STDIN ? undefined : await stat(path).catch(() => undefined);
  return file?.isFile() ? { size: file.size, open: () => chunksOf(path) } : readWhole(path);
}

/** Never over an existing file, which may be someone's only proof. */
export async function writeNewFile(
  path: string,
  chunks: AsyncIterable<string | Uint8Array> | Iterable<string | Uint8Array>,
): Promise<void> {
  const file = await open(path, "wx").catch((cause: Error) => {
    throw invalid("unwritable_file", `${path} cannot be made: ${cause.message}`, { cause });
  });
  try {
    await writeFile(file, chunks);
  } catch (error) {
    await rm(path);
    throw error;
  } finally {
    await file.close();
  }
}
