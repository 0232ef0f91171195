// The one place where features join the engine.

import { EVIDENCE_RULE } from "../features/evidence/planning-rule.ts";
import { RedactionWriter } from "../features/evidence/redaction-writer.ts";
import { DESTINATION_DOWN, purgeDestinations } from "../features/outside/delivery.ts";
import { recordManualTasks } from "../features/outside/outstanding.ts";
import { issueReceipt } from "../features/receipts/issue.ts";
import { indexRequest } from "../features/register/handle-index.ts";
import { purgeNotes } from "../features/register/notes.ts";
import { indexAliases } from "../features/register/outcomes.ts";
import { visitAfterIntake } from "../features/retention/visits.ts";
import { SEARCHING } from "../features/search/searching.ts";
import { cleanUpLongTail } from "../forget/control/cleanups.ts";
import type { Request } from "../forget/requests/request.ts";
import type { FinishingProgress } from "../forget/steps/finish.ts";
import type { Context, Hooks } from "../kernel/ports/context.ts";

async function finish(ctx: Context, request: Request): Promise<FinishingProgress> {
  const { delivery, destinations } = await purgeDestinations(ctx, request);
  if (delivery === "failed") return { state: "delayed", code: DESTINATION_DOWN };
  if (delivery === "unfinished") return { state: "unfinished" };
  await recordManualTasks(ctx, request, destinations);
  await Promise.all([purgeNotes(ctx, request), indexAliases(ctx, request)]);
  if (request.results.at(-1)?.intake?.added) await visitAfterIntake(ctx, request.store);
  return { state: "done", attest: (disposedThrough) => issueReceipt(ctx, request, { disposedThrough, destinations }) };
}

export const HOOKS: Hooks = {
  onLongTail: cleanUpLongTail,
  indexRequest,
  planning: EVIDENCE_RULE,
  searching: SEARCHING,
  sealing: (candidate, blueprint, carryOver) => new RedactionWriter(candidate, blueprint, carryOver),
  // Destinations should stop serving what is forgotten at once, so they are called during the wait too.
  finishing: { whileWaiting: purgeDestinations, finish },
};
