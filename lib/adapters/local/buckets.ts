import { existsSync } from "node:fs";
import { mkdir } from "node:fs/promises";
import { join } from "node:path";
import type { ObjectStore } from "../../kernel/ports/object-store.ts";
import { PRIVATE_FOLDER } from "./files.ts";
import { FolderObjectStore } from "./folder-object-store.ts";
import { LoggedFolderStore } from "./logged-folder-store.ts";
import { SteadyFolderStore } from "./steady-folder-store.ts";

export const BUCKET_NAMES = ["content", "backups", "witness"] as const;

/** Where a home keeps its objects. */
export interface Buckets extends Readonly<Record<(typeof BUCKET_NAMES)[number], ObjectStore>> {
  /** Makes the buckets of a new home. */
  create(): Promise<void>;
  /** Asked before every call to the witness, so it must be cheap. */
  witnessHolds(key: string): Promise<boolean>;
  close(): void;
}

export function folderBuckets(dir: string): Buckets {
  const witness = join(dir, "witness");
  return {
    content: new LoggedFolderStore(join(dir, "content")),
    backups: new FolderObjectStore(join(dir, "backups")),
    witness: new SteadyFolderStore(witness),
    create: async () => {
      await Promise.all(BUCKET_NAMES.map((name) => mkdir(join(dir, name), { recursive: true, mode: PRIVATE_FOLDER })));
    },
    witnessHolds: async (key) => existsSync(`${witness}/${key}`),
    close: () => {},
  };
}
