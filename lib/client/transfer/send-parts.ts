import { Readable } from "node:stream";
import { buffer } from "node:stream/consumers";
import pMap from "p-map";
import type { OutputOf } from "../../app/api/registry.ts";
import type { PayloadAddress } from "../../features/transfer/stage-part.ts";
import { HEADER_BYTES, PartWriter } from "../../features/transfer/wire.ts";
import type { Digest } from "../../kernel/common/digest.ts";
import type { CertifiedFolder } from "../../kernel/graft/folder-reader.ts";
import { type GraftRecord, payloadSize, type StreamedPayload } from "../../kernel/graft/record.ts";
import type { ContentNode } from "../../kernel/graft/revision-graph.ts";
import { lazily } from "../calls/upload.ts";
import { putToLink } from "../transports/links.ts";
import type { Call } from "../transports/transport.ts";

/** A shared payload is sent once when its repeats would add more than this, unless it is as small as a document. */
const REPEATED_BYTES = 64 * 1024;
const SMALL_BYTES = 512;

type StagingTerms = OutputOf<"startStaging">;

export interface Sending {
  readonly isSent: (record: GraftRecord) => boolean;
  /** Of these, only the documents go, and the server stores none. */
  readonly forgotten: ReadonlySet<Digest>;
  /** Its stamp, or its rank. */
  readonly timeOf: (record: GraftRecord) => Buffer | number | undefined;
  /** A dry run needs only the documents. The folder's reader still hashes every payload. */
  readonly dryRun: boolean;
}

interface Part {
  readonly writer: PartWriter;
  /** By the place of the first record that awaits each. */
  readonly payloads: Map<number, StreamedPayload>;
  /** Of those payloads that wait in memory. */
  heldBytes: number;
}

/**
 * A payload as a stream. One in memory is copied, because it is sent after its part, when the reader has reused that
 * memory.
 */
function streamed(payload: GraftRecord["payload"]): StreamedPayload {
  if (!Buffer.isBuffer(payload)) return payload;
  const copy = Buffer.from(payload);
  return { size: copy.length, open: () => Readable.from([copy]) };
}

/** The payloads that are worth storing once, by the digests of the revisions that have them. */
function payloadsApart({ inventory }: CertifiedFolder, inlineBytes: number): Map<Digest, ContentNode> {
  const uses = new Map<ContentNode, number>();
  for (const { content } of inventory.revisions) uses.set(content, (uses.get(content) ?? 0) + 1);
  const isApart = (content: ContentNode): boolean =>
    content.size > inlineBytes ||
    (content.size > SMALL_BYTES && content.size * ((uses.get(content) ?? 1) - 1) > REPEATED_BYTES);
  const apart = new Map<Digest, ContentNode>();
  for (const { digest, content } of inventory.revisions) if (isApart(content)) apart.set(digest, content);
  for (const content of inventory.orphans) if (isApart(content)) apart.set(content.digest, content);
  return apart;
}

async function* partsOf(
  folder: CertifiedFolder,
  { partBytes, inlineBytes }: StagingTerms,
  { isSent, forgotten, timeOf, dryRun }: Sending,
): AsyncGenerator<Part> {
  const apart = payloadsApart(folder, inlineBytes);
  const awaited = new Set<ContentNode>();
  const expectedBytes = Math.min(partBytes, folder.totalBytes + HEADER_BYTES * folder.recordCount);
  let part: Part | undefined;
  for await (const record of folder.records({ lends: true, isHashedByReceiver: !dryRun })) {
    if (!isSent(record)) continue;
    part ??= { writer: new PartWriter(expectedBytes), payloads: new Map(), heldBytes: 0 };
    const { kind, digest, payload } = record;
    const content = apart.get(digest);
    const isForgotten = kind !== "content" && forgotten.has(digest);
    const isWithheld = dryRun || isForgotten;
    if (content && !isWithheld && !awaited.has(content)) {
      awaited.add(content);
      part.payloads.set(part.writer.records, streamed(payload));
      if (Buffer.isBuffer(payload)) part.heldBytes += payload.length;
    }
    const isApart = content !== undefined || (isWithheld && payloadSize(payload) > 0);
    const time = timeOf(record);
    part.writer.add({
      kind,
      isForgotten,
      stamp: typeof time === "number" ? undefined : time,
      rank: typeof time === "number" ? time : undefined,
      document: kind === "content" ? Buffer.from(digest) : record.document,
      payload: isApart ? payloadSize(payload) : Buffer.isBuffer(payload) ? payload : await buffer(payload.open()),
    });
    if (part.writer.size + part.heldBytes < partBytes) continue;
    yield part;
    part = undefined;
  }
  if (part) yield part;
}

async function sendPayload(call: Call, address: PayloadAddress, payload: StreamedPayload): Promise<void> {
  const { link } = await call("linkStagedPayload", address);
  const body = lazily(payload);
  await (link ? putToLink(call, link, payload.size, body) : call("stagePayload", address, { body }));
}

/** Returns the number of parts. Nothing is still on its way when this ends, even in an error. */
export async function sendParts(
  call: Call,
  store: string,
  terms: StagingTerms,
  folder: CertifiedFolder,
  sending: Sending,
): Promise<number> {
  const underWay: Promise<unknown>[] = [];
  const tracked = <T>(work: Promise<T>): Promise<T> => {
    underWay.push(work);
    return work;
  };
  let hasEnded = false;
  const sendPart = async ({ writer, payloads }: Part, part: number): Promise<void> => {
    const address = { store, staging: terms.staging, part };
    if (!hasEnded) await tracked(call("stagePart", address, { body: writer.finish() }));
    writer.release();
    const sendOne = async ([record, payload]: [number, StreamedPayload]): Promise<void> => {
      if (!hasEnded) await tracked(sendPayload(call, { ...address, record }, payload));
    };
    await pMap(payloads, sendOne, { concurrency: 4 });
  };
  try {
    return (await pMap(partsOf(folder, terms, sending), sendPart, { concurrency: 3 })).length;
  } finally {
    hasEnded = true;
    await Promise.allSettled(underWay);
  }
}
