import { at, runsOf } from "../../kernel/common/collections.ts";
import { sha256 } from "../../kernel/common/digest.ts";
import { parseDecision } from "../../kernel/graft/decision.ts";
import { parseRevision } from "../../kernel/graft/revision.ts";
import type { Handles } from "../../storage/journal/handles.ts";
import { RESERVED_PREFIX } from "../../store/access/reserved.ts";
import { type Finding, someTerms } from "./findings.ts";
import type { JobRow } from "./jobs.ts";
import type { Finder } from "./text/finder.ts";
import { formOf } from "./text/payload-forms.ts";
import { type PayloadFindings, searchPayload } from "./text/payload-search.ts";
import type { HitPlace } from "./vocabulary.ts";

/** Neighbouring records are searched together in stretches of this size, and one by one only where that finds a term. */
const STRETCH_BYTES = 2 ** 15;

const [OPENING_BRACE, CLOSING_BRACE] = Buffer.from("{}");

type Field = readonly [place: HitPlace, text: string];

export function termsIn(finder: Finder, text: string): Set<number> {
  const found = new Set<number>();
  finder.inText({ bytes: Buffer.from(text) }, found);
  return found;
}

/** The texts of a document that a user chose. The ids of its dependencies belong to other records. */
function fieldsOf(row: JobRow, document: Buffer): Field[] {
  if (row.kind === "revision") {
    const { id, mediaType } = parseRevision(document);
    return id.startsWith(RESERVED_PREFIX)
      ? []
      : [
          ["id", id],
          ["media-type", mediaType],
        ];
  }
  if (row.kind !== "decision") return [];
  const { sequence, stream, key, actor, reason, purpose } = parseDecision(document);
  const own = [key, actor, reason, purpose].map((text): Field => ["decision", text]);
  // Every decision repeats its stream's name, which is one hit.
  return sequence === 1 ? [["stream", stream], ...own] : own;
}

/** Nothing if the record was read in full and holds no term. */
export function findingOf(
  row: JobRow,
  payload: PayloadFindings,
  fields: readonly (readonly [HitPlace, ReadonlySet<number>])[] = [],
): Finding[] {
  const hits = [...fields, ["payload", payload.terms] as const].filter(([, terms]) => terms.size > 0);
  const unread = row.is("stub") ? "damaged" : payload.unread;
  if (hits.length === 0 && !unread) return [];
  return [
    {
      key: row.handle,
      places: [...new Set(hits.map(([place]) => place))],
      terms: someTerms(hits.flatMap(([, terms]) => [...terms])),
      unread,
      isDeleted: row.is("deleted") || undefined,
      isOrphan: row.kind === "content" || undefined,
    },
  ];
}

/** Whether a record matches its handle. A stub has nothing to match. */
export function isIntactIn(bytes: Buffer, row: JobRow, handles: Handles): boolean {
  if (row.is("stub")) return true;
  const [document, payload] = [bytes.subarray(row.offset, row.payloadStart), bytes.subarray(row.payloadStart, row.end)];
  if (row.kind === "content") return handles("content", sha256(payload)) === row.handle;
  if (handles("object", sha256(document)) !== row.handle) return false;
  return row.kind !== "revision" || row.is("external") || parseRevision(document).payload === sha256(payload);
}

/** What is left of a damaged record may still hold a term, though nothing says in which part. */
export function searchRemains(finder: Finder, bytes: Buffer, row: JobRow): Finding[] {
  const terms = new Set<number>();
  finder.inText({ bytes: bytes.subarray(row.offset, row.end) }, terms);
  return findingOf(row, { terms, unread: "damaged" });
}

function searchRecord(finder: Finder, bytes: Buffer, row: JobRow): Finding[] {
  if (row.is("stub")) return searchRemains(finder, bytes, row);
  const document = bytes.subarray(row.offset, row.payloadStart);
  const inDocument = new Set<number>();
  finder.inText({ bytes: document }, inDocument);
  const fields = inDocument.size > 0 ? fieldsOf(row, document) : [];
  const found = fields.map(([place, text]) => [place, termsIn(finder, text)] as const);
  return findingOf(row, searchPayload(finder, bytes.subarray(row.payloadStart, row.end)), found);
}

/** Searches intact records that lie in `bytes`, and gives their findings a stretch at a time. */
export function* searchRecords(
  finder: Finder,
  bytes: Buffer,
  rows: JobRow[],
): Generator<{ findings: Finding[]; bytes: number }> {
  // A payload between two documents lies between braces, so no word or escape of it runs on into a neighbour.
  const isFencedText = (row: JobRow, index: number, { length }: JobRow[]): boolean =>
    bytes[row.payloadStart - 1] === CLOSING_BRACE &&
    (bytes[row.end] === OPENING_BRACE || index === length - 1) &&
    !row.is("stub") &&
    formOf(bytes, row.payloadStart, row.end) === "text";
  rows.sort((a, b) => a.offset - b.offset);
  for (const stretch of runsOf(rows, STRETCH_BYTES, ({ offset, end }) => end - offset)) {
    const [first, last] = [at(stretch, 0), at(stretch, stretch.length - 1)];
    const together = bytes.subarray(first.offset, last.end);
    const isJoined = stretch.length > 1 && together.length < 4 * STRETCH_BYTES && stretch.every(isFencedText);
    const found = new Set<number>();
    if (isJoined) finder.inText({ bytes: together }, found);
    const suspects = isJoined && found.size === 0 ? [] : stretch;
    yield { findings: suspects.flatMap((row) => searchRecord(finder, bytes, row)), bytes: together.length };
  }
}
