import pRetry from "p-retry";
import { conflict, type ForgetgateError, hasCode, invalid, refused } from "../../kernel/errors/errors.ts";
import type { GraftLimits } from "../../kernel/graft/limits.ts";
import { refusal } from "../../kernel/graft/refusal.ts";
import type { Limits } from "../../storage/journal/limits.ts";

export function forgottenFile(path: string, what: string): ForgetgateError {
  return refused("forgotten", `${JSON.stringify(path)}: ${what} was forgotten, and cannot come back.`, {
    next: "Run the command again with --salvage, which takes in only what was not forgotten.",
  });
}

export function foreignReserved(digest: string, id: string): ForgetgateError {
  const cause = `The id ${JSON.stringify(id)} is reserved, and only the store that exported this revision takes it in.`;
  const { message } = refusal("reserved_id", `revisions/${digest}`, cause);
  return invalid("reserved_id", message, {
    next: "Import it into that store. If that is lost, add --without-people: the artifacts then come in unattributed, and signed records stay out.",
  });
}

export function interrupted(store: string): ForgetgateError {
  return conflict("interrupted", `Store ${store} was replaced during the transfer.`, { next: "Start it again." });
}

/** Starts a transfer again when someone else's replacement has cut it short. */
export function restarting<T>(transfer: () => Promise<T>): Promise<T> {
  return pRetry(transfer, { retries: 3, minTimeout: 0, shouldRetry: ({ error }) => hasCode(error, "interrupted") });
}

/** A store's limits, as they apply to a folder on its way in. */
export function importLimits(limits: Limits): Partial<GraftLimits> {
  const { maxObjects, maxTotalBytes, maxPayloadBytes, maxDocumentBytes } = limits;
  return { maxObjects, maxTotalBytes, maxPayloadBytes, maxRevisionBytes: maxDocumentBytes };
}
