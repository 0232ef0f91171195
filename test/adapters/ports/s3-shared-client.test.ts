import { once } from "node:events";
import { createServer } from "node:http";
import { setImmediate } from "node:timers/promises";
import { S3Client } from "@aws-sdk/client-s3";
import { expect, it, onTestFinished } from "vitest";
import { s3ClientConfig } from "../../../lib/adapters/aws/clients.ts";
import { S3ObjectStore } from "../../../lib/adapters/aws/s3-object-store.ts";

it("sends concurrent requests to their own buckets when the buckets share a client", async () => {
  const echo = createServer((request, response) => response.end(request.url.split("?")[0])).listen(0, "127.0.0.1");
  await once(echo, "listening");
  const client = new S3Client({
    ...s3ClientConfig({ env: { AWS_ENDPOINT_URL: `http://127.0.0.1:${echo.address().port}` } }),
    region: "us-east-1",
    credentials: { accessKeyId: "test", secretAccessKey: "test" },
  });
  onTestFinished(() => void [client.destroy(), echo.close()]);
  const buckets = ["content", "witness"].map((name) => new S3ObjectStore(client, name));

  const calls = Array.from({ length: 40 }, (_, call) => ({ store: buckets[call % 2], key: `key-${call}` }));
  const paths = await Promise.all(
    calls.map(async ({ store, key }, call) => {
      if (call >= 20) await setImmediate();
      return String(await store.get(key));
    }),
  );

  expect(paths).toEqual(calls.map(({ store, key }) => `/${store.bucket}/${key}`));
});
