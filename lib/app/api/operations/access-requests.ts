import { z } from "zod";
import * as answers from "../../../features/access-requests/answer.ts";
import { fileAccess } from "../../../features/access-requests/file.ts";
import { planAccessExport } from "../../../features/access-requests/plan.ts";
import { begunExport, planPage } from "../../../features/access-requests/schemas.ts";
import { filing } from "../../../features/register/schemas.ts";
import { requestView } from "../../../forget/requests/schemas.ts";
import { hasRole } from "../../../kernel/access/roles.ts";
import { store } from "../../../kernel/common/schemas.ts";
import { forbidden, invalid } from "../../../kernel/errors/errors.ts";
import { identifier } from "../../../store/identifiers/schemas.ts";
import { defineOperation } from "../definition/operation.ts";
import { pageLimit } from "../schemas/common.ts";
import { REGISTRARS } from "../schemas/register.ts";
import { replayRequest, requestIdOf } from "./request-access.ts";

const who = identifier.describe("The person who asks, by any of their identifiers");

export const requestAccess = defineOperation({
  summary: "Enters a person's request for their data in the register. It stays open until an export answers it.",
  method: "POST",
  path: "/stores/{store}/access-requests",
  access: ["request"],
  input: z.strictObject({ store, who, ...filing.shape }),
  output: requestView,
  handler: (ctx, caller, { store, who, ...filed }) => fileAccess(ctx, store, who, caller.principal, filed),
  replay: replayRequest,
});

export const planPersonExport = defineOperation({
  summary: "Lists what an export would hold, for a person or an access request. Changes nothing.",
  method: "POST",
  path: "/stores/{store}/people/exports/plan",
  access: ["read", ...REGISTRARS],
  input: z.strictObject({
    store,
    who: who.optional(),
    request: z.string().optional().describe("The access request that it answers"),
    answerOpen: z.boolean().optional().describe("With `who` alone: answer their oldest open access request, if any"),
    cursor: z.string().optional().describe("The `next` of the page before, which stands for all the fields above"),
    limit: pageLimit,
  }),
  output: planPage,
  handler: (ctx, _caller, { store, request, ...query }) =>
    planAccessExport(ctx, store, {
      ...query,
      request: request === undefined ? undefined : requestIdOf({ store, request }),
    }),
});

export const recordPersonExport = defineOperation({
  summary: "Notes that a person's data is about to be copied out, in the register and for later receipts",
  method: "POST",
  path: "/stores/{store}/people/exports",
  access: ["read"],
  input: z.strictObject({
    store,
    plan: z.string().optional().describe("Without one, only the outside copy is recorded"),
    included: z.int().min(0).default(0).describe("How many of the plan's shared revisions are handed over"),
    ...filing.shape,
  }),
  output: begunExport,
  async handler(ctx, caller, { store, plan, included, ...filed }) {
    if (answers.hasParticulars(filed)) {
      if (plan === undefined) throw invalid("invalid_input", "An entry in the register needs a plan.");
      if (!hasRole(caller, store, "request")) {
        throw forbidden("role_missing", `A reason, ticket, regime or date needs the role request in store ${store}.`);
      }
    }
    if (plan === undefined) return { copy: await answers.recordSubjectExport(ctx, store, caller.principal) };
    return answers.beginExport(ctx, store, caller.principal, { plan, included, filing: filed });
  },
  replay: {
    remember: ({ handover, copy }) => handover ?? copy ?? "",
    recall: async (ctx, { store, plan }, remembered) =>
      plan === undefined ? { copy: remembered } : answers.begunAs(ctx, store, remembered),
  },
});

export const finishPersonExport = defineOperation({
  summary: "Says that an export is whole, which closes its access request",
  method: "POST",
  path: "/stores/{store}/people/exports/finish",
  access: ["read"],
  input: z.strictObject({
    store,
    handover: z.string(),
    listOnly: z.boolean().default(false).describe("The list is all that was handed over"),
  }),
  output: requestView,
  handler: (ctx, _caller, { store, handover, listOnly }) => answers.finishExport(ctx, store, handover, listOnly),
});
