import type { Digest } from "../../kernel/common/digest.ts";

export const FILE_KINDS = ["document", "pdf", "message", "artifact"] as const;

/** A file that comes in no page is fetched in parts of this size. As base64, one still fits a Lambda's answer. */
export const PART_BYTES = 3 * 2 ** 20;

/** The JSON of one page, which leaves room for a Lambda to escape it. */
export const PAGE_BYTES = 4 * 2 ** 20;

interface FileIdentity {
  readonly kind: (typeof FILE_KINDS)[number];
  /** Of the artifact, the message, or the document that the record or PDF belongs to. */
  readonly id: string;
  readonly revision?: Digest | undefined;
}

/** One file of the archive, as the server describes it. */
export interface ReadableFile extends FileIdentity {
  readonly mediaType: string;
  readonly size: number;
  readonly sha256: Digest;
  readonly savedAt?: number | undefined;
  /** A later revision replaced it and was forgotten, so it is not current. */
  readonly superseded?: true | undefined;
  /** Of a record or a PDF: its personal part has been removed. */
  readonly redacted?: boolean | undefined;
  /** Absent if the file is fetched in parts. */
  readonly base64?: string | undefined;
}

export interface UnreadableFile extends FileIdentity {
  /** The code of the error that reading it gives. */
  readonly unreadable: string;
}

export type ArchiveFile = ReadableFile | UnreadableFile;

export const base64Length = (size: number): number => 4 * Math.ceil(size / 3);
