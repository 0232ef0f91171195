import type { Readable } from "node:stream";
import { text } from "node:stream/consumers";
import type { S3Client } from "@aws-sdk/client-s3";

export interface OpenObject {
  readonly body: Readable;
  readonly length: number;
}

interface Message {
  readonly method: "GET" | "PUT";
  readonly headers: Record<string, string>;
  readonly body?: Uint8Array;
}

interface Answer {
  readonly statusCode: number;
  readonly headers: Record<string, string | undefined>;
  readonly body: Readable;
}

/**
 * Plain GETs and PUTs to a server with path-style addresses, through the SDK's signer and connections alone. A whole SDK
 * command takes several times as much CPU. Only the usual answers count. For anything else, a failure included, a
 * method gives `undefined`: the caller then sends the command, which retries and names the error.
 */
export class DirectRequests {
  readonly #client: S3Client;
  readonly #bucketUrl: URL;

  constructor(client: S3Client, endpoint: string, bucket: string) {
    this.#client = client;
    this.#bucketUrl = new URL(`${endpoint.replace(/\/+$/, "")}/${bucket}/`);
  }

  get(key: string, range: string | undefined): Promise<OpenObject | "absent" | undefined> {
    const message: Message = { method: "GET", headers: range === undefined ? {} : { range } };
    return this.#send(key, message, undefined, async ({ statusCode, headers, body }) => {
      const length = Number(headers["content-length"]);
      if ((statusCode === 200 || statusCode === 206) && length >= 0) return { body, length };
      if (statusCode !== 404) return void body.destroy();
      return (await text(body)).includes("<Code>NoSuchKey</Code>") ? "absent" : undefined;
    });
  }

  /** `checksum` is the body's SHA-256 in base64. */
  put(
    key: string,
    body: Uint8Array,
    { checksum, ifAbsent, signal }: { checksum: string; ifAbsent: boolean; signal: AbortSignal | undefined },
  ): Promise<"written" | "exists" | undefined> {
    const headers = {
      "content-length": String(body.length),
      "content-type": "application/octet-stream",
      "x-amz-sdk-checksum-algorithm": "SHA256",
      "x-amz-checksum-sha256": checksum,
      ...(ifAbsent && { "if-none-match": "*" }),
    };
    return this.#send(key, { method: "PUT", headers, body }, signal, async (response) => {
      const answer = await text(response.body);
      // S3 can report an error inside a 200.
      if (response.statusCode === 200 && answer === "") return "written";
      return ifAbsent && answer.includes("<Code>PreconditionFailed</Code>") ? "exists" : undefined;
    });
  }

  async #send<T>(
    key: string,
    message: Message,
    abortSignal: AbortSignal | undefined,
    understand: (response: Answer) => Promise<T | undefined>,
  ): Promise<T | undefined> {
    const { signer, requestHandler } = this.#client.config;
    const { protocol, hostname, port, host, pathname } = this.#bucketUrl;
    const headers = { ...message.headers, host, "x-amz-content-sha256": "UNSIGNED-PAYLOAD" };
    // No character of a valid key needs URL encoding.
    const request = { ...message, protocol, hostname, port: Number(port) || undefined, path: pathname + key, headers };
    try {
      const { response } = await requestHandler.handle(await (await signer()).sign(request), { abortSignal });
      return await understand(response);
    } catch {
      return undefined;
    }
  }
}
