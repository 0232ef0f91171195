import { z } from "zod";
import { WIRE_FORMAT } from "../../../features/transfer/wire.ts";
import { MAX_LISTED_ITEMS } from "../../../forget/requests/named-item.ts";
import { intake, intakeItems, requestView } from "../../../forget/requests/schemas.ts";
import { DIGEST_PATTERN } from "../../../kernel/common/digest.ts";
import { digest } from "../../../kernel/common/schemas.ts";
import { bundleLabels } from "../../../kernel/graft/schemas.ts";
import { DEFAULT_LISTED, MAX_SCREENED } from "../definition/limits.ts";

export const position = z.int().min(0).max(999_999_999);

export const exactDigest = digest.regex(DIGEST_PATTERN);

export const wireFormat = z.literal(WIRE_FORMAT, "The client and the server must be of the same version of Forgetgate");

/** What a client means to do with a copy. */
export const intent = {
  copy: z
    .strictObject({
      manifest: exactDigest,
      labels: bundleLabels.optional().describe("From bundle.json"),
      times: exactDigest.optional().describe("The digest of a bundle's payload of save times"),
      reserved: z.array(exactDigest).max(MAX_SCREENED).optional().describe("Some of its revisions under forgetgate/"),
    })
    .optional()
    .describe("What the folder is known by. Records that come from no folder have none."),
  purpose: z.enum(["import", "restore"]).default("import"),
  salvage: z.boolean().optional(),
  withoutPeople: z.boolean().optional(),
};

export const listLimit = z.int().min(0).max(MAX_LISTED_ITEMS).default(DEFAULT_LISTED).describe("Items in each list");

/** The shape leaves no room for anything personal, since the keys are kept with the request. */
const OBJECT_KEY = /^images\/[\w.-]{1,64}\/\d{1,12}-[0-9a-f]{24,32}\/(base|tail)(\/[\w.-]{1,512}){1,4}$/;

export const giveUp = z
  .array(z.string().regex(OBJECT_KEY, "Expected the key of a stored object, as a dry run lists it"))
  .max(MAX_SCREENED)
  .readonly()
  .optional()
  .describe("The keys of unreadable stored objects that the restore may delete");

export const adopted = z.object({
  request: requestView.optional(),
  intake: intake.optional().describe("For a dry run, in place of a request"),
  items: intakeItems.optional().describe("For a dry run"),
});
