import { z } from "zod";
import { DIGEST_PATTERN } from "../core/digest.ts";
import { WIRE_FORMAT } from "../transfer/wire.ts";
import { MAX_SCREENED } from "./limits.ts";
import { intake, requestView } from "./request-schemas.ts";
import { digest } from "./schemas.ts";

export const position = z.int().min(0).max(999_999_999);

export const exactDigest = digest.regex(DIGEST_PATTERN);

export const wireFormat = z.literal(WIRE_FORMAT, "The client and the server must be of the same version of Forgetgate");

/** What a client means to do with a copy. */
export const intent = {
  copy: z
    .strictObject({
      manifest: exactDigest,
      labels: z.strictObject({ scope: z.string(), generation: z.string() }).optional().describe("From bundle.json"),
      times: exactDigest.optional().describe("The digest of a bundle's payload of save times"),
      reserved: z.array(exactDigest).max(MAX_SCREENED).optional().describe("Some of its revisions under forgetgate/"),
    })
    .optional()
    .describe("What the folder is known by. Records that come from no folder have none."),
  purpose: z.enum(["import", "restore"]).default("import"),
  salvage: z.boolean().optional(),
  withoutPeople: z.boolean().optional(),
};

export const adopted = z.object({
  request: requestView.optional(),
  intake: intake.optional().describe("For a dry run, in place of a request"),
});
