import { rm } from "node:fs/promises";
import { join } from "node:path";
import { FolderObjectStore } from "./folder-object-store.ts";

/** How other processes reach the server that owns a folder. */
export interface ServerAddress {
  readonly url: string;
  /** A bearer secret that makes its holder the folder's owner, and ends with the server. */
  readonly secret: string;
}

const ADDRESS_FILE = "server.json";
const VERSION = 1;

export async function announceServer(dir: string, address: ServerAddress): Promise<void> {
  const record = { version: VERSION, pid: process.pid, ...address };
  await new FolderObjectStore(dir).put(ADDRESS_FILE, Buffer.from(JSON.stringify(record)));
}

export function withdrawServer(dir: string): Promise<void> {
  return rm(join(dir, ADDRESS_FILE), { force: true });
}

function isRunning(pid: number): boolean {
  try {
    return process.kill(pid, 0);
  } catch {
    return false;
  }
}

/** Ask only while the folder's lock is held. A killed server leaves its file, and its port may be anyone's by now. */
export async function findServer(dir: string): Promise<ServerAddress | undefined> {
  const bytes = await new FolderObjectStore(dir).get(ADDRESS_FILE);
  if (!bytes) return undefined;
  const { version, pid, url, secret } = JSON.parse(bytes.toString());
  return version === VERSION && isRunning(pid) ? { url, secret } : undefined;
}
