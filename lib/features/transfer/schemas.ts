import { z } from "zod";
import { intake, intakeItems, named, requestView } from "../../forget/requests/schemas.ts";
import { DIGEST_PATTERN } from "../../kernel/common/digest.ts";
import { digest, generation, store } from "../../kernel/common/schemas.ts";
import { bundleLabels } from "../../kernel/graft/schemas.ts";

export const position = z.int().min(0).max(999_999_999);

export const exactDigest = digest.regex(DIGEST_PATTERN);

export const copyDescription = z.strictObject({
  manifest: exactDigest.describe("The id of the folder's manifest"),
  labels: bundleLabels.optional().describe("From bundle.json"),
  times: exactDigest.optional().describe("The digest of a bundle's payload of save times"),
  reserved: z.array(exactDigest).optional().describe("Some of its revisions under forgetgate/"),
});

export const transferIntent = z.object({
  copy: copyDescription.optional(),
  purpose: z.enum(["import", "restore"]).default("import"),
  salvage: z.boolean().optional(),
  withoutPeople: z.boolean().optional(),
});

export const startedStaging = z.object({
  staging: z.string().describe("The ticket that every later call gives"),
  takesStamps: z.boolean().describe("The copy is this store's own, so its records are to bring their save times"),
});

export const stagingAddress = z.strictObject({ store, staging: z.string().describe("From startStaging") });
export const partAddress = stagingAddress.extend({ part: position });
export const payloadAddress = partAddress.extend({ record: position.describe("The record's place in its part") });

export const adopted = z.object({
  request: requestView.optional(),
  intake: intake.optional().describe("For a dry run, in place of a request"),
  items: intakeItems.optional().describe("For a dry run"),
});

export const omitted = z.object({
  count: z.int(),
  items: z.array(named).describe("The first 1,000, lost ones before the rest"),
});

export const exportPlan = z.object({
  generation,
  image: z.string(),
  pages: z.array(z.string()),
  records: z.int(),
  sliceBytes: z.int().describe("The most that one call returns. Only a page with a very large document needs several."),
  copy: z.string().describe("The id of the outside copy"),
  ticket: z.string().describe("For closeExport"),
  omitted: omitted.optional(),
});

export const pageAddress = z.strictObject({ store, image: z.string(), page: z.string().regex(/^[0-9a-f]{32}$/) });

export const writtenCopy = z.object({
  manifest: exactDigest.describe("The id of the manifest of the store's objects"),
  bundle: z
    .strictObject({ manifest: exactDigest, times: exactDigest.optional() })
    .optional()
    .describe("The manifest id in bundle.json, and the digest of the payload of save times that it also lists"),
});
