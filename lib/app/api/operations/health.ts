import { z } from "zod";
import * as checks from "../../../features/health/check.ts";
import { diagnose } from "../../../features/health/doctor.ts";
import { SEVERITIES } from "../../../features/health/finding.ts";
import { ROLES } from "../../../kernel/access/roles.ts";
import { digest, generation, store } from "../../../kernel/common/schemas.ts";
import { KINDS } from "../../../storage/image/entry.ts";
import { defineOperation } from "../definition/operation.ts";

const finding = z.object({
  severity: z.enum(SEVERITIES),
  code: z.string(),
  message: z.string(),
  next: z.string().optional(),
});

const item = z.object({ kind: z.enum(KINDS), name: z.string(), digest: digest.optional() });

const cursor = z.strictObject({ image: z.string(), key: z.string(), offset: z.int() });

export const check = defineOperation({
  summary: "Verifies a store or a managed backup: its structure, or every byte",
  method: "POST",
  path: "/stores/{store}/check",
  access: ["audit", "restore"],
  input: z.strictObject({
    store,
    deep: z.boolean().optional(),
    backup: z.string().optional(),
    after: cursor.optional(),
  }),
  output: z.object({
    generation,
    objects: z.int(),
    read: z.int().describe("The objects whose bytes have been read so far"),
    damaged: z.int().describe("Found by this call. `damage` lists the first 1,000."),
    damage: z.array(item.extend({ fault: z.enum(checks.FAULTS), key: z.string().optional() })),
    lost: z
      .int()
      .describe("Records that were known to be lost before, and are no damage. `losses` lists the first 1,000."),
    losses: z.array(item),
    findings: z.array(finding).describe("On the first call for a store: what is wrong with its backups and requests"),
    remedy: z.string().optional().describe("On the first call: what to run if any call finds damage"),
    deadCopies: z.int().describe("Dead images and stagings that are still stored. Their disposal is under way."),
    next: cursor.optional().describe("The `after` of the call that goes on"),
  }),
  handler: (ctx, _caller, { store, ...input }) => checks.check(ctx, store, input),
});

export const doctor = defineOperation({
  summary: "Says why access is denied or what needs attention, and what to run. A denial is an answer, not an error.",
  method: "GET",
  path: "/stores/{store}/doctor",
  access: ROLES,
  input: z.object({ store }),
  output: z.object({
    store,
    generation: generation.optional(),
    findings: z.array(finding),
  }),
  handler: (ctx, _caller, { store }) => diagnose(ctx, store),
});
