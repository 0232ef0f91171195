import { z } from "zod";
import { closureOf, policyOf } from "../../../features/retention/policy.ts";
import {
  changeResult,
  closure,
  policyChanges,
  settings,
  settingsChange,
  signedCheck,
  storeSweep,
} from "../../../features/retention/schemas.ts";
import type { StoreSweep } from "../../../features/retention/sweep.ts";
import { RECORD_TYPES } from "../../../features/retention/vocabulary.ts";
import { ROLES } from "../../../kernel/access/roles.ts";
import { store } from "../../../kernel/common/schemas.ts";
import { enter } from "../../../storage/journal/gate.ts";
import { defineOperation } from "../definition/operation.ts";

/** What one call sweeps before it answers, so that the answer comes in time and fits. */
const ONE_CALL = { milliseconds: 15_000, stores: 20 };

const newest = z.coerce.number<number>().int().min(1).max(500).default(100).describe("How many of the newest");
const dryRun = z.boolean().default(false);

export const retentionSettings = defineOperation({
  summary: "Gives a store's retention settings",
  method: "GET",
  path: "/stores/{store}/retention",
  access: ["admin", "audit"],
  input: z.object({ store }),
  output: settings,
  handler: async (ctx, _caller, { store }) =>
    (await import("../../../features/retention/settings.ts")).getSettings(ctx, store),
});

export const accountClosure = defineOperation({
  summary: "Says whether a store's account is closing, and when its 30 days end",
  method: "GET",
  path: "/stores/{store}/closure",
  access: ROLES,
  input: z.object({ store }),
  output: z.object({ closure: closure.optional().describe("Absent if the account is open") }),
  handler: async (ctx, _caller, { store }) => ({ closure: closureOf(await policyOf(ctx, await enter(ctx, store))) }),
});

export const changeRetention = defineOperation({
  summary: "Changes retention settings, or previews the change if it lets anything go sooner",
  method: "POST",
  path: "/stores/{store}/retention",
  access: ["admin"],
  input: z.strictObject({
    store,
    ...policyChanges.shape,
    confirmation: z.string().optional().describe("From the preview of this same change"),
    dryRun: z.boolean().optional().describe("Only preview it, whatever it changes"),
  }),
  output: changeResult,
  async handler(ctx, { principal }, { store, confirmation, dryRun, ...changes }) {
    const { changeSettings } = await import("../../../features/retention/settings.ts");
    return changeSettings(ctx, store, changes, { by: principal, confirmation, dryRun });
  },
});

export const retentionHistory = defineOperation({
  summary: "Says who changed a store's retention settings, when, and to what",
  method: "GET",
  path: "/stores/{store}/retention/history",
  access: ["admin", "audit"],
  input: z.object({ store, limit: newest }),
  output: z.object({ changes: z.array(settingsChange) }),
  handler: async (ctx, _caller, { store, limit }) => ({
    changes: await (await import("../../../features/retention/settings.ts")).settingsHistory(ctx, store, limit),
  }),
});

export const sweepStore = defineOperation({
  summary: "Asks for the removal of all that is due in a store",
  method: "POST",
  path: "/stores/{store}/sweep",
  access: ["admin"],
  input: z.strictObject({ store, dryRun }),
  output: storeSweep,
  async handler(ctx, _caller, { store, dryRun }) {
    const sweeps = await import("../../../features/retention/sweep.ts");
    return dryRun ? sweeps.previewSweep(ctx, store) : sweeps.sweepStore(ctx, store);
  },
});

export const sweep = defineOperation({
  summary: "Sweeps the stores whose turn has come. Call again while there is a `next`",
  method: "POST",
  path: "/sweep",
  access: ["admin"],
  input: z.strictObject({ dryRun, after: z.string().optional() }),
  output: z.object({ items: z.array(storeSweep), next: z.string().optional() }),
  async handler(ctx, _caller, { dryRun, after }) {
    const sweeps = await import("../../../features/retention/sweep.ts");
    if (dryRun) return sweeps.previewSweeps(ctx, after);
    const items: StoreSweep[] = [];
    const until = ctx.clock.now() + ONE_CALL.milliseconds;
    const mustStop = (): boolean => items.length >= ONE_CALL.stores || ctx.clock.now() > until;
    const isFinished = await sweeps.sweep(ctx, { mustStop, onStore: (result) => items.push(result) });
    // The due index itself remembers how far a real sweep has got.
    return { items, next: isFinished ? undefined : "" };
  },
});

export const checkRetention = defineOperation({
  summary: "Runs the retention_in_force check now, and keeps its signed evidence",
  method: "POST",
  path: "/stores/{store}/retention/checks",
  access: ["admin", "audit"],
  input: z.strictObject({ store }),
  output: signedCheck,
  handler: async (ctx, _caller, { store }) =>
    (await import("../../../features/retention/check.ts")).checkStore(ctx, store),
});

export const retentionChecks = defineOperation({
  summary: "Gives the signed evidence of a store's retention_in_force checks",
  method: "GET",
  path: "/stores/{store}/retention/checks",
  access: ["admin", "audit"],
  input: z.object({ store, limit: newest }),
  output: z.object({ checks: z.array(signedCheck) }),
  handler: async (ctx, _caller, { store, limit }) => ({
    checks: await (await import("../../../features/retention/check.ts")).listChecks(ctx, store, limit),
  }),
});

export const downloadRecords = defineOperation({
  summary: "Gives a page of whole documents or messages, until a closed account's 30 days end",
  method: "POST",
  path: "/stores/{store}/records/download",
  access: ["admin"],
  input: z.strictObject({
    store,
    type: z.enum(RECORD_TYPES),
    after: z.string().optional(),
    copy: z.string().optional().describe("From an earlier page, so that one file is one outside copy"),
  }),
  output: z.object({
    items: z.array(z.custom<object>().meta({ type: "object" })),
    next: z.string().optional(),
    copy: z.string().optional().describe("The download's record as an outside copy, once it holds anything"),
  }),
  handler: async (ctx, caller, { store, ...query }) =>
    (await import("../../../features/archive/records-download.ts")).downloadRecordsPage(
      ctx,
      store,
      query,
      caller.principal,
    ),
});
