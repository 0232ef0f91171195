import { chmod, readdir } from "node:fs/promises";
import { join } from "node:path";
import { z } from "zod";
import { invalid } from "../../kernel/errors/errors.ts";
import { PRIVATE_FOLDER } from "./files.ts";
import { FolderObjectStore } from "./folder-object-store.ts";
import { LOCK_FILE } from "./home-lock.ts";

const FORMAT_FILE = "format.json";

/** Version 2 changed the layout of `tables/`, and version 3 added the logs in `content/`. */
export const HOME_VERSION = 3;

const format = z.object({ version: z.literal([1, 2, HOME_VERSION]), s3BucketPrefix: z.string().optional() });

/**
 * Gives the folder's version, or 0 if it has none yet. Refuses other buckets than the recorded ones: a Forget would
 * find them empty, and call that gone.
 */
export async function checkFormat(dir: string, s3BucketPrefix: string | undefined): Promise<number> {
  const bytes = await new FolderObjectStore(dir).get(FORMAT_FILE);
  if (!bytes) return 0;
  const { version, s3BucketPrefix: recorded } = parseFormat(bytes, join(dir, FORMAT_FILE));
  if (recorded === s3BucketPrefix) return version;
  const place = recorded ? `the S3 buckets ${recorded}-*` : "its own folders";
  throw invalid("wrong_buckets", `${dir} keeps its objects in ${place}.`, {
    next: recorded ? `export FORGETGATE_S3_BUCKET_PREFIX=${recorded}` : "unset FORGETGATE_S3_BUCKET_PREFIX",
  });
}

/** Call it before the tables are opened: from then on older releases refuse the folder, also while it is half migrated. */
export async function writeFormat(dir: string, s3BucketPrefix: string | undefined): Promise<void> {
  const recorded: z.infer<typeof format> = { version: HOME_VERSION, s3BucketPrefix };
  await new FolderObjectStore(dir).put(FORMAT_FILE, Buffer.from(JSON.stringify(recorded)));
}

/** Hides a new folder from other users and from Git. One that holds other things is not ours to change. */
export async function makePrivateIfEmpty(dir: string): Promise<void> {
  if ((await readdir(dir)).some((name) => name !== LOCK_FILE)) return;
  await chmod(dir, PRIVATE_FOLDER);
  await new FolderObjectStore(dir).put(".gitignore", Buffer.from("*\n"));
}

function parseFormat(bytes: Buffer, file: string): z.infer<typeof format> {
  try {
    return format.parse(JSON.parse(bytes.toString()));
  } catch (cause) {
    throw invalid("unknown_home_format", `${file} is damaged, or comes from a newer Forgetgate.`, { cause });
  }
}
