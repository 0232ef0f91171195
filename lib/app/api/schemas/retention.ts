import { z } from "zod";
import { CHECK_FAILURES, DUE_KINDS, DUE_REASONS, STANDINGS } from "../../../features/retention/vocabulary.ts";
import { digest, store, time } from "../../../kernel/common/schemas.ts";

export const period = z.string().describe("Days, calendar months or calendar years: 30d, 18mo, 7y");

export const settings = z.object({
  documents: period.optional(),
  messages: period.optional(),
  prefixes: z.array(z.object({ prefix: z.string().optional().describe("Absent if its text was forgotten"), period })),
  demo: z.boolean(),
  closedAt: time.optional(),
  downloadUntil: time.optional().describe("When a closed account's 30 days end, and its records fall due"),
});

export const outlook = z.object({
  artifacts: z.int(),
  documents: z.int(),
  messages: z.int(),
  unsigned: z.int().describe("A demo tenant's documents that are declared expired"),
  derived: z.int().describe("Other objects that go with those"),
  needApproval: z.int(),
  skipped: z.int().describe("Due, but held, or needed by a document that is not"),
  items: z
    .array(
      z.object({
        kind: z.enum(DUE_KINDS),
        id: z.string(),
        dueAt: time,
        reason: z.enum(DUE_REASONS),
        standing: z.enum(STANDINGS),
      }),
    )
    .describe("The first hundred, longest due first"),
});

export const storeSweep = z.object({
  store,
  outlook: outlook.optional(),
  requests: z.array(z.string()),
  error: z.string().optional().describe("The code of the error that stopped this store's visit"),
});

export const signedCheck = z.object({
  store,
  at: time,
  passed: z.boolean(),
  failures: z.array(z.enum(CHECK_FAILURES)),
  policy: digest.optional(),
  lastSweepAt: time.optional(),
  overdue: z.int().optional(),
  oldestDueAt: time.optional(),
  skipped: z.int().optional(),
  code: z.string().optional(),
  jws: z.string().describe("The same, signed"),
});
