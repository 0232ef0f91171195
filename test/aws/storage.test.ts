import { readdir, rm } from "node:fs/promises";
import { join } from "node:path";
import {
  CreateMultipartUploadCommand,
  DeleteObjectCommand,
  ListMultipartUploadsCommand,
  ListObjectVersionsCommand,
  UploadPartCommand,
} from "@aws-sdk/client-s3";
import pMap from "p-map";
import { afterAll, beforeAll, describe, expect, it } from "vitest";
import { S3ObjectStore } from "../../lib/adapters/aws/s3-object-store.ts";
import { sha256 } from "../../lib/kernel/common/digest.ts";
import { type Emulator, startMinio } from "../../scripts/emulators.ts";
import { openWithoutAwsFiles } from "../adapters/local/home-process.ts";
import { bytes, expectStalledStreamToAbort, objectStoreContract } from "../adapters/ports/object-store-contract.ts";
import { createBucket } from "../support/emulators.ts";
import { openHome } from "../support/local-home.ts";
import { scratchFolder } from "../support/scratch.ts";

let minio: Emulator;
beforeAll(async () => {
  minio = await startMinio();
});
afterAll(() => minio.stop());

describe.each([false, true])("S3ObjectStore on MinIO, versioned: %s", (versioned) => {
  objectStoreContract(() => createBucket(minio, versioned));
});

describe("S3ObjectStore on MinIO, with direct requests", () => {
  objectStoreContract(async () => {
    const { client, bucket } = await createBucket(minio);
    return new S3ObjectStore(client, bucket, minio.endpoint);
  });
});

describe("S3ObjectStore on MinIO", () => {
  it("gives up a stalled stream at its signal", async () => expectStalledStreamToAbort(await createBucket(minio)));

  it("purges 1,001 objects with their versions, markers and unfinished uploads", async () => {
    const store = await createBucket(minio, true);
    const { client, bucket: Bucket } = store;
    const keys = Array.from({ length: 1001 }, (_, n) => `s/img/${n}`);
    await pMap([...keys, "s/img2/a"], (key) => store.put(key, bytes("x")), { concurrency: 8 });
    expect((await store.list("s/img/")).map(({ key }) => key)).toEqual(keys.toSorted());
    await store.put("s/img/0", bytes("y"));
    await store.put("s/marked/a", bytes("x"));
    for (const Key of ["s/img/1", "s/marked/a"]) await client.send(new DeleteObjectCommand({ Bucket, Key }));
    for (const Key of ["s/img/unknown/big", "s/img3/big"]) {
      const { UploadId } = await client.send(new CreateMultipartUploadCommand({ Bucket, Key }));
      await client.send(new UploadPartCommand({ Bucket, Key, UploadId, PartNumber: 1, Body: "part" }));
    }
    expect(await store.folders("s/")).toEqual(["img", "img2", "img3", "marked"]);
    expect(await (await createBucket(minio)).folders("")).toEqual([]);

    expect(await store.purge("s/img/")).toBe(1004);
    expect(await store.purge("s/marked/")).toBe(2);

    const { Versions, DeleteMarkers } = await client.send(new ListObjectVersionsCommand({ Bucket }));
    const { Uploads } = await client.send(new ListMultipartUploadsCommand({ Bucket }));
    expect([Versions, DeleteMarkers, Uploads]).toMatchObject([
      [{ Key: "s/img2/a" }],
      undefined,
      [{ Key: "s/img3/big" }],
    ]);
  });

  it("rejects a body that does not match its digest", async () => {
    const store = await createBucket(minio);
    await expect(store.put("a/b", bytes("x"), { sha256: sha256("y") })).rejects.toThrow(/checksum/i);
    expect(await store.get("a/b")).toBeUndefined();
  });

  it("throws for a missing bucket", async () => {
    const present = await createBucket(minio);
    const store = new S3ObjectStore(present.client, "absent");
    const calls = [store.get("a/b"), store.list("a/"), store.purge("a/"), present.copy(store, "a/b", "a/b")];
    await Promise.all(calls.map((call) => expect(call).rejects.toMatchObject({ name: "NoSuchBucket" })));
  });

  it("presigns an upload of exactly the announced bytes, and a download", async () => {
    const store = await createBucket(minio);
    const upload = await store.presign({ method: "PUT", key: "a/b", seconds: 60, size: 3, sha256: sha256("abc") });
    const send = async (body: string, headers = upload.headers) =>
      (await fetch(upload.url, { method: "PUT", body, headers })).ok;
    expect([await send("abd"), await send("abd", {}), await send("abc")]).toEqual([false, false, true]);
    const download = await store.presign({ method: "GET", key: "a/b", seconds: 60 });
    expect(await (await fetch(download.url)).text()).toBe("abc");
  });

  it("serves a download as a file, whatever type its uploader gave it", async () => {
    const store = await createBucket(minio);
    const body = "<h1>A page</h1>";
    const upload = await store.presign({
      method: "PUT",
      key: "a/b",
      seconds: 60,
      size: body.length,
      sha256: sha256(body),
    });
    await fetch(upload.url, { method: "PUT", body, headers: { ...upload.headers, "content-type": "text/html" } });

    const answer = await fetch((await store.presign({ method: "GET", key: "a/b", seconds: 60 })).url);

    expect(await answer.text()).toBe(body);
    expect(Object.fromEntries(answer.headers)).toMatchObject({
      "content-type": "application/octet-stream",
      "content-disposition": "attachment",
    });
  });
});

describe("a home with its buckets on MinIO", () => {
  it("makes its buckets without reading AWS files or printing warnings", async () => {
    const dir = scratchFolder();
    const output = await openWithoutAwsFiles(dir, { ...minio.env, FORGETGATE_S3_BUCKET_PREFIX: "quiet" });
    expect(output).toEqual({ stdout: "open\n", stderr: "" });
    expect(await readdir(dir)).not.toContain("content");
    await expect(openHome(dir, { env: {} })).rejects.toMatchObject({ code: "wrong_buckets" });
  });

  it("makes no new keys for buckets that hold data", async () => {
    const dir = join(scratchFolder(), "home");
    const options = { s3BucketPrefix: "used", env: minio.env };
    const first = await openHome(dir, options);
    await first.ports.witness.put("s/1", bytes("entry"));
    await first.close();
    await rm(dir, { recursive: true });
    const { ports, close } = await openHome(dir, options);
    expect(await ports.witness.get("s/1")).toEqual(bytes("entry"));
    await expect(ports.keys.handleKey().finally(close)).rejects.toMatchObject({ code: "key_missing" });
  });
});
