import { CreateBucketCommand, S3Client } from "@aws-sdk/client-s3";
import { invalid } from "../../kernel/errors/errors.ts";
import { s3ClientConfig } from "../aws/clients.ts";
import { S3ObjectStore } from "../aws/s3-object-store.ts";
import { isNamed } from "../aws/service-errors.ts";
import { BUCKET_NAMES, type Buckets } from "./buckets.ts";
import { ISOLATED_CLIENT } from "./isolated-client.ts";

/** `<prefix>-content`, `<prefix>-backups` and `<prefix>-witness`, reached only as `env` says. */
export function s3Buckets(prefix: string, env: NodeJS.ProcessEnv): Buckets {
  const config = s3ClientConfig({ env });
  const { AWS_ACCESS_KEY_ID: accessKeyId, AWS_SECRET_ACCESS_KEY: secretAccessKey } = env;
  const endpoint = config.endpoint as string | undefined;
  if (!endpoint || !accessKeyId || !secretAccessKey) {
    throw invalid(
      "s3_not_configured",
      "Buckets on S3 need AWS_ENDPOINT_URL_S3, AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY in the environment.",
    );
  }
  const client = new S3Client({
    ...config,
    ...ISOLATED_CLIENT,
    region: env.AWS_REGION || "us-east-1",
    credentials: { accessKeyId, secretAccessKey, sessionToken: env.AWS_SESSION_TOKEN },
    disableS3ExpressSessionAuth: true,
    sigv4aSigningRegionSet: ["*"],
    useArnRegion: false,
  });
  const bucket = (name: string): S3ObjectStore => new S3ObjectStore(client, `${prefix}-${name}`, endpoint);
  const witness = bucket("witness");
  const seen = new Set<string>();
  return {
    content: bucket("content"),
    backups: bucket("backups"),
    witness,
    async create() {
      for (const name of BUCKET_NAMES) {
        await client.send(new CreateBucketCommand({ Bucket: `${prefix}-${name}` })).catch((error: unknown) => {
          if (!isNamed(error, "BucketAlreadyOwnedByYou")) throw error;
        });
      }
    },
    // Check each key only once: if the bucket is deleted later, every call to it fails anyway.
    async witnessHolds(key) {
      if (!seen.has(key) && (await witness.get(key))) seen.add(key);
      return seen.has(key);
    },
    close: () => client.destroy(),
  };
}
