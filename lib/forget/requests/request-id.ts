import { sortableTime } from "../../kernel/common/time.ts";
import { notFound } from "../../kernel/errors/errors.ts";
import type { Context } from "../../kernel/ports/context.ts";

const REQUEST_ID = /^([A-Za-z0-9][A-Za-z0-9._-]{0,63})_([0-9a-z]{21})$/;

/** An id names its store, and sorts by time within it. */
export function requestId(store: string, at: number, salt: Buffer): string {
  return `${store}_${sortableTime(at)}${salt.toString("hex", 0, 6)}`;
}

export function newRequestId(ctx: Context, store: string): string {
  return requestId(store, ctx.clock.now(), ctx.random(6));
}

export function storeOfRequest(id: string): string {
  const store = REQUEST_ID.exec(id)?.[1];
  if (store === undefined) throw notFound("unknown_request", "That is not a request id.");
  return store;
}

/** When the request was made, as `sortableTime` gives it. */
export const timeInId = (id: string): string => id.slice(-21, -12);

export function newRun(ctx: Context, id: string): string {
  return `${id.slice(-21)}-${ctx.random(6).toString("hex")}`;
}
