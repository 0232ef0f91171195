import { closeSync, fstatSync, openSync } from "node:fs";
import { join } from "node:path";
import { tryLock } from "fs-native-extensions";
import { PRIVATE_FILE } from "./files.ts";

export const LOCK_FILE = "lock";

export type LockAttempt = { readonly release: () => void } | { readonly heldBy: "this process" | "another process" };

/** By device and inode, since one folder can have many paths. */
const heldHere = new Set<string>();

/** The lock is the operating system's, so it ends with the process, however that ends. */
export function tryLockHome(dir: string): LockAttempt {
  const fd = openSync(join(dir, LOCK_FILE), "a+", PRIVATE_FILE);
  const { dev, ino } = fstatSync(fd, { bigint: true });
  const identity = `${dev}:${ino}`;
  if (!tryLock(fd)) {
    closeSync(fd);
    return { heldBy: heldHere.has(identity) ? "this process" : "another process" };
  }
  heldHere.add(identity);
  return {
    release: () => {
      heldHere.delete(identity);
      closeSync(fd);
    },
  };
}
