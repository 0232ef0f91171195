import pMap from "p-map";
import { retryRequest } from "../../forget/control/resume.ts";
import type { Request } from "../../forget/requests/request.ts";
import { openRequests } from "../../forget/requests/request-table.ts";
import type { FinishingProgress } from "../../forget/steps/finish.ts";
import type { Context } from "../../kernel/ports/context.ts";
import { type Deliveries, hasAnyAcknowledged } from "./delivery.ts";

/** Why a request cannot finish yet, unless every destination has acknowledged. */
export function waitForDestinations(
  ctx: Context,
  request: Request,
  { delivery, waitsFor }: Deliveries,
): FinishingProgress | undefined {
  if (delivery === "acknowledged") return undefined;
  if (delivery === "unfinished") return { state: "unfinished" };
  if (delivery === "failed") return { state: "delayed", code: "destination_unavailable", waitsFor };
  return {
    state: "delayed",
    code: "destination_pending",
    waitsFor,
    isOver: () => hasAnyAcknowledged(ctx, request, waitsFor),
  };
}

/** Call when a destination has changed, or has acknowledged. */
export async function retryWaitingRequests(ctx: Context, store: string): Promise<void> {
  const waiting = (await openRequests(ctx, store)).filter(({ blocker }) => blocker?.code.startsWith("destination_"));
  await pMap(waiting, ({ id }) => retryRequest(ctx, id), { concurrency: 8 });
}
