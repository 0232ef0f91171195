import { invalid } from "../../kernel/errors/errors.ts";
import type { Handles } from "../../storage/journal/handles.ts";
import { issueTicket, readTicket } from "../../storage/journal/tickets.ts";

/** Each stage of an export needs the ticket that the stage before it issued, so none can be skipped. */
type ExportStage = "cursor" | "plan" | "handover";

export function issueStageTicket(handles: Handles, step: ExportStage, facts: object): string {
  return issueTicket(handles, `access-${step}`, facts);
}

export function readStageTicket<Facts>(handles: Handles, step: ExportStage, sealed: string): Facts {
  const facts = readTicket<Facts>(handles, `access-${step}`, sealed);
  if (facts === undefined) throw invalid("invalid_input", `That is not a ${step} that this store gave out.`);
  return facts;
}
