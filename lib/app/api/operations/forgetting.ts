import { z } from "zod";
import * as explanations from "../../../features/preview/explain.ts";
import { explanation } from "../../../features/preview/schemas.ts";
import { fileRequest } from "../../../features/register/file-request.ts";
import { filing } from "../../../features/register/schemas.ts";
import { searchToCite } from "../../../features/search/for-forgets.ts";
import { requestCleanup } from "../../../forget/control/cleanups.ts";
import { requestView, roots } from "../../../forget/requests/schemas.ts";
import { store } from "../../../kernel/common/schemas.ts";
import type { Context } from "../../../kernel/ports/context.ts";
import { verifyAll } from "../../../storage/journal/schemas.ts";
import { defineOperation } from "../definition/operation.ts";
import { inRequestPath, PLANNERS, replayRequest, requestIdOf } from "./request-access.ts";

const limit = z.coerce.number<number>().int().min(1).optional().describe("The most entries in any one list");

function bounded(ctx: Context, wanted = Infinity): explanations.ExplainOptions {
  return { limit: Math.min(wanted, ctx.callLimits.planItems) };
}

export const preview = defineOperation({
  summary: "Says what a Forget of these roots would remove, why, and what would stay. Changes nothing.",
  method: "POST",
  path: "/stores/{store}/preview",
  access: PLANNERS,
  input: z.strictObject({ store, roots, limit }),
  output: explanation,
  handler: (ctx, _caller, { store, roots, limit }) =>
    explanations.previewForget(ctx, store, roots, bounded(ctx, limit)),
});

export const explainRequest = defineOperation({
  summary: "Says what a request would remove now. Its `effect` is the one to approve.",
  method: "GET",
  path: "/stores/{store}/requests/{request}/explanation",
  access: PLANNERS,
  input: z.object({ ...inRequestPath, limit }),
  output: explanation,
  handler: (ctx, _caller, input) => explanations.explainRequest(ctx, requestIdOf(input), bounded(ctx, input.limit)),
});

export const forget = defineOperation({
  summary: "Requests a Forget, which previews and then waits for approval",
  method: "POST",
  path: "/stores/{store}/forget",
  access: ["request"],
  input: z.strictObject({
    store,
    roots,
    ...filing.shape,
    verify: verifyAll.optional(),
    rowMap: z.string().optional().describe("From `readPeopleList`, whose `subjects` must come first in the roots"),
    search: z
      .string()
      .optional()
      .describe("A finished search for its people, for the approver and the receipt. It adds no root."),
  }),
  output: requestView,
  handler: (ctx, caller, { store, roots, search, ...filed }) =>
    fileRequest(ctx, store, roots, caller.principal, {
      ...filed,
      cite:
        search === undefined
          ? undefined
          : (stored) => searchToCite(ctx, requestIdOf({ store, request: search }), stored),
    }),
  replay: replayRequest,
});

export const cleanup = defineOperation({
  summary: "Starts a replacement that forgets nothing: it drops orphans and packs recent writes",
  method: "POST",
  path: "/stores/{store}/cleanup",
  access: ["request", "admin"],
  input: z.strictObject({ store, verify: verifyAll.optional() }),
  output: requestView,
  handler: (ctx, caller, { store, verify }) => requestCleanup(ctx, store, caller.principal, verify),
  replay: replayRequest,
});
