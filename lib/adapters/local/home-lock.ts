import { closeSync, openSync } from "node:fs";
import { join } from "node:path";
import { tryLock } from "fs-native-extensions";
import { PRIVATE_FILE } from "./files.ts";

export const LOCK_FILE = "lock";

/**
 * Gives the function that releases the lock, or `undefined` if it is taken. The lock is the operating system's, so it
 * ends with the process, however that ends.
 */
export function tryLockHome(dir: string): (() => void) | undefined {
  const fd = openSync(join(dir, LOCK_FILE), "a+", PRIVATE_FILE);
  const release = (): void => closeSync(fd);
  if (tryLock(fd)) return release;
  release();
  return undefined;
}
