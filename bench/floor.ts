import { hash, randomBytes } from "node:crypto";
import { CreateBucketCommand, S3Client } from "@aws-sdk/client-s3";
import pMap from "p-map";
import { s3ClientConfig } from "../lib/adapters/aws/clients.ts";
import { S3ObjectStore } from "../lib/adapters/aws/s3-object-store.ts";
import { FolderObjectStore } from "../lib/adapters/local/folder-object-store.ts";
import type { ObjectStore } from "../lib/kernel/ports/object-store.ts";
import { type Home, quietSeconds, type Rig } from "./rig.ts";

const OBJECT_BYTES = 32 * 2 ** 20;

function bucketNamed({ minio }: Rig, name: string): S3ObjectStore {
  const { env, region, credentials } = minio;
  return new S3ObjectStore(new S3Client({ ...s3ClientConfig({ env }), region, credentials }), name);
}

export async function newBucket(rig: Rig, name: string): Promise<S3ObjectStore> {
  const bucket = bucketNamed(rig, name);
  await bucket.client.send(new CreateBucketCommand({ Bucket: name }));
  return bucket;
}

export function contentBucket(rig: Rig, home: Home): ObjectStore {
  const prefix = home.env.FORGETGATE_S3_BUCKET_PREFIX;
  return prefix === undefined ? new FolderObjectStore(rig.contentOf(home)) : bucketNamed(rig, `${prefix}-content`);
}

/** The seconds that it takes just to read, write and read back this many bytes as 32 MiB objects, with SHA-256. */
export async function floorSeconds(rig: Rig, bytes: number): Promise<number> {
  const bucket = await newBucket(rig, rig.name());
  const noise = randomBytes(OBJECT_BYTES);
  const sizes = Array.from({ length: Math.ceil(bytes / OBJECT_BYTES) }, (_, index) =>
    Math.min(OBJECT_BYTES, bytes - index * OBJECT_BYTES),
  );
  await pMap(sizes, (size, index) => bucket.put(`source/${index}`, noise.subarray(0, size)), { concurrency: 3 });
  const move = async (_: number, index: number): Promise<void> => {
    const body = (await bucket.get(`source/${index}`)) as Buffer;
    const sha256 = hash("sha256", body);
    await bucket.put(`target/${index}`, body, { sha256 });
    if (hash("sha256", (await bucket.get(`target/${index}`)) as Buffer) !== sha256)
      throw new Error("The copy differs.");
  };
  const time = await quietSeconds(() => pMap(sizes, move, { concurrency: 3 }));
  await Promise.all([bucket.purge("source/"), bucket.purge("target/")]);
  return time;
}
