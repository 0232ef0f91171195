import type { Context as HttpContext } from "hono";
import { invalid } from "../../kernel/errors/errors.ts";
import { bodyTooLarge, MAX_BODY_BYTES } from "./definition/limits.ts";
import type { Bytes, Operation } from "./definition/operation.ts";
import { parseJsonInput } from "./definition/parse.ts";

const LINE_FEED = 0x0a;

async function* joined(first: Uint8Array, reader: ReadableStreamDefaultReader<Uint8Array>): Bytes {
  if (first.length > 0) yield first;
  for (let next = await reader.read(); !next.done; next = await reader.read()) yield next.value;
}

/** Reads the JSON, which is the whole body or its first line, and stops as soon as it is too long. */
async function splitBody(request: Request, firstLineOnly: boolean): Promise<{ json: Buffer; body?: Bytes }> {
  if (!firstLineOnly && Number(request.headers.get("content-length")) > MAX_BODY_BYTES) throw bodyTooLarge();
  const reader = request.body?.getReader();
  const chunks: Uint8Array[] = [];
  let size = 0;
  while (reader) {
    const { done, value } = await reader.read();
    if (done) break;
    const end = firstLineOnly ? value.indexOf(LINE_FEED) : -1;
    chunks.push(end < 0 ? value : value.subarray(0, end));
    size += end < 0 ? value.length : end;
    if (size > MAX_BODY_BYTES) throw bodyTooLarge();
    if (end >= 0) return { json: Buffer.concat(chunks), body: joined(value.subarray(end + 1), reader) };
  }
  return { json: Buffer.concat(chunks) };
}

/** An operation's input from the path, query and body. The path wins: it names the store that was authorized. */
export async function readRequest(http: HttpContext, { method }: Operation): Promise<{ input: object; body?: Bytes }> {
  const { iamRole: _claimed, ...inPath } = http.req.param();
  if (method === "GET") return { input: { ...http.req.query(), ...inPath } };
  const { json, body } = await splitBody(http.req.raw, method === "PUT");
  const fields = json.length === 0 ? {} : parseJsonInput(json, "The request's body");
  if (typeof fields !== "object" || fields === null || Array.isArray(fields)) {
    throw invalid("invalid_input", "The request's body must be a JSON object.");
  }
  return { input: { ...fields, ...inPath }, body };
}
