import { DeleteObjectCommand, ListObjectVersionsCommand, PutObjectCommand } from "@aws-sdk/client-s3";
import { s3, setting } from "./connections.ts";

/** Files lie under a handle, so they can be found after the user's row has gone, and no key names anyone. */
const prefixOf = (handle: string): string => `users/${handle}/`;

export async function putFile(handle: string, name: string, Body: Uint8Array): Promise<void> {
  await s3.send(new PutObjectCommand({ Bucket: setting("BUCKET"), Key: prefixOf(handle) + name, Body }));
}

/** Deletes every version, since in a bucket with versioning a plain delete only hides a file. Gives their number. */
export async function deleteFiles(handle: string): Promise<number> {
  const Bucket = setting("BUCKET");
  for (let count = 0; ; ) {
    const listing = await s3.send(new ListObjectVersionsCommand({ Bucket, Prefix: prefixOf(handle) }));
    const { Versions = [], DeleteMarkers = [] } = listing;
    if (Versions.length + DeleteMarkers.length === 0) return count;
    for (const { Key, VersionId } of [...Versions, ...DeleteMarkers]) {
      await s3.send(new DeleteObjectCommand({ Bucket, Key, VersionId }));
    }
    count += Versions.length;
  }
}
