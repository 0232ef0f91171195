import { copyFileSync, existsSync, linkSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { cp } from "node:fs/promises";
import { basename, dirname, join } from "node:path";
import { CreateBucketCommand, S3Client } from "@aws-sdk/client-s3";
import pMap from "p-map";
import { s3ClientConfig } from "../lib/adapters/aws/clients.ts";
import { S3ObjectStore } from "../lib/adapters/aws/s3-object-store.ts";
import { BUCKET_NAMES, folderBuckets } from "../lib/adapters/local/buckets.ts";
import { isLog } from "../lib/adapters/local/file-names.ts";
import { filesBelow } from "../lib/adapters/local/files.ts";
import { LoggedFolderStore } from "../lib/adapters/local/logged-folder-store.ts";
import type { ObjectStore } from "../lib/kernel/ports/object-store.ts";
import type { Home, Rig } from "./rig.ts";

function bucketNamed({ minio }: Rig, name: string): S3ObjectStore {
  const { env, region, credentials } = minio;
  return new S3ObjectStore(new S3Client({ ...s3ClientConfig({ env }), region, credentials }), name);
}

export async function newBucket(rig: Rig, name: string): Promise<S3ObjectStore> {
  const bucket = bucketNamed(rig, name);
  await bucket.client.send(new CreateBucketCommand({ Bucket: name }));
  return bucket;
}

export function bucketOf(rig: Rig, { dir, env }: Home, name: (typeof BUCKET_NAMES)[number]): ObjectStore {
  const prefix = env.FORGETGATE_S3_BUCKET_PREFIX;
  return prefix === undefined ? folderBuckets(dir)[name] : bucketNamed(rig, `${prefix}-${name}`);
}

/** A copy that takes little room. Only a log changes in place, so every other file is shared. */
export async function linkFiles(from: string, to: string): Promise<void> {
  for (const path of await filesBelow(from)) {
    mkdirSync(dirname(join(to, path)), { recursive: true });
    (isLog(path) ? copyFileSync : linkSync)(join(from, path), join(to, path));
  }
}

/** Makes a bucket on MinIO with the objects of a folder. */
export async function uploadFiles(rig: Rig, from: string, name: string): Promise<void> {
  const bucket = await newBucket(rig, name);
  const source = new LoggedFolderStore(from);
  const nested = await pMap(await source.folders(""), (folder) => source.list(`${folder}/`));
  const top = (existsSync(from) ? readdirSync(from, { withFileTypes: true }) : []).filter((entry) => entry.isFile());
  const keys = [...top.map((file) => file.name), ...nested.flat().map(({ key }) => key)];
  await pMap(keys, async (key) => bucket.put(key, (await source.get(key)) as Buffer), { concurrency: 6 });
}

/** Copies a closed data folder that holds its own objects. The new home may keep them on MinIO. */
export async function copyHome(rig: Rig, from: string, home: Home): Promise<Home> {
  const prefix = home.env.FORGETGATE_S3_BUCKET_PREFIX;
  const isBucket = (path: string): boolean =>
    dirname(path) === from && BUCKET_NAMES.some((name) => name === basename(path));
  await cp(from, home.dir, { recursive: true, filter: (path) => !isBucket(path) });
  for (const name of BUCKET_NAMES) {
    await (prefix
      ? uploadFiles(rig, join(from, name), `${prefix}-${name}`)
      : linkFiles(join(from, name), join(home.dir, name)));
  }
  const formatFile = join(home.dir, "format.json");
  writeFileSync(
    formatFile,
    JSON.stringify({ ...JSON.parse(readFileSync(formatFile, "utf8")), s3BucketPrefix: prefix }),
  );
  return home;
}
