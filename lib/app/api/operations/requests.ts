import { z } from "zod";
import * as decisions from "../../../forget/control/decisions.ts";
import * as resume from "../../../forget/control/resume.ts";
import * as table from "../../../forget/requests/request-table.ts";
import { approvalScope, requestView } from "../../../forget/requests/schemas.ts";
import { mayApproveOwn } from "../../../kernel/access/roles.ts";
import { digest, store } from "../../../kernel/common/schemas.ts";
import { enter } from "../../../storage/journal/gate.ts";
import { MAX_BATCH } from "../definition/limits.ts";
import { defineOperation } from "../definition/operation.ts";
import { awaitedRequest, cancelAs, ending, inRequestPath, requestIdOf, waitFor, waiting } from "./request-access.ts";

/**
 * The roles that may see requests: all but `read`, since each can start or oversee some kind. A request names no data.
 */
const WATCHERS = ["request", "approve", "audit", "restore", "admin", "hold", "void", "write"] as const;

const oneRequest = z.strictObject(inRequestPath);

export const listRequests = defineOperation({
  summary: "Lists a store's requests, newest first",
  method: "GET",
  path: "/stores/{store}/requests",
  access: WATCHERS,
  input: z.object({
    store,
    after: z.string().min(1).max(128).optional(),
    limit: z.coerce.number<number>().int().min(1).max(MAX_BATCH).optional(),
  }),
  output: z.object({ items: z.array(requestView), next: z.string().optional() }),
  async handler(ctx, _caller, { store, ...page }) {
    await enter(ctx, store);
    return table.listRequests(ctx, store, page);
  },
});

export const getRequest = defineOperation({
  summary: "Gives a request. With `wait`, it answers once the request is at rest or has left the status `unless`.",
  method: "GET",
  path: "/stores/{store}/requests/{request}",
  access: WATCHERS,
  input: z.object({ ...inRequestPath, ...waiting }),
  output: awaitedRequest,
  handler: (ctx, _caller, input) => waitFor(ctx, input),
});

export const approve = defineOperation({
  summary: "Approves the effect that the approver was shown",
  method: "POST",
  path: "/stores/{store}/requests/{request}/approve",
  access: ["approve"],
  input: oneRequest.extend({
    effect: digest,
    scope: approvalScope.optional().describe("`cascade` also covers whatever derives from the roots meanwhile"),
  }),
  output: requestView,
  handler: (ctx, caller, { effect, scope, ...path }) =>
    decisions.approve(ctx, requestIdOf(path), {
      by: caller.principal,
      effect,
      scope,
      secondPerson: !mayApproveOwn(caller, path.store),
    }),
});

export const reject = defineOperation({
  summary: "Rejects a request that awaits approval",
  method: "POST",
  path: "/stores/{store}/requests/{request}/reject",
  access: ["approve"],
  input: oneRequest.extend(ending),
  output: requestView,
  handler: (ctx, caller, { reasonCode, ...path }) =>
    decisions.reject(ctx, requestIdOf(path), caller.principal, reasonCode),
});

export const cancel = defineOperation({
  summary: "Cancels a request before its point of no return. Only an approver can cancel someone else's.",
  method: "POST",
  path: "/stores/{store}/requests/{request}/cancel",
  access: ["approve", "request", "restore", "admin"],
  input: oneRequest.extend(ending),
  output: requestView,
  handler: (ctx, caller, input) => cancelAs(ctx, caller, input),
});

export const retryRequest = defineOperation({
  summary: "Tries a held or blocked request again now",
  method: "POST",
  path: "/stores/{store}/requests/{request}/retry",
  access: ["request", "approve", "admin"],
  input: oneRequest,
  output: requestView,
  handler: (ctx, _caller, path) => resume.retryRequest(ctx, requestIdOf(path)),
});

export const includeDamage = defineOperation({
  summary: "Adds the damaged objects that block a Forget to its roots. The larger effect needs approval.",
  method: "POST",
  path: "/stores/{store}/requests/{request}/include-damage",
  access: ["approve"],
  input: oneRequest,
  output: requestView,
  handler: (ctx, _caller, path) => decisions.includeDamage(ctx, requestIdOf(path)),
});
