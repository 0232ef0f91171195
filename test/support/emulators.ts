import { randomUUID } from "node:crypto";
import { CreateBucketCommand, PutBucketVersioningCommand, S3Client } from "@aws-sdk/client-s3";
import { s3ClientConfig } from "../../lib/adapters/aws/clients.ts";
import { S3ObjectStore } from "../../lib/adapters/aws/s3-object-store.ts";
import type { Emulator } from "../../scripts/emulators.ts";

/** A new, empty bucket on an emulator. */
export async function createBucket({ env, region, credentials }: Emulator, versioned = false): Promise<S3ObjectStore> {
  const client = new S3Client({ ...s3ClientConfig({ env }), region, credentials });
  const Bucket = randomUUID();
  await client.send(new CreateBucketCommand({ Bucket }));
  if (versioned) {
    await client.send(new PutBucketVersioningCommand({ Bucket, VersioningConfiguration: { Status: "Enabled" } }));
  }
  return new S3ObjectStore(client, Bucket);
}
