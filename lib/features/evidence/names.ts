import { sortableTime } from "../../kernel/common/time.ts";
import type { Context } from "../../kernel/ports/context.ts";

// A *record* is a signed document or a message, stored as artifacts called *pieces*. Its *evidence* pieces hold hashes,
// times and codes, and are kept. Its *personal part* holds names and text, and a redaction removes it.

export const EVIDENCE_PREFIX = "forgetgate/evidence/";
export const PERSONAL_PREFIX = "forgetgate/personal/";

export const PIECE_TYPE = "application/vnd.forgetgate.record";

/** A record is a document or a message. The others are a signer and an event. */
export type IdKind = "doc" | "msg" | "sig" | "evt";

export const idPattern = (kind: IdKind): RegExp => new RegExp(`^${kind}_[0-9a-z]{25}$`);

/** Opaque, and in order of time. */
export function newId(ctx: Context, kind: IdKind): string {
  return `${kind}_${sortableTime(ctx.clock.now())}${ctx.random(8).toString("hex")}`;
}

export const isDocumentId = (record: string): boolean => record.startsWith("doc_");

/** The number of an event, or one of the things that a record has at most once. */
export type Piece = number | "certificate" | "redaction" | "note" | `${"sealed" | "redacted"}-copy${"" | ".pdf"}`;

/** Event 1 opens a record. Its personal piece is the root of the personal part: every other piece depends on it. */
export const OPENING = 1;

const pieceName = (piece: Piece): string => (typeof piece === "number" ? String(piece).padStart(4, "0") : piece);

export const evidenceId = (record: string, piece: Piece): string => `${EVIDENCE_PREFIX}${record}/${pieceName(piece)}`;
export const personalId = (record: string, piece: Piece): string => `${PERSONAL_PREFIX}${record}/${pieceName(piece)}`;

/** The record that an id under either prefix belongs to. */
export const recordOf = (id: string): string => id.split("/")[2] ?? "";

export const isEventId = (id: string): boolean => /\/\d{4}$/.test(id);
