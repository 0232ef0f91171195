// The one place where features join the engine.

import { EVIDENCE_RULE } from "../features/evidence/planning-rule.ts";
import { RedactionWriter } from "../features/evidence/redaction-writer.ts";
import { purgeDestinations } from "../features/outside/delivery.ts";
import { recordManualTasks } from "../features/outside/outstanding.ts";
import { hasOutside } from "../features/outside/record-copy.ts";
import { waitForDestinations } from "../features/outside/waiting.ts";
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
import { raiseFlag } from "../storage/attention-flags.ts";

async function finish(ctx: Context, request: Request): Promise<FinishingProgress> {
  const deliveries = await purgeDestinations(ctx, request);
  const { destinations } = deliveries;
  // Before any wait, which can take days.
  await Promise.all([recordManualTasks(ctx, request, destinations), indexAliases(ctx, request)]);
  const wait = waitForDestinations(ctx, request, deliveries);
  if (wait) return wait;
  await purgeNotes(ctx, request);
  if (request.results.at(-1)?.intake?.added) await visitAfterIntake(ctx, request.store);
  if (request.results.at(-1)?.intake?.lost) await raiseFlag(ctx, request.store, "damage");
  return { state: "done", attest: (disposedThrough) => issueReceipt(ctx, request, { disposedThrough, destinations }) };
}

export const HOOKS: Hooks = {
  onLongTail: cleanUpLongTail,
  indexRequest,
  hasOutside,
  planning: EVIDENCE_RULE,
  searching: SEARCHING,
  sealing: (candidate, blueprint, carryOver) => new RedactionWriter(candidate, blueprint, carryOver),
  // Destinations should stop serving what is forgotten at once, so they are called during the wait too.
  finishing: { whileWaiting: purgeDestinations, finish },
};
