import { once } from "node:events";
import { createServer, type IncomingMessage, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { S3Client } from "@aws-sdk/client-s3";
import { describe, expect, it, onTestFinished } from "vitest";
import { clientConfig, s3ClientConfig } from "../../../lib/adapters/aws/clients.ts";
import { S3ObjectStore } from "../../../lib/adapters/aws/s3-object-store.ts";
import { sha256 } from "../../../lib/kernel/common/digest.ts";
import { bytes } from "./object-store-contract.ts";

type Answer = readonly [status: number, body: string] | undefined;

const fault = (status: number, code: string): Answer => [status, `<Error><Code>${code}</Code></Error>`];
const lastPage = (inner = ""): Answer => [200, `<Result><IsTruncated>false</IsTruncated>${inner}</Result>`];
const VERSION = "<Version><Key>a/b</Key><VersionId>1</VersionId></Version>";

/** An S3 that answers as `answer` says, or leaves the response to it. */
async function scriptedS3(
  isDirect: boolean,
  answer: (request: IncomingMessage, response: ServerResponse) => Answer,
  idle?: number,
) {
  const requests: IncomingMessage[] = [];
  const server = createServer((request, response) => {
    requests.push(request.resume());
    const [status, body] = answer(request, response) ?? [];
    if (status) response.writeHead(status, { "content-length": body?.length }).end(body);
  }).listen(0, "127.0.0.1");
  await once(server, "listening");
  const env = { AWS_ENDPOINT_URL: `http://127.0.0.1:${(server.address() as AddressInfo).port}` };
  const client = new S3Client({
    ...s3ClientConfig({ env, idleMilliseconds: idle }),
    region: "us-east-1",
    credentials: { accessKeyId: "test", secretAccessKey: "test" },
    maxAttempts: 1,
  });
  onTestFinished(() => {
    client.destroy();
    server.close();
  });
  return { store: new S3ObjectStore(client, "bucket", isDirect ? env.AWS_ENDPOINT_URL : undefined), requests };
}

describe.each([false, true])("S3ObjectStore under faults, with direct requests: %s", (isDirect) => {
  const scripted = scriptedS3.bind(undefined, isDirect);

  it("takes one request for each usual answer", async () => {
    const answers: Answer[] = [
      [200, "abc"],
      [206, "b"],
      fault(404, "NoSuchKey"),
      [200, ""],
      fault(412, "PreconditionFailed"),
    ];
    const { store, requests } = await scripted(() => answers.shift());
    const put = () => store.put("a/b", bytes("x"), { ifAbsent: true });
    const read = [await store.get("a/b"), await store.get("a/b", { offset: 1, length: 1 }), await store.get("a/b")];

    expect([...read.map((body) => body?.toString()), await put(), await put()]).toEqual([
      "abc",
      "b",
      undefined,
      "written",
      "exists",
    ]);
    expect(requests.map(({ headers }) => headers.range ?? headers["if-none-match"])).toEqual([
      undefined,
      "bytes=1-1",
      undefined,
      "*",
      "*",
    ]);
    // The SDK's middleware names the client.
    expect(requests.filter(({ headers }) => headers["user-agent"])).toHaveLength(isDirect ? 0 : 5);
  });

  it.each([
    [404, "NoSuchBucket"],
    [404, "NotFound"],
    [403, "AccessDenied"],
    [503, "SlowDown"],
  ])("never reads %i %s as absence", async (status, name) => {
    const { store } = await scripted(() => fault(status, name));
    const calls = [
      store.get("a/b"),
      store.scan("a/b", () => {}),
      store.getStream("a/b"),
      store.put("a/b", bytes("x"), { ifAbsent: true }),
      store.copy(store, "a/b", "a/c"),
      store.list("a/"),
      store.folders(""),
      store.purge("a/"),
      store.erase(["a/b"]),
    ];
    await Promise.all(calls.map((call) => expect(call).rejects.toMatchObject({ name })));
  });

  it("fails a purge on a per-key error inside a 200, and finishes on a retry", async () => {
    let deletes = 0;
    const { store } = await scripted(({ method, url }) => {
      if (method !== "POST") return lastPage(url?.includes("versions") && deletes < 2 ? VERSION : "");
      const errors = ++deletes === 1 ? "<Error><Key>a/b</Key><Code>AccessDenied</Code></Error>" : "";
      return [200, `<DeleteResult>${errors}</DeleteResult>`];
    });
    await expect(store.purge("a/")).rejects.toMatchObject({ code: "purge_incomplete", message: /AccessDenied/ });
    expect(await store.purge("a/")).toBe(1);
  });

  it("fails a purge and an erasure while a deleted version is still listed", async () => {
    const { store } = await scripted(({ url }) => lastPage(url?.includes("versions") ? VERSION : ""));
    await expect(store.purge("a/")).rejects.toMatchObject({ code: "purge_incomplete" });
    await expect(store.erase(["a/b"])).rejects.toMatchObject({ code: "purge_incomplete" });
  });

  it.each([
    ["fails", fault(500, "InternalError")],
    ["is not a listing", [200, "<html><p>Sign in</p></html>"] as const],
  ])("returns and deletes nothing when page two %s", async (_, pageTwo) => {
    const pageOne = `<Result><IsTruncated>true</IsTruncated><Contents><Key>a/b</Key><Size>1</Size></Contents>${VERSION}
      <NextContinuationToken>two</NextContinuationToken><NextKeyMarker>two</NextKeyMarker></Result>`;
    const { store, requests } = await scripted(({ url = "" }) => {
      if (url.includes("uploads")) return lastPage();
      return url.includes("=two") ? pageTwo : [200, pageOne];
    });
    await Promise.all(
      [store.list("a/"), store.folders("a/"), store.purge("a/")].map((c) => expect(c).rejects.toThrow()),
    );
    expect(requests.filter(({ url }) => url?.includes("=two"))).toHaveLength(3);
    expect(requests.filter(({ method }) => method !== "GET")).toEqual([]);
  });

  it("retries a conditional write that raced", async () => {
    const answers = [fault(409, "ConditionalRequestConflict"), fault(412, "PreconditionFailed")];
    const { store } = await scripted(() => answers.shift());
    expect(await store.put("a/b", bytes("x"), { ifAbsent: true })).toBe("exists");
  });

  it("throws for a copy or a write whose 200 holds an error", async () => {
    const { store } = await scripted(() => fault(200, "InternalError"));
    await expect(store.copy(store, "a/b", "a/c")).rejects.toMatchObject({ name: "InternalError" });
    await expect(store.put("a/b", bytes("x"))).rejects.toMatchObject({ name: "InternalError" });
  });

  it.each([
    ["never answers", () => {}],
    ["stalls in the body", (response: ServerResponse) => response.writeHead(200, { "content-length": 9 }).write("abc")],
  ])("times out when S3 %s", async (_, stall) => {
    const { store } = await scripted((_request, response) => void stall(response), 200);
    await expect(store.get("a/b")).rejects.toMatchObject({ name: "TimeoutError" });
  });

  it("throws for a body that is cut short", async () => {
    const { store } = await scripted((_request, response) => {
      response.writeHead(200, { "content-length": 9 }).write("abc", () => response.destroy());
      return undefined;
    });
    await expect(store.get("a/b")).rejects.toThrow();
  });

  it("signs the given digest instead of hashing the body again", async () => {
    const { store, requests } = await scripted(() => [200, ""]);
    await store.put("a/b", bytes("x"), { sha256: sha256("x") });
    expect(requests[0]?.url).toMatch(/^\/bucket\/a\/b/);
    expect(requests[0]?.headers).toMatchObject({
      "x-amz-content-sha256": "UNSIGNED-PAYLOAD",
      "x-amz-checksum-sha256": Buffer.from(sha256("x"), "hex").toString("base64"),
      authorization: expect.stringContaining("x-amz-checksum-sha256"),
    });
  });
});

it("prefers a service's own endpoint, and uses path style only with an endpoint", () => {
  const env = { AWS_ENDPOINT_URL: "http://127.0.0.1:1", AWS_ENDPOINT_URL_S3: "http://127.0.0.1:2" };
  expect(s3ClientConfig({ env })).toMatchObject({ endpoint: env.AWS_ENDPOINT_URL_S3, forcePathStyle: true });
  expect(clientConfig("SFN", { env }).endpoint).toBe(env.AWS_ENDPOINT_URL);
  expect(s3ClientConfig({ env: {} })).toMatchObject({ endpoint: undefined, forcePathStyle: false });
});
