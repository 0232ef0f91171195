import type { Inferred } from "../../kernel/common/inferred.ts";
import type * as schemas from "./schemas.ts";

export const FILE_KINDS = ["document", "pdf", "message", "artifact"] as const;

/** A file that comes in no page is fetched in parts of this size. As base64, one still fits a Lambda's answer. */
export const PART_BYTES = 3 * 2 ** 20;

/** The JSON of one page, which leaves room for a Lambda to escape it. */
export const PAGE_BYTES = 4 * 2 ** 20;

/** One file of the archive, as the server describes it. */
export type ReadableFile = Inferred<typeof schemas.readableFile>;

export type UnreadableFile = Inferred<typeof schemas.unreadableArchiveFile>;

export type ArchiveFile = Inferred<typeof schemas.archiveFile>;

export const base64Length = (size: number): number => 4 * Math.ceil(size / 3);
