// PostgreSQL and S3 are found through their usual variables, such as PGDATABASE and AWS_ENDPOINT_URL.
import { S3Client } from "@aws-sdk/client-s3";
import { connect, type StoreClient } from "forgetgate";
import pg from "pg";

export function setting(name: string): string {
  const value = process.env[name];
  if (!value) throw new Error(`Set ${name}.`);
  return value;
}

export const database: pg.Pool = new pg.Pool({ allowExitOnIdle: true });
database.on("error", console.error);

export const s3: S3Client = new S3Client({ forcePathStyle: Boolean(process.env.AWS_ENDPOINT_URL) });

export async function openStore(): Promise<StoreClient> {
  return (await connect(setting("FORGETGATE_URL"), { token: setting("FORGETGATE_TOKEN") })).store("shop");
}
