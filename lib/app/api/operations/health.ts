import { z } from "zod";
import { storesInNeed } from "../../../features/attention/list.ts";
import { attentionList } from "../../../features/attention/schemas.ts";
import * as checks from "../../../features/health/check.ts";
import { diagnose } from "../../../features/health/doctor.ts";
import {
  checkInput,
  checkPage,
  diagnosis,
  scrubProgress,
  upkeep as upkeepState,
} from "../../../features/health/schemas.ts";
import { upkeepOf } from "../../../features/health/upkeep.ts";
import * as scrubs from "../../../features/scrub/scrub.ts";
import { hasRole, ROLES } from "../../../kernel/access/roles.ts";
import { store } from "../../../kernel/common/schemas.ts";
import { defineOperation } from "../definition/operation.ts";

export const check = defineOperation({
  summary: "Verifies a store or a managed backup: its structure, or every byte",
  method: "POST",
  path: "/stores/{store}/check",
  access: ["audit", "restore"],
  input: z.strictObject({ store, ...checkInput.shape }),
  output: checkPage,
  handler: (ctx, _caller, { store, ...input }) => checks.check(ctx, store, input),
});

export const doctor = defineOperation({
  summary: "Says why access is denied or what needs attention, and what to run. A denial is an answer, not an error.",
  method: "GET",
  path: "/stores/{store}/doctor",
  access: ROLES,
  input: z.object({ store }),
  output: diagnosis,
  handler: (ctx, _caller, { store }) => diagnose(ctx, store),
});

export const scrub = defineOperation({
  summary: "Reads a store and its managed backups for about ten seconds, going on from where the last reading stopped",
  method: "POST",
  path: "/stores/{store}/scrub",
  access: ["audit", "restore", "admin"],
  input: z.strictObject({
    store,
    resume: z.boolean().optional().describe("Start no new scrub if the last one has finished"),
  }),
  output: scrubProgress,
  handler: (ctx, _caller, { store, resume }) => scrubs.scrub(ctx, store, { resume }),
});

export const upkeep = defineOperation({
  summary: "Says how far the scrub has got, and what waits for a deletion pass",
  method: "GET",
  path: "/stores/{store}/upkeep",
  access: ["audit", "restore", "admin", "request"],
  input: z.object({ store }),
  output: upkeepState,
  handler: (ctx, _caller, { store }) => upkeepOf(ctx, store),
});

export const attention = defineOperation({
  summary: "Lists those of the caller's stores that need attention, most urgent first",
  method: "GET",
  path: "/attention",
  access: "signed-in",
  input: z.object({}),
  output: attentionList,
  handler: (ctx, caller) => storesInNeed(ctx, (name) => hasRole(caller, name, ...ROLES)),
});
