import { createHash } from "node:crypto";
import { Readable } from "node:stream";
import type { InputOf } from "../../app/api/registry.ts";
import { at } from "../../kernel/common/collections.ts";
import { hasCode, invalid } from "../../kernel/errors/errors.ts";
import { putToLink } from "../transports/links.ts";
import type { Call } from "../transports/transport.ts";
import type { StreamContent } from "./content.ts";
import type { Reference } from "./reference.ts";

type LargeSave = InputOf<"saveStream">;

const UPLOAD_ATTEMPTS = 3;

async function digestOf(source: StreamContent, signal: AbortSignal | undefined): Promise<string> {
  const hash = createHash("sha256");
  let size = 0;
  for await (const chunk of source.open()) {
    signal?.throwIfAborted();
    hash.update(chunk);
    size += chunk.length;
  }
  if (size !== source.size) throw invalid("payload_changed", `The payload has ${size} bytes, not ${source.size}.`);
  return hash.digest("hex");
}

/** Opens the source for each try, and only once it is read, so a save that is refused at once leaves no file open. */
export function lazily(source: StreamContent): () => AsyncIterable<Uint8Array> {
  return async function* () {
    yield* source.open();
  };
}

async function uploadOnce(call: Call, input: LargeSave, source: StreamContent): Promise<Reference> {
  const { upload } = await call("startUpload", input);
  if (!upload) return call("saveStream", input, { body: lazily(source) });
  await putToLink(call, upload.link, source.size, lazily(source));
  const { store, size: _size, sha256: _sha256, ...item } = input;
  const items = [{ ...item, payload: upload.payload }];
  return at((await call("save", { store, items })).references, 0);
}

/** Saves a payload of any size in constant memory: by link where the server gives one, and otherwise through it. */
export async function saveLarge(
  call: Call,
  item: Omit<LargeSave, "size" | "sha256">,
  content: Buffer | StreamContent,
): Promise<Reference> {
  const source = Buffer.isBuffer(content) ? { size: content.length, open: () => Readable.from([content]) } : content;
  const input = { ...item, size: source.size, sha256: await digestOf(source, call.limits?.signal) };
  for (let attempt = 1; ; attempt++) {
    try {
      return await uploadOnce(call, input, source);
    } catch (error) {
      // `upload_expired` means that a replacement deleted the upload with the old image, so it is sent again.
      if (attempt === UPLOAD_ATTEMPTS || !hasCode(error, "upload_expired")) throw error;
    }
  }
}
