import { z } from "zod";
import { generation, store, time } from "../../kernel/common/schemas.ts";
import { PURPOSES } from "./gate.ts";

export const limits = z.strictObject({
  maxObjects: z.int(),
  maxTotalBytes: z.int(),
  maxPayloadBytes: z.int(),
  maxDocumentBytes: z.int().describe("One revision or selection record"),
  maxArtifacts: z.int().describe("One dependency list, one selection's closure, one batch, one bulk read"),
  maxDecisions: z.int(),
  maxBatchBytes: z.int().describe("The payloads that one batch, bulk read or recall holds in memory"),
});

export const purpose = z.enum(PURPOSES);

const mark = z.string().optional().describe("If a mark was given: the newest one");

export const admission = z.discriminatedUnion("allow", [
  z.object({ allow: z.literal(true), store, generation, mark }),
  z.object({ allow: z.literal(false), store, code: z.string(), reason: z.string(), next: z.string().optional(), mark }),
]);

export const admitRequest = z.strictObject({
  store,
  purpose,
  generation: generation
    .optional()
    .describe("The generation that the caller's copy or reference belongs to. Without it, only the store is checked."),
});

export const hold = z.object({
  id: z.string(),
  scope: z.enum(["store", "id", "subject"]),
  by: z.string(),
  at: time,
  reference: z.string().optional().describe("Its case reference"),
  referenceKept: z
    .boolean()
    .optional()
    .describe("The reference matched one of the store's patterns, and outlives the hold"),
});

export const verifySetting = z
  .enum(["written", "all"])
  .describe("What each replacement and backup of a store above 64 MiB reads back: what it writes, or every survivor");

export const verifyAll = z.literal("all").describe("Read every survivor back, at any size of store");
