import { z } from "zod";
import { WIRE_FORMAT } from "../../../features/transfer/wire.ts";
import { MAX_LISTED_ITEMS } from "../../../forget/requests/named-item.ts";
import { DIGEST_PATTERN } from "../../../kernel/common/digest.ts";
import { DEFAULT_LISTED, MAX_SCREENED } from "../definition/limits.ts";
import { digest } from "./common.ts";
import { intake, requestView } from "./requests.ts";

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

export const listLimit = z.int().min(0).max(MAX_LISTED_ITEMS).default(DEFAULT_LISTED).describe("Items in each list");

/** The shape leaves no room for anything personal, since the keys are kept with the request. */
const OBJECT_KEY = /^images\/[\w.-]{1,64}\/\d{1,12}-[0-9a-f]{24,32}\/(base|tail)(\/[\w.-]{1,512}){1,4}$/;

export const giveUp = z
  .array(z.string().regex(OBJECT_KEY, "Expected the key of a stored object, as a dry run lists it"))
  .max(MAX_SCREENED)
  .readonly()
  .optional()
  .describe("The keys of unreadable stored objects that the restore may delete");

export const named = z.object({
  kind: z.enum(["revision", "selection", "stream", "content", "lost"]),
  name: z.string(),
  revision: digest.optional(),
});

const namedItems = z.array(named.partial().extend({ key: z.string() }));

export const intakeItems = z.object({
  added: namedItems,
  repaired: namedItems,
  leftOut: namedItems.describe("Forgotten, or derived from it. Of a folder's items the store gives only the keys."),
  lost: namedItems,
  held: namedItems,
  diverged: namedItems.describe("Streams and trails that stay as they are, because the copy has another history"),
  givenUp: z.array(z.string()).describe("Unreadable stored objects that it deletes, because giveUp names them"),
  unapproved: z.array(z.string()).describe("Those that giveUp must name too, or a run fails with would_give_up"),
  kept: z.array(z.string()).describe("Those that stay"),
  truncated: z.boolean().describe("Some list was cut at `limit`. The counts never are."),
});

export const adopted = z.object({
  request: requestView.optional(),
  intake: intake.optional().describe("For a dry run, in place of a request"),
  items: intakeItems.optional().describe("For a dry run"),
});
