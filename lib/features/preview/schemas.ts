import { z } from "zod";
import { counts, evidenceCounts, named, personSummary } from "../../forget/requests/schemas.ts";
import { digest, generation, store } from "../../kernel/common/schemas.ts";
import { bareReference } from "../../kernel/graft/schemas.ts";
import { outside } from "../outside/schemas.ts";

export const explainedItem = named.extend({
  size: z.int(),
  via: z.int().nullable().describe("The index of the item that leads to this one, or null for a root"),
  held: z.boolean().describe("It stays for now"),
  heldBy: z.string().optional().describe("The hold that keeps it, unless it only waits for held items"),
  added: z.boolean().describe("Outside what was approved before"),
});

export const explanation = z.object({
  store,
  generation,
  effect: digest.describe("What an approval refers to"),
  counts,
  removed: z.object({ artifacts: z.array(bareReference), selections: z.array(digest), streams: z.array(z.string()) }),
  items: z.array(explainedItem),
  stays: z
    .object({ shared: z.array(bareReference), siblings: z.array(bareReference) })
    .describe("Revisions that stay and have the same bytes, or the same id, as one that goes"),
  damaged: z
    .array(named.extend({ key: z.string().describe("The stored object") }))
    .describe("These block the Forget until they are restored or added to its roots"),
  backups: z
    .array(z.string())
    .describe("Managed backups that are replaced: with the generation, or because only they still have a root"),
  outside,
  announced: z
    .int()
    .optional()
    .describe("How many people it would name to destinations and restore jobs, ending the generation"),
  people: z.array(personSummary).optional().describe("What would become of each person, in the order named"),
  others: z
    .object({ people: z.int(), revisions: z.int(), items: z.array(bareReference) })
    .optional()
    .describe("Revisions that go, now or when holds end, and are also about people who stay"),
  evidence: evidenceCounts.optional(),
  heldRedacts: z.int().optional().describe("Documents and messages that are redacted when holds end"),
  unanswered: z.array(z.string()).optional().describe("Open access requests of people whom it erases"),
  truncated: z.boolean().describe("Some list was cut at `limit`. The counts never are."),
});
