import { createHash } from "node:crypto";
import { at, runsOf } from "../../kernel/common/collections.ts";
import { type Digest, sha256 } from "../../kernel/common/digest.ts";
import { type ForgetgateError, failed } from "../../kernel/errors/errors.ts";
import type { Context } from "../../kernel/ports/context.ts";
import type { Visit } from "../../kernel/ports/object-store.ts";
import type { ObjectAddress } from "../layout.ts";
import { damaged, hasPayload, type Located, recordSize } from "./entry.ts";
import { type Fetchable, fetchRecords } from "./fetch-records.ts";

export interface StoredRecord {
  readonly document: Buffer;
  /** Empty if the payload is external. */
  readonly payload: Buffer;
}

export function isIntact(entry: Located, bytes: Buffer): boolean {
  if (bytes.length !== recordSize(entry)) return false;
  if (entry.kind !== "content" && !entry.stub && sha256(bytes.subarray(0, entry.documentSize)) !== entry.digest)
    return false;
  return entry.external || !hasPayload(entry.kind) || sha256(bytes.subarray(entry.documentSize)) === entry.content;
}

function lostRecord({ kind, name, digest }: Located): ForgetgateError {
  return failed("lost", `The ${kind} ${digest} of "${name}" was damaged, and no copy has repaired it.`, {
    next: "Restore a backup that has it, save it again, or forget it.",
  });
}

/** Records that match their digests, in the order asked for. */
export async function readRecords(ctx: Context, entries: readonly Fetchable[]): Promise<StoredRecord[]> {
  for (const entry of entries) if (entry.stub) throw lostRecord(entry);
  return (await fetchRecords(ctx, entries)).map((bytes, index) => {
    const entry = at(entries, index);
    if (!isIntact(entry, bytes)) throw damaged(entry.key, `has lost or changed ${entry.kind} ${entry.digest}`);
    return { document: bytes.subarray(0, entry.documentSize), payload: bytes.subarray(entry.documentSize) };
  });
}

export interface BlobAddress extends ObjectAddress {
  readonly size: number;
  readonly sha256: Digest;
}

export function blobOf(entry: Located): BlobAddress | undefined {
  const { bucket, blob, size, content } = entry;
  return blob === undefined ? undefined : { bucket, key: blob, size, sha256: content };
}

/** Holds back the last chunk until the digest matches, so wrong bytes never arrive complete. */
export async function* verifiedChunks(blob: BlobAddress, chunks: AsyncIterable<Buffer>): AsyncGenerator<Buffer> {
  const hash = createHash("sha256");
  let held: Buffer | undefined;
  let size = 0;
  for await (const chunk of chunks) {
    size += chunk.length;
    if (size > blob.size) break;
    if (held) yield held;
    hash.update(chunk);
    held = chunk;
  }
  if (size !== blob.size || hash.digest("hex") !== blob.sha256) throw damaged(blob.key, "does not match its digest");
  if (held) yield held;
}

export async function* streamBlob(ctx: Context, blob: BlobAddress): AsyncGenerator<Buffer> {
  const stream = await ctx[blob.bucket].getStream(blob.key);
  if (!stream) throw damaged(blob.key, "is missing");
  yield* verifiedChunks(blob, stream);
}

/** Reads an object back in constant memory. What `visit` sees of it counts only if the answer is yes. */
export async function isBlobIntact(ctx: Context, blob: BlobAddress, visit?: Visit): Promise<boolean> {
  const hash = createHash("sha256");
  let size = 0;
  const isPresent = await ctx[blob.bucket].scan(blob.key, (chunk, offset) => {
    hash.update(chunk);
    visit?.(chunk, offset);
    size += chunk.length;
  });
  return isPresent && size === blob.size && hash.digest("hex") === blob.sha256;
}

/** The documents alone, a bounded number at a time. */
export async function readDocuments<T>(
  ctx: Context,
  entries: readonly Fetchable[],
  parse: (document: Buffer, entry: Located) => T,
): Promise<T[]> {
  const parsed: T[] = [];
  for (const run of runsOf(entries, ctx.tuning.packBytes, recordSize)) {
    const bare = run.map((entry) => ({
      ...entry,
      external: true,
      bytes: entry.bytes?.subarray(0, entry.documentSize),
    }));
    const records = await readRecords(ctx, bare);
    for (const [index, { document }] of records.entries()) parsed.push(parse(document, at(run, index)));
  }
  return parsed;
}
