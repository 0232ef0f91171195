import pMap from "p-map";
import { passCount } from "../../forget/requests/passes.ts";
import { isDeletionPass, type Request, type Result } from "../../forget/requests/request.ts";
import { findRequest } from "../../forget/requests/request-table.ts";
import type { AttemptOutcome } from "../../forget/requests/settle.ts";
import type { Context } from "../../kernel/ports/context.ts";
import type { JournalEntry } from "../../storage/journal/entry.ts";
import { pinnedJson } from "../../storage/journal/pins.ts";
import { SWEEPER } from "../retention/vocabulary.ts";
import type { Happening } from "./event.ts";
import type { EventKind } from "./vocabulary.ts";

function kindOf(request: Request): EventKind {
  if (isDeletionPass(request)) return "deletion";
  if (request.requestedBy === SWEEPER) return "sweep";
  const { kind } = request;
  return kind === "forget" || kind === "import" || kind === "restore" || kind === "backup" ? kind : "cleanup";
}

/** For a request that an early release kept only in a table, which was lost. */
function guessKind(entry: JournalEntry, { intake, generation, generationBefore }: Result): EventKind {
  if (entry.kind === "backup") return "backup";
  if (generation > generationBefore) return "forget";
  return intake ? "import" : "cleanup";
}

function aboutRequest(request: Request, { at }: JournalEntry, { verified }: Result): Omit<Happening, "kind"> {
  const { id, kind, status, requestedBy, approval, results } = request;
  const index = results.findIndex((result) => result.verified?.image === verified?.image);
  const pass = index < 0 ? undefined : (results[index]?.pass ?? index + 1);
  const isUnderWay = status === "running" ? pass === undefined : status === "disposing" && pass === passCount(request);
  // A request keeps only its newest approval, and an earlier pass may have had another.
  const approvedBy = kind === "forget" && approval && approval.at <= at ? approval.by : undefined;
  return {
    request: { id, kind, status },
    ticket: request.register?.keptTicket,
    by: requestedBy,
    approvedBy,
    pass,
    hasReceipt: !isUnderWay,
  };
}

/** One event for each request that took effect with this entry. */
export async function passEvents(ctx: Context, entry: JournalEntry): Promise<Happening[]> {
  const outcome = entry.outcome ? await pinnedJson<AttemptOutcome>(ctx, entry.store, entry.outcome) : {};
  const eventOf = async ([id, result]: [string, Result]): Promise<Happening> => {
    const request = await findRequest(ctx, id);
    const { counts, evidence, intake, verified } = result;
    const what = { counts, evidence, intake, objects: verified?.objects };
    if (!request) return { ...what, kind: guessKind(entry, result) };
    return { ...what, ...aboutRequest(request, entry, result), kind: kindOf(request) };
  };
  return pMap(Object.entries(outcome), eventOf, { concurrency: 8 });
}

/** The end of the attempt that `before` had under way. */
export async function abortEvent(ctx: Context, { attempt }: JournalEntry): Promise<Happening> {
  const request = attempt && (await findRequest(ctx, attempt.leader));
  return { kind: "abandoned", request: request && { id: request.id, kind: request.kind, status: request.status } };
}
