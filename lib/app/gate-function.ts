import { z } from "zod";
import { admitCopyOutside, enterSince } from "../features/restore-jobs/admit.ts";
import { erasedAmong } from "../features/restore-jobs/erased-since.ts";
import { recordRestore } from "../features/restore-jobs/finished.ts";
import { purgesSince, replayPurges } from "../features/restore-jobs/purges-since.ts";
import * as schemas from "../features/restore-jobs/schemas.ts";
import { storeOfRequest } from "../forget/requests/request-id.ts";
import { findRequest } from "../forget/requests/request-table.ts";
import { requestView } from "../forget/requests/schemas.ts";
import { invalid, notFound } from "../kernel/errors/errors.ts";
import type { Context } from "../kernel/ports/context.ts";

// Whoever may invoke the gate function may do so for any store. So all but the admission of a generation needs a mark of
// the store, which only a caller with a role in it can have been given.

/** The function is not told who invokes it. */
const CALLER = "gate-function";

// Each is strict, because a misspelt `generation` would otherwise be admitted without its check.
const question = z.discriminatedUnion("action", [
  schemas.admitQuestion.extend({ action: z.literal("admit").optional() }),
  schemas.erasedQuestion.extend({ action: z.literal("erasedAmong") }),
  schemas.purgesQuestion.extend({ action: z.literal("purgesSince") }),
  schemas.replayOrder.extend({ action: z.literal("replayPurges") }),
  schemas.replayOrder.omit({ destination: true }).extend({ action: z.literal("getReplay"), request: z.string() }),
  schemas.finishedRestore.extend({ action: z.literal("recordRestore") }),
]);

async function getReplay(ctx: Context, asked: { store: string; since: string; request: string }): Promise<object> {
  await enterSince(ctx, asked.store, asked.since);
  // A read can mend a request's rows, so it must not reach into another store.
  const request = storeOfRequest(asked.request) === asked.store ? await findRequest(ctx, asked.request) : undefined;
  if (request?.kind === "replay") return requestView.parse(request);
  throw notFound("unknown_request", `Store ${asked.store} has no such replay.`);
}

export async function answerAtGate(ctx: Context, event: unknown): Promise<object> {
  const { data } = question.safeParse(event);
  if (!data) {
    throw invalid(
      "expected_store_purpose_generation",
      "The gate takes {store, purpose, generation or mark}, or an action.",
    );
  }
  switch (data.action) {
    case "erasedAmong":
      return erasedAmong(ctx, data);
    case "purgesSince":
      return purgesSince(ctx, data);
    case "replayPurges":
      return requestView.parse(await replayPurges(ctx, data, CALLER));
    case "getReplay":
      return getReplay(ctx, data);
    case "recordRestore":
      return recordRestore(ctx, data, CALLER);
    default:
      return admitCopyOutside(ctx, data);
  }
}
