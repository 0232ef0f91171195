import { invalid } from "../../kernel/errors/errors.ts";
import type { Context } from "../../kernel/ports/context.ts";
import { enter } from "../../storage/journal/gate.ts";
import { handlesFor } from "../../storage/journal/handles.ts";
import { readTicket } from "../../storage/journal/tickets.ts";
import { Reports } from "./reports.ts";
import type { CallTicket } from "./send.ts";
import { retryWaitingRequests } from "./waiting.ts";

/** Records that a deferred destination has carried out one call. A repeat changes nothing, and gives the first count. */
export async function acknowledgePurge(
  ctx: Context,
  store: string,
  { ticket, count, by }: { readonly ticket: string; readonly count: number; readonly by: string },
): Promise<{ count: number }> {
  await enter(ctx, store);
  const call = readTicket<CallTicket>(await handlesFor(ctx, store), "purge", ticket);
  if (!call) throw invalid("invalid_ticket", `That is not the ticket of a purge call from store ${store}.`);
  const reports = new Reports(ctx, { ...call, store }, call);
  const recorded = await reports.add("done", call.page, { count, by, at: ctx.clock.now() });
  if (await reports.areAcknowledged(call.pages)) await retryWaitingRequests(ctx, store);
  return { count: recorded.count ?? count };
}
