import { z } from "zod";
import { digest, time } from "../../kernel/common/schemas.ts";
import { FILE_KINDS } from "./files.ts";

const identity = z.object({
  kind: z.enum(FILE_KINDS),
  id: z.string().describe("Of the artifact, the message, or the document that the record or PDF belongs to"),
  revision: digest.optional(),
});

export const readableFile = identity.extend({
  mediaType: z.string(),
  size: z.int(),
  sha256: digest,
  savedAt: time.optional(),
  superseded: z
    .literal(true)
    .optional()
    .describe("A later revision replaced it and was forgotten, so it is not current"),
  redacted: z.boolean().optional().describe("Of a record or a PDF: its personal part has been removed"),
  base64: z.string().optional().describe("Absent if the file must be fetched in parts"),
});

export const unreadableArchiveFile = identity.extend({
  unreadable: z.string().describe("The code of the error that reading it gives"),
});

export const archiveFile = z.union([readableFile, unreadableArchiveFile]);
