import { randomBytes } from "node:crypto";

const TEMPORARY = "~";
/** The file in an image's folder that holds its small objects. No key has this path. */
export const LOG_NAME = "writes+log";

/**
 * The relative path of a key. A name with capitals gets a suffix that says where they are (`Acme` is `Acme+8`), so
 * that two keys never share a file on a file system that ignores case. No key contains `+` or `~`.
 */
export function pathOfKey(key: string): string {
  if (!/[A-Z]/.test(key)) return key;
  return key.replace(/[^/]+/g, (name) => {
    if (name === name.toLowerCase()) return name;
    const capitals = name.replace(/[^A-Z]/g, "0").replace(/[A-Z]/g, "1");
    return `${name}+${BigInt(`0b${capitals}`).toString(16)}`;
  });
}

export function keyOfPath(path: string): string {
  return path.replace(/\+[^/]*/g, "");
}

export function temporaryName(): string {
  return TEMPORARY + randomBytes(12).toString("hex");
}

export function isTemporary(path: string): boolean {
  return path.includes(TEMPORARY);
}

export function isLog(path: string): boolean {
  return path.endsWith(LOG_NAME);
}
