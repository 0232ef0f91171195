import { mkdir } from "node:fs/promises";
import { join, resolve } from "node:path";
import { HOOKS } from "../../app/hooks.ts";
import { checkPublicUrl } from "../../kernel/common/public-url.ts";
import { invalid } from "../../kernel/errors/errors.ts";
import type { Clock, Context, Log, Tuning } from "../../kernel/ports/context.ts";
import { systemClock, systemRandom } from "../../kernel/ports/system.ts";
import { BUCKET_NAMES, type Buckets, folderBuckets } from "./buckets.ts";
import { createKeyFile, fileKeys, hasKeyFile } from "./file-keys.ts";
import { holdsAnyFile, PRIVATE_FOLDER } from "./files.ts";
import { checkFormat, HOME_VERSION, makePrivateIfEmpty, writeFormat } from "./home-format.ts";
import { tryLockHome } from "./home-lock.ts";
import { assertLogsAreWhole } from "./level-logs.ts";
import { LOCAL_TUNING, localHosting } from "./local-hosting.ts";
import { type LocalTables, openLocalTables } from "./local-tables.ts";
import { markedWitness, markWitness } from "./marked-witness.ts";

export interface Home {
  /** An absolute path. */
  readonly dir: string;
  readonly ports: Omit<Context, "workflow">;
  /** Gives the folder up. Calling it again is harmless. */
  close(): Promise<void>;
}

export interface HomeOptions {
  /** Keeps objects in the S3 buckets `<prefix>-content` and so on. Default: `FORGETGATE_S3_BUCKET_PREFIX`. */
  readonly s3BucketPrefix?: string;
  /** Where outsiders reach the console, for sealed PDFs to print. Default: `FORGETGATE_PUBLIC_URL`. */
  readonly publicUrl?: string;
  /** Default: `process.env`. */
  readonly env?: NodeJS.ProcessEnv;
  readonly clock?: Clock;
  readonly tuning?: Partial<Tuning>;
  readonly log?: Log;
}

export function homeDir(dir?: string, env: NodeJS.ProcessEnv = process.env): string {
  return resolve(dir || env.FORGETGATE_HOME || ".forgetgate");
}

/** Opens a local data folder, making it if it is new. Gives `undefined` if the folder has an owner. */
export async function tryOpenHome(dir?: string, options: HomeOptions = {}): Promise<Home | undefined> {
  const path = homeDir(dir, options.env);
  const given = options.publicUrl || (options.env ?? process.env).FORGETGATE_PUBLIC_URL;
  const publicUrl = given ? checkPublicUrl(given, "The public URL") : undefined;
  const release = await tryLock(path);
  return release && openLocked(path, release, { ...options, publicUrl });
}

async function tryLock(dir: string): Promise<(() => void) | undefined> {
  try {
    await mkdir(dir, { recursive: true, mode: PRIVATE_FOLDER });
    return tryLockHome(dir);
  } catch (cause) {
    throw invalid("bad_home", `${dir} cannot be the data folder: ${(cause as Error).message}`, {
      cause,
      next: "Set FORGETGATE_HOME to a folder that you can write to.",
    });
  }
}

async function openLocked(dir: string, release: () => void, options: HomeOptions): Promise<Home> {
  const { env = process.env, s3BucketPrefix = env.FORGETGATE_S3_BUCKET_PREFIX || undefined } = options;
  let buckets: Buckets | undefined;
  let tables: LocalTables | undefined;
  let closing: Promise<void> | undefined;
  const close = (): Promise<void> => {
    closing ??= Promise.resolve(tables?.close()).finally(() => {
      buckets?.close();
      release();
    });
    return closing;
  };
  try {
    const version = await checkFormat(dir, s3BucketPrefix);
    if (version < 2) await Promise.all([makePrivateIfEmpty(dir), assertLogsAreWhole(join(dir, "tables"))]);
    buckets = s3BucketPrefix ? (await import("./s3-buckets.ts")).s3Buckets(s3BucketPrefix, env) : folderBuckets(dir);
    await initializeIfFresh(dir, buckets);
    if (version < HOME_VERSION) await writeFormat(dir, s3BucketPrefix);
    await mkdir(join(dir, "tables"), { recursive: true, mode: PRIVATE_FOLDER });
    tables = await openLocalTables(join(dir, "tables"));
  } catch (error) {
    await close();
    throw error;
  }
  const ports: Home["ports"] = {
    content: buckets.content,
    backups: buckets.backups,
    witness: markedWitness(buckets, dir),
    journal: tables.journal,
    work: tables.work,
    keys: fileKeys(join(dir, "keys")),
    clock: options.clock ?? systemClock,
    random: systemRandom,
    log: options.log ?? (() => {}),
    hooks: HOOKS,
    tuning: { ...LOCAL_TUNING, ...options.tuning },
    publicUrl: options.publicUrl,
    ...localHosting(systemRandom(12).toString("hex")),
  };
  return { dir, ports, close };
}

/**
 * New keys beside old data would recognize no tombstone, so only a home that holds nothing gets them. The order is
 * marker, keys, tables: a crash then leaves a home that is still fresh, or one that is whole.
 */
async function initializeIfFresh(dir: string, buckets: Buckets): Promise<void> {
  const keys = join(dir, "keys");
  if ((await hasKeyFile(keys)) || (await holdsAnyFile(join(dir, "tables")))) return;
  await buckets.create();
  for (const name of BUCKET_NAMES) if ((await buckets[name].folders("")).length > 0) return;
  await markWitness(buckets);
  await createKeyFile(keys);
}
