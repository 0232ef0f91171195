import pMap from "p-map";
import { runsOf, sum } from "../../kernel/common/collections.ts";
import { type Digest, sha256 } from "../../kernel/common/digest.ts";
import type { ErrorCode } from "../../kernel/errors/catalog/index.ts";
import { conflict, failed, hasCode, isCode } from "../../kernel/errors/errors.ts";
import type { Context } from "../../kernel/ports/context.ts";
import type { Page } from "../../store/reads/list.ts";
import { recordIds } from "../evidence/listing.ts";
import { getMessage, type MessageRecord } from "../evidence/messages.ts";
import { isDocumentId } from "../evidence/names.ts";
import { type DocumentRecord, getDocument, requireCertificate } from "../evidence/record.ts";
import { getCopy } from "../evidence/sealed-copy.ts";
import {
  type ArchiveFile,
  base64Length,
  PAGE_BYTES,
  PART_BYTES,
  type ReadableFile,
  type UnreadableFile,
} from "./files.ts";

/** A PDF may have to be built first, so a page also ends by the clock, well before the gateway gives up. */
const PAGE = { records: 200, milliseconds: 8000 };
const READ_TOGETHER = 4;

/** A record and its PDF always fit one page together. */
const INLINE_BYTES = 2 ** 20;

/** Faults of one record, which another try would meet again. Any other error ends the download. */
const LASTING_FAULTS: ErrorCode[] = ["damaged", "lost", "limit", "unknown_document", "unknown_message"];

type LoadedFile = ReadableFile & { readonly bytes: Buffer };
type Loaded = LoadedFile | UnreadableFile;

const recordKind = (id: string): ArchiveFile["kind"] => (isDocumentId(id) ? "document" : "message");

function unreadable(kind: ArchiveFile["kind"], id: string, error: unknown): UnreadableFile {
  if (!hasCode(error, ...LASTING_FAULTS)) throw error;
  return { kind, id, unreadable: isCode(error.code, "unknown_document", "unknown_message") ? "lost" : error.code };
}

/**
 * The files for a record. If its personal part is gone without a redaction, that is listed as lost beside the evidence.
 */
function filesOfRecord(record: DocumentRecord | MessageRecord): Loaded[] {
  const { id, personal, redaction } = record;
  const kind = recordKind(id);
  const bytes = Buffer.from(`${JSON.stringify(record, null, 2)}\n`);
  const redacted = redaction !== undefined;
  const file = { kind, id, mediaType: "application/json", size: bytes.length, sha256: sha256(bytes), redacted, bytes };
  return personal || redacted ? [file] : [file, { kind, id, unreadable: "personal_part_lost" }];
}

async function loadRecord(ctx: Context, store: string, id: string): Promise<Loaded[]> {
  const record = await (isDocumentId(id) ? getDocument : getMessage)(ctx, store, id).catch((error: unknown) =>
    unreadable(recordKind(id), id, error),
  );
  return "unreadable" in record ? [record] : filesOfRecord(record);
}

/**
 * Loads a document's record and PDF in one read, so that the record has the PDF's hash even if that was only now built.
 */
async function loadWithPdf(ctx: Context, store: string, id: string): Promise<Loaded[]> {
  let record: Loaded[] = [];
  try {
    const { pdf, hash, redacted } = await getCopy(ctx, store, id, (seen) => {
      record = filesOfRecord(seen);
      requireCertificate(seen);
      if (record.length > 1) throw failed("lost", `The personal part of ${id} is missing, with no redaction record.`);
    });
    const file = { id, mediaType: "application/pdf", size: pdf.length, sha256: hash, redacted, bytes: pdf };
    return [...record, { kind: "pdf", ...file }];
  } catch (error) {
    if (hasCode(error, "unfinished")) return record;
    const pdf = unreadable("pdf", id, error);
    return [...(await loadRecord(ctx, store, id)), pdf];
  }
}

const load = (ctx: Context, store: string, id: string): Promise<Loaded[]> =>
  (isDocumentId(id) ? loadWithPdf : loadRecord)(ctx, store, id);

function described(file: Loaded): ArchiveFile {
  if ("unreadable" in file) return file;
  const { bytes, ...facts } = file;
  return bytes.length > INLINE_BYTES ? facts : { ...facts, base64: bytes.toString("base64") };
}

/** The next documents, each with its PDF if it has finished, and then the messages. */
export async function recordFiles(ctx: Context, store: string, after?: string): Promise<Page<ArchiveFile, string>> {
  const until = ctx.clock.now() + PAGE.milliseconds;
  const listed = await recordIds(ctx, store, { after, limit: PAGE.records });
  const items: ArchiveFile[] = [];
  let pageBytes = 0;
  for (const run of runsOf(listed.items, READ_TOGETHER)) {
    if (items.length > 0 && ctx.clock.now() > until) return { items, next: items.at(-1)?.id };
    for (const loaded of await pMap(run, (id) => load(ctx, store, id))) {
      pageBytes += sum(loaded, (file) => ("size" in file && file.size <= INLINE_BYTES ? base64Length(file.size) : 0));
      if (pageBytes > PAGE_BYTES) return { items, next: items.at(-1)?.id };
      items.push(...loaded.map(described));
    }
  }
  return { items, next: listed.next };
}

/** A part of the record or PDF that a page described by this digest. */
export async function recordPart(
  ctx: Context,
  store: string,
  id: string,
  digest: Digest,
  offset: number,
): Promise<Buffer> {
  for (const file of await load(ctx, store, id)) {
    if ("bytes" in file && file.sha256 === digest) return file.bytes.subarray(offset, offset + PART_BYTES);
  }
  throw conflict("record_changed", `${id} changed while it was being downloaded.`, { next: "Download again." });
}
