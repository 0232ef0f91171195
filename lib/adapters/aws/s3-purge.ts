import { AbortMultipartUploadCommand, DeleteObjectsCommand } from "@aws-sdk/client-s3";
import pMap from "p-map";
import { groupBy, runsOf } from "../../kernel/common/collections.ts";
import { failed } from "../../kernel/errors/errors.ts";
import type { EraseOptions, KeyFilter } from "../../kernel/ports/object-store.ts";
import { type BucketClient, listUploads, listVersions, type MultipartUpload, type Version } from "./s3-listings.ts";
import { isNamed } from "./service-errors.ts";

const DELETE_BATCH = 1000;
const ROUNDS = 10;
/** With this many keys in one folder, listing the folder costs less than asking about each. */
const MANY_KEYS = 64;
/** Every call ends before a failure is reported, so none is still deleting when the caller moves on. */
const SIDE_BY_SIDE = { concurrency: 4, stopOnError: false } as const;

export async function purgePrefix(bucket: BucketClient, prefix: string, only: KeyFilter): Promise<number> {
  const doomed = <T extends Version | MultipartUpload>(listed: T[]): T[] => listed.filter(({ Key }) => only(Key));
  let erased = 0;
  for (let round = 0; round < ROUNDS; round++) {
    const [versions, uploads] = await Promise.all([
      listVersions(bucket, prefix).then(doomed),
      listUploads(bucket, prefix).then(doomed),
    ]);
    if (versions.length + uploads.length === 0) return erased;
    await eachOf(uploads, (upload) => abortUpload(bucket, upload));
    await eachOf(runsOf(versions, DELETE_BATCH), (batch) => deleteVersions(bucket, batch));
    erased += versions.length + uploads.length;
  }
  throw failed("purge_incomplete", `Objects keep appearing under ${prefix} in ${bucket.bucket}.`);
}

/** A delete without a version leaves the versions in a versioned bucket, and the look that follows finds those. */
export async function eraseKeys(
  bucket: BucketClient,
  keys: readonly string[],
  { isProvisional }: EraseOptions,
): Promise<void> {
  const doomed = new Set(keys);
  const folders = groupBy(doomed, (key) => key.slice(0, key.lastIndexOf("/") + 1));
  const prefixes = [...folders].flatMap(([folder, inFolder]) => (inFolder.length >= MANY_KEYS ? folder : inFolder));
  let versions: Version[] = Array.from(doomed, (Key) => ({ Key, VersionId: undefined }));
  for (let round = 0; versions.length > 0; round++) {
    if (round === ROUNDS) throw failed("purge_incomplete", `Objects keep appearing in ${bucket.bucket}.`);
    await eachOf(runsOf(versions, DELETE_BATCH), (batch) => deleteVersions(bucket, batch));
    if (isProvisional) return;
    const listed = await pMap(prefixes, (prefix) => listVersions(bucket, prefix), { concurrency: 16 });
    versions = listed.flat().filter(({ Key }) => doomed.has(Key));
  }
}

async function eachOf<T>(items: readonly T[], action: (item: T) => Promise<void>): Promise<void> {
  await pMap(items, action, SIDE_BY_SIDE).catch((failures: AggregateError) => {
    throw failures.errors[0];
  });
}

async function abortUpload({ client, bucket }: BucketClient, upload: MultipartUpload): Promise<void> {
  try {
    await client.send(new AbortMultipartUploadCommand({ Bucket: bucket, ...upload }));
  } catch (error) {
    if (!isNamed(error, "NoSuchUpload")) throw error;
  }
}

async function deleteVersions({ client, bucket }: BucketClient, versions: Version[]): Promise<void> {
  const { Errors = [] } = await client.send(
    new DeleteObjectsCommand({ Bucket: bucket, Delete: { Objects: versions, Quiet: true } }),
  );
  // S3 reports these inside a 200.
  const [first] = Errors;
  if (first) {
    throw failed(
      "purge_incomplete",
      `S3 did not delete ${Errors.length} of ${versions.length} objects in ${bucket} (${first.Code}: ${first.Key}).`,
    );
  }
}
