import { z } from "zod";
import { cancel } from "../../../forget/control/decisions.ts";
import { isAtRest, waitForRequest } from "../../../forget/control/resume.ts";
import type { EndReason } from "../../../forget/requests/end-reasons.ts";
import { REQUEST_STATUSES, type Request, type RequestStatus } from "../../../forget/requests/request.ts";
import { storeOfRequest } from "../../../forget/requests/request-id.ts";
import { getRequest } from "../../../forget/requests/request-table.ts";
import { endReason, requestView } from "../../../forget/requests/schemas.ts";
import { type Caller, hasRole } from "../../../kernel/access/roles.ts";
import { store } from "../../../kernel/common/schemas.ts";
import { forbidden, notFound } from "../../../kernel/errors/errors.ts";
import type { Context } from "../../../kernel/ports/context.ts";

/** A plan names what is in the store, so reading or writing does not give the right to see one. */
export const PLANNERS = ["request", "approve", "audit"] as const;

/** Well inside API Gateway's 30 seconds. */
const MAX_WAIT_SECONDS = 20;

/** The input fields of a path `/stores/{store}/requests/{request}`. */
export const inRequestPath = { store, request: z.string() };

/** The request's id, once it is known to lie in the store for which the caller was authorized. */
export function requestIdOf({ store, request }: { readonly store: string; readonly request: string }): string {
  if (storeOfRequest(request) === store) return request;
  throw notFound("unknown_request", `Store ${store} has no request ${request}.`);
}

/** The input field of a rejection or a cancellation. */
export const ending = { reasonCode: endReason.optional().describe("Kept for good, as the request's `endReason`") };

export async function cancelAs(
  ctx: Context,
  caller: Caller,
  { reasonCode, ...path }: Parameters<typeof requestIdOf>[0] & { readonly reasonCode?: EndReason | undefined },
): Promise<Request> {
  const { id, requestedBy } = await getRequest(ctx, requestIdOf(path));
  if (requestedBy !== caller.principal && !hasRole(caller, path.store, "approve")) {
    throw forbidden("not_requester", "Only its requester or an approver can cancel a request.");
  }
  return cancel(ctx, id, caller.principal, reasonCode);
}

/** The `replay` of an operation that makes a request: a repeat gives that request as it now stands. */
export const replayRequest = {
  remember: ({ id }: { readonly id: string }): string => id,
  recall: (ctx: Context, _input: unknown, id: string): Promise<Request> => getRequest(ctx, id),
};

/** The input fields of a call that can wait for a request. */
export const waiting = {
  wait: z.coerce.number<number>().min(0).max(MAX_WAIT_SECONDS).default(0).describe("Seconds"),
  unless: z.enum(REQUEST_STATUSES).optional(),
};

export const awaitedRequest = requestView.extend({
  atRest: z.boolean().describe("It has ended, or waits for a person, a hold or a retry"),
});

export async function waitFor(
  ctx: Context,
  { wait, unless, ...path }: Parameters<typeof requestIdOf>[0] & { wait: number; unless?: RequestStatus | undefined },
): Promise<Request & { atRest: boolean }> {
  const isOver = (current: Request): boolean =>
    isAtRest(current) || (unless !== undefined && current.status !== unless);
  const request = await waitForRequest(ctx, requestIdOf(path), wait * 1000, isOver);
  return { ...request, atRest: isAtRest(request) };
}
