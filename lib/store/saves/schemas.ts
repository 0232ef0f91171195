import { z } from "zod";
import { digest } from "../../kernel/common/schemas.ts";
import { link } from "../../kernel/ports/schemas.ts";
import { looseReference } from "../access/schemas.ts";
import { identifier } from "../identifiers/schemas.ts";

/** The fields of a save apart from its payload and dependencies. */
export const saveFields = z.object({
  id: z.string(),
  mediaType: z
    .string()
    .optional()
    .describe("The default is text/plain for text, and application/octet-stream otherwise"),
  about: z
    .array(identifier)
    .readonly()
    .optional()
    .describe("The people whom it is about. Erasing one of them forgets it. One who was erased is refused."),
  peopleFrom: z
    .array(looseReference)
    .readonly()
    .optional()
    .describe("Makes it about the people whom these revisions are about, without depending on the revisions"),
  ifLatest: looseReference
    .nullable()
    .optional()
    .describe("Saves only if this is still the id's latest revision, or with null if it has none. Not for a batch."),
  evenIfForgotten: z
    .boolean()
    .optional()
    .describe(
      "Saves content that a Forget has removed, as a new revision. Deleted or expired content needs no option.",
    ),
});

export const uploadedPayload = z.strictObject({ upload: z.string(), size: z.int().min(0), sha256: digest });

export const upload = z.object({
  link,
  payload: uploadedPayload.describe(
    "Save this once the bytes are sent. If that fails with `upload_expired`, start again.",
  ),
});
