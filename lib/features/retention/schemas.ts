import { z } from "zod";
import { requestView } from "../../forget/requests/schemas.ts";
import { digest, store, time } from "../../kernel/common/schemas.ts";
import { CHECK_FAILURES, DUE_KINDS, DUE_REASONS, STANDINGS } from "./vocabulary.ts";

export const period = z.string().describe("Days, calendar months or calendar years: 30d, 18mo, 7y");

export const settings = z.object({
  documents: period.optional(),
  messages: period.optional(),
  prefixes: z.array(z.object({ prefix: z.string().optional().describe("Absent if its text was forgotten"), period })),
  demo: z.boolean(),
  closedAt: time.optional(),
  downloadUntil: time.optional().describe("When a closed account's 30 days end, and its records fall due"),
});

export const closure = z.object({
  closedAt: time,
  downloadUntil: time.describe("When its 30 days end, and its records fall due"),
});

/** A setting that changed. A side is absent where there was, or is, no such setting. */
export const difference = z.discriminatedUnion("setting", [
  z.object({ setting: z.enum(["documents", "messages"]), from: period.optional(), to: period.optional() }),
  z.object({
    setting: z.literal("prefix"),
    prefix: z.string().optional().describe("Absent if its text was forgotten"),
    from: period.optional(),
    to: period.optional(),
  }),
  z.object({ setting: z.literal("demo"), to: z.boolean() }),
  z.object({ setting: z.literal("closure"), from: closure.optional(), to: closure.optional() }),
]);

export const settingsChange = z.object({ by: z.string(), at: time, settings, changed: z.array(difference) });

export const dueItem = z.object({
  kind: z.enum(DUE_KINDS),
  id: z.string(),
  dueAt: time,
  reason: z.enum(DUE_REASONS),
  standing: z.enum(STANDINGS),
});

export const outlook = z.object({
  artifacts: z.int(),
  documents: z.int(),
  messages: z.int(),
  unsigned: z.int().describe("A demo tenant's documents that are declared expired"),
  derived: z.int().describe("Other objects that go with those"),
  derivedMessages: z
    .int()
    .optional()
    .describe("Messages that are not due, but are redacted with what they derive from"),
  needApproval: z.int().describe("Among those, the ones that wait for an approver"),
  skipped: z.int().describe("Due, but held, or needed by a document that is not"),
  items: z.array(dueItem).describe("The first hundred, longest due first"),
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
  policy: digest.optional().describe("The settings that were in force, as the journal pins them"),
  lastSweepAt: time.optional(),
  overdue: z.int().optional(),
  oldestDueAt: time.optional(),
  skipped: z.int().optional(),
  code: z.string().optional().describe("Why the store could not be read"),
  jws: z.string().describe("The same, signed"),
});

/** What is left out stays as it is, and `null` takes a setting away. */
export const policyChanges = z.object({
  documents: period.nullish(),
  messages: period.nullish(),
  prefixes: z
    .array(z.strictObject({ prefix: z.string(), period: period.nullable() }))
    .max(1000)
    .optional(),
  demo: z.boolean().optional(),
  closedAt: time.nullish(),
});

export const changeResult = z.discriminatedUnion("applied", [
  z.object({ applied: z.literal(true), changed: z.array(difference), settings }),
  z.object({
    applied: z.literal(false),
    sooner: z.boolean().describe("It lets something go sooner, and so needs its confirmation"),
    changed: z.array(difference),
    outlook,
    settings: settings.describe("As they would be"),
    confirmation: z.string(),
  }),
]);

export const sweepPage = z.object({
  items: z.array(requestView).describe("The requests that sweeps have filed, newest first"),
  next: z.string().optional(),
  lastAt: time.optional().describe("When a sweep last finished, in any store"),
  nextAt: time.optional().describe("The sweep that next looks at this store. Absent if nothing in it can fall due."),
});

export const sweptRecord = z.object({ id: z.string(), reason: z.string() });
