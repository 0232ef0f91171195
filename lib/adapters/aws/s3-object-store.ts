import { Readable } from "node:stream";
import { finished } from "node:stream/promises";
import { CopyObjectCommand, GetObjectCommand, PutObjectCommand, type S3Client } from "@aws-sdk/client-s3";
import { getSignedUrl } from "@aws-sdk/s3-request-presigner";
import pRetry, { type Options } from "p-retry";
import { type Digest, sha256 } from "../../kernel/common/digest.ts";
import { failed } from "../../kernel/errors/errors.ts";
import { checkKey, checkPrefix, exactly } from "../../kernel/ports/object-rules.ts";
import type {
  ByteRange,
  EraseOptions,
  FolderOptions,
  KeyFilter,
  ListedObject,
  ObjectStore,
  PresignedLink,
  PresignRequest,
  PutOptions,
  Visit,
} from "../../kernel/ports/object-store.ts";
import { DirectRequests, type OpenObject } from "./s3-direct.ts";
import { listFolders, listObjects } from "./s3-listings.ts";
import { eraseKeys, purgePrefix } from "./s3-purge.ts";
import { isNamed } from "./service-errors.ts";

const CHECKSUM_HEADER = "x-amz-checksum-sha256";
/** A 409 says only that two writes raced, and the SDK does not retry it. */
const AFTER_RACES: Options = {
  retries: 5,
  minTimeout: 20,
  shouldRetry: ({ error }) => isNamed(error, "ConditionalRequestConflict"),
};
/** Node would read 2 MiB from each busy socket in one turn of the event loop, and keep small requests waiting. */
const BYTES_PER_TURN = 2 ** 18;
/** By default a copy takes annotations and tags along, which needs permissions that no function has. */
const BYTES_ONLY = { AnnotationDirective: "EXCLUDE", TaggingDirective: "REPLACE" } as const;

const toBase64 = (digest: Digest): string => Buffer.from(digest, "hex").toString("base64");

export class S3ObjectStore implements ObjectStore {
  readonly client: S3Client;
  readonly bucket: string;
  private readonly direct: DirectRequests | undefined;

  /**
   * Make the client from `s3ClientConfig()`. Buckets can share one. Given the client's `endpoint`, reads and writes skip
   * the client's middleware where they can.
   */
  constructor(client: S3Client, bucket: string, endpoint?: string) {
    this.client = client;
    this.bucket = bucket;
    this.direct = endpoint === undefined ? undefined : new DirectRequests(client, endpoint, bucket);
    hashBodiesOnce(client);
  }

  async put(key: string, body: Uint8Array, options: PutOptions = {}): Promise<"written" | "exists"> {
    const { ifAbsent = false, signal } = options;
    const checksum = toBase64(options.sha256 ?? sha256(body));
    const input = {
      ...this.locate(key),
      Body: body,
      // Object Lock asks for the algorithm's header.
      ChecksumAlgorithm: "SHA256" as const,
      ChecksumSHA256: checksum,
      IfNoneMatch: ifAbsent ? "*" : undefined,
    };
    const outcome = await this.direct?.put(key, body, { checksum, ifAbsent, signal });
    if (outcome) return outcome;
    const sending = signal && { abortSignal: signal };
    try {
      await pRetry(() => this.client.send(new PutObjectCommand(input), sending), AFTER_RACES);
      return "written";
    } catch (error) {
      if (ifAbsent && isNamed(error, "PreconditionFailed")) return "exists";
      throw error;
    }
  }

  async putStream(key: string, body: AsyncIterable<Uint8Array>, size: number, signal?: AbortSignal): Promise<void> {
    const location = this.locate(key);
    // The SDK ignores a body's errors and would leave the request open.
    const broken = new AbortController();
    const stream = Readable.from(exactly(body, size), { objectMode: false });
    stream.on("error", (error) => broken.abort(error));
    const abortSignal = signal ? AbortSignal.any([signal, broken.signal]) : broken.signal;
    try {
      await this.client.send(new PutObjectCommand({ ...location, Body: stream, ContentLength: size }), { abortSignal });
    } catch (error) {
      throw abortSignal.aborted ? abortSignal.reason : error;
    } finally {
      stream.destroy();
    }
  }

  async get(key: string, range?: ByteRange): Promise<Buffer | undefined> {
    const object = await this.open(key, range);
    if (!object) return undefined;
    const bytes = Buffer.allocUnsafe(object.length);
    await visitAll(object, (chunk, offset) => bytes.set(chunk, offset));
    return bytes;
  }

  async scan(key: string, visit: Visit, range?: ByteRange): Promise<boolean> {
    const object = await this.open(key, range);
    if (object) await visitAll(object, visit);
    return object !== undefined;
  }

  async getStream(key: string): Promise<Readable | undefined> {
    return (await this.open(key))?.body;
  }

  async copy(source: ObjectStore, sourceKey: string, key: string): Promise<boolean> {
    if (!(source instanceof S3ObjectStore)) throw new TypeError("S3 copies only from another S3 bucket.");
    // No character of a valid key needs the URL encoding that CopySource asks for.
    const { Bucket, Key } = source.locate(sourceKey);
    try {
      await this.client.send(
        new CopyObjectCommand({ ...this.locate(key), CopySource: `${Bucket}/${Key}`, ...BYTES_ONLY }),
      );
      return true;
    } catch (error) {
      if (isNamed(error, "NoSuchKey")) return false;
      throw error;
    }
  }

  async list(prefix: string): Promise<ListedObject[]> {
    checkPrefix(prefix);
    return listObjects(this, prefix);
  }

  async folders(prefix: string, options: FolderOptions = {}): Promise<string[]> {
    if (prefix !== "") checkPrefix(prefix);
    return listFolders(this, prefix, options);
  }

  async erase(keys: readonly string[], options: EraseOptions = {}): Promise<void> {
    for (const key of keys) checkKey(key);
    await eraseKeys(this, keys, options);
  }

  async purge(prefix: string, only: KeyFilter = () => true): Promise<number> {
    checkPrefix(prefix);
    return purgePrefix(this, prefix, only);
  }

  async presign(request: PresignRequest): Promise<PresignedLink> {
    const location = this.locate(request.key);
    const expiresIn = request.seconds;
    if (request.method === "GET") {
      // Whoever uploads through a link chooses the object's type, and could have a browser show it as a page.
      const asFile = { ResponseContentType: "application/octet-stream", ResponseContentDisposition: "attachment" };
      const download = new GetObjectCommand({ ...location, ...asFile });
      return { url: await getSignedUrl(this.client, download, { expiresIn }), headers: {} };
    }
    const checksum = toBase64(request.sha256);
    const command = new PutObjectCommand({ ...location, ContentLength: request.size, ChecksumSHA256: checksum });
    // As signed headers, these two let the link upload the announced bytes and no others.
    const headers = { "content-length": String(request.size), [CHECKSUM_HEADER]: checksum };
    const names = new Set(Object.keys(headers));
    const url = await getSignedUrl(this.client, command, {
      expiresIn,
      signableHeaders: names,
      unhoistableHeaders: names,
    });
    return { url, headers };
  }

  private locate(key: string): { Bucket: string; Key: string } {
    checkKey(key);
    return { Bucket: this.bucket, Key: key };
  }

  private async open(key: string, range?: ByteRange): Promise<OpenObject | undefined> {
    const Range = range && `bytes=${range.offset}-${range.offset + range.length - 1}`;
    const location = this.locate(key);
    const found = await this.direct?.get(key, Range);
    if (found) return found === "absent" ? undefined : found;
    try {
      const { Body, ContentLength } = await this.client.send(new GetObjectCommand({ ...location, Range }));
      return { body: Body as Readable, length: ContentLength ?? 0 };
    } catch (error) {
      if (isNamed(error, "NoSuchKey")) return undefined;
      if (isNamed(error, "InvalidRange")) return { body: Readable.from([]), length: 0 };
      throw error;
    }
  }
}

/**
 * Shows each chunk to `visit`. It uses events, because iterating a stream joins waiting chunks and so copies every
 * byte.
 */
async function visitAll({ body, length }: OpenObject, visit: Visit): Promise<void> {
  let seen = 0;
  let nextPause = BYTES_PER_TURN;
  body.on("data", (chunk: Buffer) => {
    try {
      if (seen + chunk.length <= length) visit(chunk, seen);
      seen += chunk.length;
      if (seen < nextPause) return;
      nextPause = seen + BYTES_PER_TURN;
      body.pause();
      setImmediate(() => body.resume());
    } catch (error) {
      body.destroy(error as Error);
    }
  });
  await finished(body);
  if (seen !== length) throw failed("bad_body", `S3 announced ${length} bytes and sent ${seen}.`);
}

/** The signature covers the checksum header, and S3 checks the body against it, so SigV4 need not hash it too. */
function hashBodiesOnce(client: S3Client): void {
  client.middlewareStack.add(
    (next) => (args) => {
      const { headers } = args.request as { headers: Record<string, string> };
      // Spelt as the presigner spells it, or a link would carry it twice.
      if (headers[CHECKSUM_HEADER]) headers["X-Amz-Content-Sha256"] = "UNSIGNED-PAYLOAD";
      return next(args);
    },
    { name: "hashBodiesOnce", step: "build", override: true },
  );
}
