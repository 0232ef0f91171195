import { createReadStream } from "node:fs";
import { stat } from "node:fs/promises";
import { unreadableFile } from "../../kernel/errors/errno.ts";
import { invalid } from "../../kernel/errors/errors.ts";

/** A payload that is never held in memory. It is opened more than once, and must give the same bytes each time. */
export interface StreamContent {
  readonly size: number;
  open(): AsyncIterable<Uint8Array>;
}

/** Text, bytes, a `Blob`, a stream, or anything else as JSON. */
export type Content = string | Uint8Array | Blob | StreamContent | object | number | boolean | null;

export interface EncodedContent {
  readonly source: Buffer | StreamContent;
  readonly mediaType: string;
}

const BYTES_TYPE = "application/octet-stream";

/** Streams a regular file of any size. */
export async function fromFile(path: string): Promise<StreamContent> {
  const file = await stat(path).catch((cause: Error) => {
    throw unreadableFile(path, cause);
  });
  if (!file.isFile()) throw invalid("unreadable_file", `${path} is not a regular file.`);
  return { size: file.size, open: () => createReadStream(path) };
}

/** JSON would turn a Map, a promise or a stream into something like `{}`, and the data would be lost unnoticed. */
function refuseLossy(_key: string, value: unknown): unknown {
  if (typeof value !== "object" || value === null || Array.isArray(value)) return value;
  if (Symbol.asyncIterator in value || Object.prototype.toString.call(value) !== "[object Object]") {
    throw new TypeError(`a ${value.constructor.name} has no JSON form`);
  }
  return value;
}

function encodeJson(content: Content): Buffer {
  try {
    const json: string | undefined = JSON.stringify(content, refuseLossy);
    if (json === undefined) throw new TypeError(`${typeof content} has no JSON form`);
    return Buffer.from(json);
  } catch (cause) {
    const next = "Give text, bytes, a Blob, plain data, fromFile(path), or {size, open()} for a stream.";
    throw invalid("invalid_payload", `The content cannot be saved: ${(cause as Error).message}.`, { cause, next });
  }
}

function isStream(content: Content): content is StreamContent {
  return typeof (content as Partial<StreamContent> | null)?.open === "function";
}

export function encodeContent(content: Content): EncodedContent {
  if (typeof content === "string") {
    if (/\p{Surrogate}/u.test(content))
      throw invalid("invalid_payload", "UTF-8 cannot hold the text's lone surrogate.");
    return { source: Buffer.from(content), mediaType: "text/plain" };
  }
  if (content instanceof Uint8Array) {
    return { source: Buffer.from(content.buffer, content.byteOffset, content.length), mediaType: BYTES_TYPE };
  }
  if (content instanceof Blob) {
    return { source: { size: content.size, open: () => content.stream() }, mediaType: content.type || BYTES_TYPE };
  }
  if (isStream(content)) return { source: content, mediaType: BYTES_TYPE };
  return { source: encodeJson(content), mediaType: "application/json" };
}
