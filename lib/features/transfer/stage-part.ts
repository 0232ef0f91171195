import { type Digest, sha256 } from "../../kernel/common/digest.ts";
import { gather } from "../../kernel/common/gather.ts";
import type { Inferred } from "../../kernel/common/inferred.ts";
import { invalid, refused } from "../../kernel/errors/errors.ts";
import { checkedPayload } from "../../kernel/graft/payload-check.ts";
import { NO_BYTES } from "../../kernel/graft/record.ts";
import type { Context } from "../../kernel/ports/context.ts";
import type { PresignedLink } from "../../kernel/ports/object-store.ts";
import { Pacer } from "../../kernel/ports/turns.ts";
import { cached } from "../../storage/catalog/cache.ts";
import type { TailEntry } from "../../storage/catalog/drafts.ts";
import type { Graph } from "../../storage/catalog/graph.ts";
import { type BlobAddress, blobOf } from "../../storage/catalog/records.ts";
import { putPart, readPart } from "../../storage/image/staged-parts.ts";
import type { Handle, Handles } from "../../storage/journal/handles.ts";
import { type Tombstones, tombstonesOf } from "../../storage/journal/tombstones.ts";
import { partKey } from "../../storage/layout.ts";
import { isPersonRecord, markerFor } from "../../store/person-records/nameless.ts";
import { SUBJECT_PREFIX } from "../../store/person-records/record.ts";
import { canLink, uploadLinkSeconds } from "../../store/saves/uploads.ts";
import { outlineOf } from "./outlines.ts";
import { PartCatalog } from "./part-catalog.ts";
import { draftOf } from "./part-drafts.ts";
import { exportedReserved, reservedRows } from "./provenance.ts";
import { foreignReserved, forgottenFile } from "./refusals.ts";
import type * as schemas from "./schemas.ts";
import { type Staging, withStaging } from "./staging.ts";
import { decodeRecords, encodeRecords, importPartBytes, splitPart, type WireRecord } from "./wire.ts";

export type PartAddress = Inferred<typeof schemas.partAddress>;

/** What a record depends on is mostly in the same part, and a keyed hash costs more than a look-up. */
function rememberingObjects(handles: Handles): Handles {
  const known = new Map<string, Handle>();
  return (domain, text) => {
    if (domain !== "object") return handles(domain, text);
    const handle = known.get(text) ?? handles(domain, text);
    known.set(text, handle);
    return handle;
  };
}

function assertNotForgotten(isTombstoned: Tombstones, { kind, digest, handle, needs }: TailEntry): void {
  if (kind === "content") {
    throw refused("orphan_content", `"content/${digest}": no revision names it, so it may be forgotten data.`);
  }
  if (isTombstoned(handle) || needs.some(isTombstoned)) {
    throw forgottenFile(`${kind}s/${digest}`, "It, or what it derives from,");
  }
}

interface Admitted {
  readonly bytes: Buffer;
  /** Reserved revisions that this store did not export, and takes in nonetheless. */
  readonly foreign: ReadonlySet<Digest>;
}

/** Adds a marker for each person of another store, in the same part, so that neither can be adopted alone. */
async function markingPeople(ctx: Context, store: string, staging: Staging, bytes: Buffer): Promise<Admitted> {
  const isOwn = await exportedReserved(ctx, store);
  const records = [...decodeRecords(bytes)];
  const foreign = new Set<Digest>();
  const markers = records.flatMap((record): WireRecord[] => {
    if (record.kind !== "revision" || !record.document.includes(SUBJECT_PREFIX)) return [];
    const { name: id, digest, handle, needs } = draftOf(staging, ctx.tuning.inlineBytes, record).entry;
    if (!isPersonRecord(id, needs) || isOwn(handle)) return [];
    const marker = markerFor({ id, revision: digest });
    foreign.add(digest).add(sha256(marker.document));
    return [{ kind: "revision", document: marker.document, payload: marker.payload }];
  });
  return { bytes: markers.length > 0 ? encodeRecords([...records, ...markers]) : bytes, foreign };
}

async function assertReservedAreOwn(ctx: Context, store: string, block: Graph, { foreign }: Admitted): Promise<void> {
  const reserved = reservedRows(block).filter((row) => !foreign.has(block.digest(row)));
  if (reserved.length === 0) return;
  const isOwn = await exportedReserved(ctx, store);
  for (const row of reserved) if (!isOwn(block.handle(row))) throw foreignReserved(block.digest(row), block.name(row));
}

/** The records as a pack holds them. That is how they arrive, unless a digest of orphan content or an outline lies between. */
function packOf(bytes: Buffer, hasGaps: boolean): Buffer {
  if (!hasGaps) return splitPart(bytes).body;
  const pieces = [...decodeRecords(bytes)].flatMap(({ kind, document, payload, isForgotten }) =>
    isForgotten ? [] : [kind === "content" ? NO_BYTES : document, typeof payload === "number" ? NO_BYTES : payload],
  );
  return Buffer.concat(pieces);
}

/** Stores one part, after all the checks that a part alone allows. A repeat changes nothing. */
export function stagePart(ctx: Context, address: PartAddress, body: AsyncIterable<Uint8Array>): Promise<void> {
  return withStaging(ctx, address.store, address.staging, async (staging, head, lease) => {
    const limit = 2 * importPartBytes(ctx) + ctx.tuning.inlineBytes + head.limits.maxDocumentBytes;
    const sent = await gather(body, limit);
    if (!sent) throw invalid("limit", `A part can have at most ${limit} bytes.`);
    const admitted = staging.withoutPeople
      ? await markingPeople(ctx, head.store, staging, sent)
      : { bytes: sent, foreign: new Set<Digest>() };
    const { bytes } = admitted;
    const drafting = { ...staging, handles: rememberingObjects(staging.handles) };
    const isTombstoned = head.tombstones.length > 0 ? await tombstonesOf(ctx, head) : undefined;
    const catalog = new PartCatalog(splitPart(bytes).count);
    const pacer = new Pacer();
    let hasGaps = false;
    for (const record of decodeRecords(bytes)) {
      const draft = draftOf(drafting, ctx.tuning.inlineBytes, record);
      const { kind, isForgotten = false } = record;
      if (isForgotten && kind === "content") throw invalid("invalid_part", "Orphan content has no outline.");
      if (isTombstoned && !isForgotten) assertNotForgotten(isTombstoned, draft.entry);
      catalog.add(isForgotten ? outlineOf(draft) : draft);
      hasGaps ||= isForgotten || kind === "content";
      if (pacer.due) await pacer.rest();
    }
    const block = catalog.finish();
    await assertReservedAreOwn(ctx, head.store, block, admitted);
    await putPart(staging.handles, staging.site, address.part, { block, records: packOf(bytes, hasGaps) }, lease);
  });
}

export type PayloadAddress = Inferred<typeof schemas.payloadAddress>;

/**
 * Where a staged record's large payload belongs. The record is sent first, so that no forgotten payload is ever stored.
 */
async function awaitedBlob(ctx: Context, staging: Staging, { part, record }: PayloadAddress): Promise<BlobAddress> {
  const { handles, site } = staging;
  const rows = await cached(ctx, partKey(site, part), async () => {
    const value = await readPart(handles, site, part);
    if (!value) throw invalid("invalid_part", `Part ${part} was not sent.`);
    return { value, bytes: 2 * value.bytes.length };
  });
  const blob = record < rows.length ? blobOf(rows.locate(record)) : undefined;
  if (!blob) throw invalid("invalid_part", `Record ${record} of part ${part} awaits no payload.`);
  return blob;
}

export function stagePayload(ctx: Context, address: PayloadAddress, body: AsyncIterable<Uint8Array>): Promise<void> {
  return withStaging(ctx, address.store, address.staging, async (staging, _head, lease) => {
    const { key, size, sha256: digest } = await awaitedBlob(ctx, staging, address);
    await ctx.content.putStream(key, checkedPayload({ digest, size }, body), size, lease());
  });
}

/** `undefined` where the bytes must stream through `stagePayload`. */
export async function linkStagedPayload(ctx: Context, address: PayloadAddress): Promise<PresignedLink | undefined> {
  if (!canLink(ctx)) return undefined;
  return withStaging(ctx, address.store, address.staging, async (staging, _head, lease) => {
    const { key, size, sha256 } = await awaitedBlob(ctx, staging, address);
    lease();
    return ctx.content.presign?.({ method: "PUT", key, size, sha256, seconds: uploadLinkSeconds(ctx) });
  });
}
