import { z } from "zod";
import { cancel } from "../../../forget/control/decisions.ts";
import type { Request } from "../../../forget/requests/request.ts";
import { storeOfRequest } from "../../../forget/requests/request-id.ts";
import { getRequest } from "../../../forget/requests/request-table.ts";
import { type Caller, hasRole } from "../../../kernel/access/roles.ts";
import { store } from "../../../kernel/common/schemas.ts";
import { forbidden, notFound } from "../../../kernel/errors/errors.ts";
import type { Context } from "../../../kernel/ports/context.ts";

/** The input fields of a path `/stores/{store}/requests/{request}`. */
export const inRequestPath = { store, request: z.string() };

/** The request's id, once it is known to lie in the store for which the caller was authorized. */
export function requestIdOf({ store, request }: { readonly store: string; readonly request: string }): string {
  if (storeOfRequest(request) === store) return request;
  throw notFound("unknown_request", `Store ${store} has no request ${request}.`);
}

export async function cancelAs(
  ctx: Context,
  caller: Caller,
  path: Parameters<typeof requestIdOf>[0],
): Promise<Request> {
  const { id, requestedBy } = await getRequest(ctx, requestIdOf(path));
  if (requestedBy !== caller.principal && !hasRole(caller, path.store, "approve")) {
    throw forbidden("not_requester", "Only its requester or an approver can cancel a request.");
  }
  return cancel(ctx, id, caller.principal);
}

/** The `replay` of an operation that makes a request: a repeat gives that request as it now stands. */
export const replayRequest = {
  remember: ({ id }: { readonly id: string }): string => id,
  recall: (ctx: Context, _input: unknown, id: string): Promise<Request> => getRequest(ctx, id),
};
