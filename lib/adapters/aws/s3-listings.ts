import {
  ListMultipartUploadsCommand,
  type ListMultipartUploadsOutput,
  ListObjectsV2Command,
  type ListObjectsV2Output,
  ListObjectVersionsCommand,
  type ListObjectVersionsOutput,
  type S3Client,
} from "@aws-sdk/client-s3";
import { failed } from "../../kernel/errors/errors.ts";
import type { FolderOptions, ListedObject } from "../../kernel/ports/object-store.ts";

export interface BucketClient {
  readonly client: S3Client;
  readonly bucket: string;
}

export interface Version {
  readonly Key: string;
  readonly VersionId: string | undefined;
}

export interface MultipartUpload {
  readonly Key: string;
  readonly UploadId: string;
}

function stated<T>(value: T | undefined): T {
  if (value === undefined) throw failed("bad_listing", "S3 answered with an incomplete listing.");
  return value;
}

/** The SDK parses any 200 as an empty page, so only a page that says it is the last one ends a listing. */
async function* pages<Page extends { IsTruncated?: boolean }>(
  fetchAfter: (previous?: Page) => Promise<Page>,
): AsyncGenerator<Page> {
  let page: Page | undefined;
  do {
    page = await fetchAfter(page);
    yield page;
  } while (stated(page.IsTruncated));
}

export async function listObjects({ client, bucket }: BucketClient, prefix: string): Promise<ListedObject[]> {
  const objects: ListedObject[] = [];
  const listing = pages<ListObjectsV2Output>((previous) => {
    const ContinuationToken = previous && stated(previous.NextContinuationToken);
    return client.send(new ListObjectsV2Command({ Bucket: bucket, Prefix: prefix, ContinuationToken }));
  });
  for await (const { Contents = [] } of listing) {
    for (const { Key, Size } of Contents) objects.push({ key: stated(Key), size: stated(Size) });
  }
  return objects;
}

function versionPages(
  { client, bucket }: BucketClient,
  prefix: string,
  delimiter?: string,
): AsyncGenerator<ListObjectVersionsOutput> {
  return pages<ListObjectVersionsOutput>((previous) =>
    client.send(
      new ListObjectVersionsCommand({
        Bucket: bucket,
        Prefix: prefix,
        Delimiter: delimiter,
        KeyMarker: previous && stated(previous.NextKeyMarker),
        VersionIdMarker: previous?.NextVersionIdMarker || undefined,
      }),
    ),
  );
}

/** Versions and delete markers. A bucket without versioning lists each object as one version. */
export async function listVersions(bucket: BucketClient, prefix: string): Promise<Version[]> {
  const versions: Version[] = [];
  for await (const { Versions = [], DeleteMarkers = [] } of versionPages(bucket, prefix)) {
    for (const { Key, VersionId } of [...Versions, ...DeleteMarkers]) versions.push({ Key: stated(Key), VersionId });
  }
  return versions;
}

/**
 * MinIO answers correctly only for a whole key: a prefix finds nothing, and no prefix finds other buckets' uploads too.
 * We start no multipart uploads, so there are few to ask about.
 */
export async function listUploads(bucket: BucketClient, prefix: string): Promise<MultipartUpload[]> {
  const candidates = new Set((await uploadsFrom(bucket)).map(({ Key }) => Key).filter((key) => key.startsWith(prefix)));
  const uploads: MultipartUpload[] = [];
  for (const key of candidates) uploads.push(...(await uploadsFrom(bucket, key)).filter(({ Key }) => Key === key));
  return uploads;
}

async function uploadsFrom({ client, bucket }: BucketClient, prefix?: string): Promise<MultipartUpload[]> {
  const uploads: MultipartUpload[] = [];
  const listing = pages<ListMultipartUploadsOutput>((previous) =>
    client.send(
      new ListMultipartUploadsCommand({
        Bucket: bucket,
        Prefix: prefix,
        KeyMarker: previous && stated(previous.NextKeyMarker),
        UploadIdMarker: previous?.NextUploadIdMarker,
      }),
    ),
  );
  for await (const { Uploads = [] } of listing) {
    for (const { Key, UploadId } of Uploads) uploads.push({ Key: stated(Key), UploadId: stated(UploadId) });
  }
  return uploads;
}

export async function listFolders(
  bucket: BucketClient,
  prefix: string,
  { skipsUploads }: FolderOptions,
): Promise<string[]> {
  const paths = (skipsUploads ? [] : await listUploads(bucket, prefix)).map(({ Key }) => Key);
  for await (const { CommonPrefixes = [] } of versionPages(bucket, prefix, "/")) {
    for (const { Prefix } of CommonPrefixes) paths.push(stated(Prefix));
  }
  const names = paths.flatMap((path) => /^[^/]+(?=\/)/.exec(path.slice(prefix.length))?.[0] ?? []);
  return [...new Set(names)].sort();
}
