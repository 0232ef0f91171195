import { buffer } from "node:stream/consumers";
import { type Digest, sha256, sha256OfStream } from "../../kernel/common/digest.ts";
import type { Inferred } from "../../kernel/common/inferred.ts";
import { conflict, hasCode, invalid } from "../../kernel/errors/errors.ts";
import { assertDigest } from "../../kernel/graft/reference.ts";
import type { DraftPayload } from "../../storage/catalog/drafts.ts";
import { isBlobIntact, verifiedChunks } from "../../storage/catalog/records.ts";
import type { ImageReader } from "../../storage/image/image-reader.ts";
import type { Lease } from "../../storage/journal/lease.ts";
import { imageAt, uploadKey } from "../../storage/layout.ts";
import type * as schemas from "./schemas.ts";

/**
 * Without `sha256` it is read twice, first to hash it: nothing is stored until its revision is known not to be
 * forgotten.
 */
interface StreamPayload {
  readonly size: number;
  readonly sha256?: Digest | undefined;
  open(): AsyncIterable<Uint8Array>;
}

/** Bytes that were sent to a link from `startUpload`. */
export type UploadedPayload = Inferred<typeof schemas.uploadedPayload>;

export type Payload = string | Uint8Array | StreamPayload | UploadedPayload;

export interface MeasuredPayload {
  readonly size: number;
  readonly digest: Digest;
  source: Uint8Array | StreamPayload | undefined;
  /** `<image>.<name>` of a stored copy, which a redone write can move instead of sending the bytes again. */
  upload?: string | undefined;
}

const MAX_VETTED_BYTES = 64 * 2 ** 20;

const UPLOAD = /^(\d+-[0-9a-f]+)\.([0-9a-f]{32})$/;

const changed = (): Error => invalid("payload_changed", "The payload does not match its stated size and digest.");

export function declaredSize(payload: Payload): number {
  if (typeof payload === "string") return Buffer.byteLength(payload);
  if (payload instanceof Uint8Array) return payload.length;
  if (!Number.isSafeInteger(payload?.size) || payload.size < 0) {
    throw invalid("invalid_payload", "A payload is a string, bytes, or a stream with its size.");
  }
  return payload.size;
}

export async function measure(payload: Payload, inlineBytes: number): Promise<MeasuredPayload> {
  if (typeof payload === "string") {
    if (/\p{Surrogate}/u.test(payload))
      throw invalid("invalid_payload", "The text has a lone surrogate, which UTF-8 cannot hold.");
    return measure(Buffer.from(payload), inlineBytes);
  }
  if (payload instanceof Uint8Array) return { size: payload.length, digest: sha256(payload), source: payload };
  const { size, sha256: stated } = payload;
  if (stated !== undefined) assertDigest(stated, "sha256");
  if ("upload" in payload) return { size, digest: payload.sha256, source: undefined, upload: payload.upload };
  if (size <= inlineBytes) {
    const measured = await measure(await buffer(payload.open()), inlineBytes);
    if (measured.size !== size || (stated ?? measured.digest) !== measured.digest) throw changed();
    return measured;
  }
  if (stated !== undefined) return { size, digest: stated, source: payload };
  return { size, digest: await sha256OfStream(payload.open()), source: payload };
}

export function newUpload(image: ImageReader): { name: string; key: string; upload: string } {
  const name = image.ctx.random(16).toString("hex");
  return { name, key: uploadKey(image.site, name), upload: `${image.head.image.name}.${name}` };
}

/** Copies an upload to a key that no link can write to, and verifies the copy. False if there is no such upload. */
async function adoptUpload(image: ImageReader, payload: MeasuredPayload, key: string): Promise<boolean> {
  const { ctx, head } = image;
  const [, home, name] = UPLOAD.exec(payload.upload ?? "") ?? [];
  if (home === undefined || name === undefined) return false;
  if (!(await ctx.content.copy(ctx.content, uploadKey(imageAt(ctx, "content", head.store, home), name), key)))
    return false;
  if (await isBlobIntact(ctx, { bucket: "content", key, size: payload.size, sha256: payload.digest })) return true;
  throw changed();
}

async function* chunksOf(source: Uint8Array | StreamPayload): AsyncGenerator<Buffer> {
  for await (const chunk of source instanceof Uint8Array ? [source] : source.open()) {
    yield Buffer.from(chunk.buffer, chunk.byteOffset, chunk.length);
  }
}

/** A source's bytes, which end in `payload_changed` if they are not as measured. */
async function* checkedChunks(
  { size, digest }: MeasuredPayload,
  source: Uint8Array | StreamPayload,
): AsyncGenerator<Buffer> {
  try {
    yield* verifiedChunks({ bucket: "content", key: "", size, sha256: digest }, chunksOf(source));
  } catch (error) {
    throw hasCode(error, "damaged") ? changed() : error;
  }
}

/**
 * Checks streamed payloads before their store is created, by reading them into memory, up to a limit. False if a
 * payload names an upload, which a new store cannot have.
 */
export async function vetPayloads(payloads: readonly MeasuredPayload[]): Promise<boolean> {
  if (payloads.some(({ upload }) => upload !== undefined)) return false;
  let room = MAX_VETTED_BYTES;
  for (const payload of payloads) {
    const { source, size } = payload;
    if (!source || source instanceof Uint8Array || size > room) continue;
    room -= size;
    const bytes = Buffer.allocUnsafe(size);
    let filled = 0;
    for await (const chunk of checkedChunks(payload, source)) filled += chunk.copy(bytes, filled);
    payload.source = bytes;
  }
  return true;
}

/** A small payload travels with its revision. A large one is stored first, as an object of its own. */
export async function placePayload(image: ImageReader, payload: MeasuredPayload, lease: Lease): Promise<DraftPayload> {
  const { source, size } = payload;
  if (source instanceof Uint8Array && size <= image.ctx.tuning.inlineBytes) return source;
  const { name, key, upload } = newUpload(image);
  const signal = lease();
  if (!(await adoptUpload(image, payload, key))) {
    if (!source)
      throw conflict("upload_expired", "The upload is absent, or the store was replaced since. Send it again.");
    await image.site.objects.putStream(key, checkedChunks(payload, source), size, signal);
  }
  payload.upload = upload;
  return { upload: name };
}
