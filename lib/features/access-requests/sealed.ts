import { invalid } from "../../kernel/errors/errors.ts";
import type { Handles } from "../../storage/journal/handles.ts";
import { issueTicket, readTicket } from "../../storage/journal/tickets.ts";

/** Each step of an export takes what the one before it sealed, so none can be skipped. */
type Step = "cursor" | "plan" | "handover";

export function seal(handles: Handles, step: Step, facts: object): string {
  return issueTicket(handles, `access-${step}`, facts);
}

export function unseal<Facts>(handles: Handles, step: Step, sealed: string): Facts {
  const facts = readTicket<Facts>(handles, `access-${step}`, sealed);
  if (facts === undefined) throw invalid("invalid_input", `That is not a ${step} that this store gave out.`);
  return facts;
}
