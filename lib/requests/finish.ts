import type { Context } from "../core/context.ts";
import { HOUR, MINUTE } from "../core/time.ts";
import { DESTINATION_DOWN, purgeDestinations } from "../outside/delivery.ts";
import { recordManualTasks } from "../outside/outstanding.ts";
import { issueReceipt } from "../receipts/issue.ts";
import { purgeNotes } from "../register/notes.ts";
import { indexAliases } from "../register/outcomes.ts";
import { visitAfterIntake } from "../retention/visits.ts";
import { heldBlocker } from "./add-pass.ts";
import { fileFollowUp } from "./follow-up.ts";
import { passCount } from "./passes.ts";
import type { Request } from "./request.ts";
import { updateRequest } from "./request-table.ts";
import { resumeRequest } from "./resume.ts";

const SHORTEST_RETRY_MILLISECONDS = MINUTE;
const LONGEST_RETRY_MILLISECONDS = HOUR;

/** Changes the request unless a repeat of this step has taken it further. */
function updatePass(ctx: Context, request: Request, changes: Partial<Request>): Promise<Request> {
  return updateRequest(ctx, request.id, (current) =>
    current.status === "disposing" && passCount(current) === passCount(request) ? changes : undefined,
  );
}

/** The pause grows with the time that the request has waited already. */
async function waitForDestination(ctx: Context, request: Request): Promise<void> {
  const { id, store, kind, results } = request;
  const now = ctx.clock.now();
  const waited = now - (results.at(-1)?.at ?? now);
  const pause = Math.min(Math.max(Math.round(waited / 4), SHORTEST_RETRY_MILLISECONDS), LONGEST_RETRY_MILLISECONDS);
  await updatePass(ctx, request, { blocker: { code: DESTINATION_DOWN, category: "failed", retryAt: now + pause } });
  ctx.log("request_delayed", { store, request: id, kind, code: DESTINATION_DOWN });
}

function ending({ results }: Request): Partial<Request> {
  const settled = {
    token: undefined,
    fault: undefined,
    damage: undefined,
    suspects: undefined,
    disposeThrough: undefined,
  };
  const last = results.at(-1);
  if (!last?.counts.held) return { ...settled, status: "complete", blocker: undefined };
  return { ...settled, status: "held", blocker: heldBlocker(last) };
}

/**
 * Called once every image named dead up to entry `disposedThrough` is gone. The destinations acknowledge, the receipt
 * is signed, and only then does the status change. A request that met a hold rests until that is released.
 */
export async function finishRequest(ctx: Context, request: Request, disposedThrough: number): Promise<void> {
  const { delivery, destinations } = await purgeDestinations(ctx, request);
  if (delivery === "failed") return waitForDestination(ctx, request);
  if (delivery === "unfinished") return;
  await recordManualTasks(ctx, request, destinations);
  await Promise.all([purgeNotes(ctx, request), indexAliases(ctx, request)]);
  if (request.results.at(-1)?.intake?.added) await visitAfterIntake(ctx, request.store);
  await fileFollowUp(ctx, request);
  await issueReceipt(ctx, request, { disposedThrough, destinations });
  const ended = await updatePass(ctx, request, ending(request));
  // The hold may have been released while the rest was being disposed of.
  if (ended.status === "held") await resumeRequest(ctx, ended);
}
