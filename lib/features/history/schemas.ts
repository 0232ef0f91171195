import { z } from "zod";
import { counts, evidenceCounts, intake, requestView } from "../../forget/requests/schemas.ts";
import { generation, time } from "../../kernel/common/schemas.ts";
import { hold } from "../../storage/journal/schemas.ts";
import { difference } from "../retention/schemas.ts";
import { EVENT_KINDS } from "./vocabulary.ts";

const settingValue = z.union([z.string(), z.number()]).optional();

export const storeEvent = z.object({
  seq: z.int().describe("Its journal entry. Requests that shared a replacement share the entry too."),
  at: time,
  kind: z.enum(EVENT_KINDS),
  generation,
  generationBefore: generation,
  by: z.string().optional().describe("Absent if the journal does not say"),
  approvedBy: z.string().optional(),
  request: requestView.pick({ id: true, kind: true, status: true }).optional(),
  ticket: z.string().optional().describe("The request's ticket, if it is kept for good"),
  pass: z.int().optional().describe("The request's pass, which is the number of its receipt"),
  hasReceipt: z.boolean().optional().describe("False while the pass is still disposing of old copies"),
  counts: counts.optional().describe("What was removed, and what stayed"),
  evidence: evidenceCounts.optional(),
  intake: intake.optional(),
  objects: z.int().optional().describe("In the copy that was built"),
  hold: hold.pick({ id: true, scope: true, reference: true }).extend({ released: z.boolean() }).optional(),
  people: z.enum(["merged", "unaliased"]).optional(),
  retention: z.array(difference).optional(),
  settings: z.array(z.object({ name: z.string(), from: settingValue, to: settingValue })).optional(),
});

export const eventFilter = z.object({
  kinds: z.array(z.enum(EVENT_KINDS)).readonly().optional(),
  newGenerations: z.boolean().optional().describe("Only events that began a generation"),
  by: z.string().optional().describe("A principal who made or approved the change"),
  from: time.optional().describe("In milliseconds since the epoch, and included"),
  before: time.optional().describe("In milliseconds since the epoch, and not included"),
});
