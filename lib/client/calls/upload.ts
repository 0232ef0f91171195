import { createHash } from "node:crypto";
import { Readable } from "node:stream";
import pRetry from "p-retry";
import type { InputOf } from "../../app/api/registry.ts";
import { at } from "../../kernel/common/collections.ts";
import { failed, hasCode, invalid } from "../../kernel/errors/errors.ts";
import type { PresignedLink } from "../../kernel/ports/object-store.ts";
import { send } from "../transports/http.ts";
import type { Call } from "../transports/transport.ts";
import type { StreamContent } from "./content.ts";
import type { Reference } from "./reference.ts";

type LargeSave = InputOf<"saveStream">;

async function digestOf(source: StreamContent): Promise<string> {
  const hash = createHash("sha256");
  let size = 0;
  for await (const chunk of source.open()) {
    hash.update(chunk);
    size += chunk.length;
  }
  if (size !== source.size) throw invalid("payload_changed", `The payload has ${size} bytes, not ${source.size}.`);
  return hash.digest("hex");
}

/** Opened only once it is read, so a save that is refused at once leaves no file open. */
export async function* lazily(source: StreamContent): AsyncIterable<Uint8Array> {
  yield* source.open();
}

export async function putToLink(link: PresignedLink, source: StreamContent): Promise<void> {
  const headers = new Headers(link.headers);
  headers.set("content-length", String(source.size));
  const request = { method: "PUT", headers: Object.fromEntries(headers), body: lazily(source) };
  const response = await send(link.url, request);
  await response.body?.cancel();
  if (!response.ok) throw failed("upload_failed", `The storage service answered ${response.status} to the upload.`);
}

async function uploadOnce(call: Call, input: LargeSave, source: StreamContent): Promise<Reference> {
  const { upload } = await call("startUpload", input);
  if (!upload) return call("saveStream", input, { body: lazily(source) });
  await putToLink(upload.link, source);
  const { store, id, mediaType, dependencies, about } = input;
  const items = [{ id, mediaType, dependencies, about, payload: upload.payload }];
  return at((await call("save", { store, items })).references, 0);
}

/** Saves a payload of any size in constant memory: by link where the server gives one, and otherwise through it. */
export async function saveLarge(
  call: Call,
  item: Omit<LargeSave, "size" | "sha256">,
  content: Buffer | StreamContent,
): Promise<Reference> {
  const source = Buffer.isBuffer(content) ? { size: content.length, open: () => Readable.from([content]) } : content;
  const input = { ...item, size: source.size, sha256: await digestOf(source) };
  return pRetry(() => uploadOnce(call, input, source), {
    retries: 2,
    minTimeout: 0,
    // `upload_expired` means that a replacement deleted the upload with the old image, so it is sent again.
    shouldRetry: ({ error }) => hasCode(error, "upload_expired"),
  });
}
