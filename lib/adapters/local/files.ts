import { closeSync, fsync, openSync, statSync } from "node:fs";
import { readdir, rm, rmdir, unlink } from "node:fs/promises";
import { dirname, join } from "node:path";
import { promisify } from "node:util";
import pMap from "p-map";
import { hasErrno, unlessMissing } from "../../kernel/errors/errno.ts";

export const PRIVATE_FOLDER = 0o700;
export const PRIVATE_FILE = 0o600;

export const syncFile: (file: number) => Promise<void> = promisify(fsync);

/** Makes the folder's entries survive a power cut. */
export async function syncFolder(folder: string): Promise<void> {
  const file = openSync(folder, "r");
  await syncFile(file).finally(() => closeSync(file));
}

/** The paths of all files below a folder, relative to it and joined by `/`. */
export async function filesBelow(folder: string): Promise<string[]> {
  // Most listings are of a folder that is absent, and this tells so without the cost of an error.
  if (!statSync(folder, { throwIfNoEntry: false })) return [];
  const entries = (await unlessMissing(readdir(folder, { withFileTypes: true }))) ?? [];
  const nested = await Promise.all(
    entries
      .filter((entry) => entry.isDirectory())
      .map(async ({ name }) => (await filesBelow(join(folder, name))).map((path) => `${name}/${path}`)),
  );
  return [...entries.filter((entry) => !entry.isDirectory()).map(({ name }) => name), ...nested.flat()];
}

export async function holdsAnyFile(folder: string): Promise<boolean> {
  const entries = (await unlessMissing(readdir(folder, { withFileTypes: true }))) ?? [];
  if (entries.some((entry) => !entry.isDirectory())) return true;
  for (const { name } of entries) if (await holdsAnyFile(join(folder, name))) return true;
  return false;
}

export async function removeFolder(folder: string): Promise<void> {
  await rm(folder, { recursive: true, force: true, maxRetries: 5, retryDelay: 10 });
  await unlessMissing(syncFolder(dirname(folder)));
}

/** Removes files below a folder durably, and then their own folders if those are left empty. */
export async function removeFiles(folder: string, paths: readonly string[]): Promise<void> {
  const files = paths.map((path) => join(folder, path));
  await pMap(files, (file) => unlessMissing(unlink(file)), { concurrency: 8 });
  const settle = async (parent: string): Promise<void> => {
    await unlessMissing(syncFolder(parent));
    await unlessMissing(rmdir(parent)).catch((error: unknown) => {
      if (!hasErrno(error, "ENOTEMPTY") && !hasErrno(error, "EEXIST")) throw error;
    });
  };
  await pMap(new Set(files.map((file) => dirname(file))), settle, { concurrency: 8 });
}

export async function syncSubfolders(folder: string): Promise<void> {
  const entries = (await unlessMissing(readdir(folder, { withFileTypes: true }))) ?? [];
  const folders = entries.filter((entry) => entry.isDirectory()).map(({ name }) => join(folder, name));
  await pMap(folders, (each) => unlessMissing(syncFolder(each)), { concurrency: 8 });
}
