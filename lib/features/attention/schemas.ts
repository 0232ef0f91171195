import { z } from "zod";
import { store, time } from "../../kernel/common/schemas.ts";
import { NEED_KINDS } from "./vocabulary.ts";

export const need = z.object({
  kind: z.enum(NEED_KINDS),
  count: z.int().optional().describe("How many requests, or tasks"),
  request: z.string().optional().describe("The most urgent of them, or the request that left the oldest task"),
  at: time
    .optional()
    .describe("When that request was due, was made or left its task, or when a closed account's 30 days end"),
  code: z.string().optional().describe("Of the error, the finding or the request's obstacle"),
});

export const storeInNeed = z.object({ store, needs: z.array(need).describe("Most urgent first") });

export const attentionList = z.object({
  stores: z.array(storeInNeed).describe("The 2,000 most urgent, in that order"),
  total: z.int(),
  unexamined: z.int().describe("Stores that this call had no time to look at. Call again until there is none."),
});
