import { execFile } from "node:child_process";
import { lstat, mkdtemp, open, opendir, readdir, rename, rm } from "node:fs/promises";
import { dirname, join, resolve } from "node:path";
import pMap from "p-map";
import { unlessMissing } from "../errors/errno.ts";
import { type ForgetgateError, failed, invalid } from "../errors/errors.ts";

const CONCURRENT_FLUSHES = 32;
const MANY_FILES = 1000;

export type Vacancy = "absent" | "absent or empty";

async function flush(path: string): Promise<void> {
  const file = await open(path, "r");
  try {
    await file.sync();
  } finally {
    await file.close();
  }
}

/** Everything below a directory, and then the directory itself. */
async function* tree(directory: string): AsyncGenerator<string> {
  for await (const entry of await opendir(directory, { bufferSize: 128 })) {
    const path = join(directory, entry.name);
    if (entry.isDirectory()) yield* tree(path);
    else yield path;
  }
  yield directory;
}

/** Linux's `syncfs`, which Node does not expose. False where it cannot be had, or reports an error. */
function flushFileSystem(path: string): Promise<boolean> {
  if (process.platform !== "linux") return Promise.resolve(false);
  return new Promise((resolve) => execFile("/bin/sync", ["-f", path], (error) => resolve(!error)));
}

/** Makes a folder durable. With many files it flushes the whole file system, which also writes others' pending data. */
async function flushTree(directory: string): Promise<void> {
  let files = 0;
  for await (const _ of tree(directory)) if (++files > MANY_FILES) break;
  if (files > MANY_FILES && (await flushFileSystem(directory))) return;
  await pMap(tree(directory), flush, { concurrency: CONCURRENT_FLUSHES });
}

function occupied(target: string, vacancy: Vacancy): ForgetgateError {
  return invalid("destination_exists", `The destination ${JSON.stringify(target)} must be ${vacancy}.`);
}

async function assertVacant(target: string, vacancy: Vacancy): Promise<void> {
  const stats = await unlessMissing(lstat(target));
  if (!stats) return;
  if (target === process.cwd()) {
    // The rename would leave the caller's shell in a deleted folder, where the copy seems to be missing.
    throw invalid("invalid_destination", "The destination cannot be the current folder. Name one inside it.");
  }
  if (stats.isSymbolicLink()) {
    throw invalid("invalid_destination", `The destination ${JSON.stringify(target)} is a symbolic link.`, {
      next: "Name the folder that it points to, or a new one inside that.",
    });
  }
  if (vacancy === "absent" || !stats.isDirectory() || (await readdir(target)).length > 0)
    throw occupied(target, vacancy);
}

function explain(error: unknown, target: string, vacancy: Vacancy): unknown {
  const { code, syscall, path } = error as NodeJS.ErrnoException;
  // A fault of the caller's source must not be blamed on the destination.
  if (!syscall || !(path?.startsWith(target) || code === "ENOSPC" || code === "EDQUOT")) return error;
  if (code === "ENOTEMPTY") return occupied(target, vacancy);
  const name = JSON.stringify(target);
  if (code === "ENOENT" || code === "ENOTDIR") {
    return invalid("invalid_destination", `The folder that should hold ${name} does not exist.`, { cause: error });
  }
  return failed("write_failed", `${name} could not be written (${code}).`, { cause: error });
}

/**
 * Builds a folder in a private sibling of its destination, and renames it into place once all of it is durable.
 * A failure, or a throw from `confirm` just before the rename, leaves nothing behind. `discarded` runs once that is so.
 */
export async function stageFolder<Result>(
  destination: string,
  vacancy: Vacancy,
  build: (staging: string) => Promise<Result>,
  confirm?: (result: Result) => Promise<unknown>,
  discarded?: () => Promise<unknown>,
): Promise<Result> {
  const target = resolve(destination);
  let unfinished: string | undefined;
  try {
    await assertVacant(target, vacancy);
    unfinished = await mkdtemp(`${target}.partial-`);
    const result = await build(unfinished);
    await flushTree(unfinished);
    await confirm?.(result);
    await rename(unfinished, target);
    unfinished = target;
    await flush(dirname(target));
    return result;
  } catch (error) {
    if (unfinished) await rm(unfinished, { recursive: true, force: true });
    await discarded?.();
    throw explain(error, target, vacancy);
  }
}
