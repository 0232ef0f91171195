import type { Context } from "../../kernel/ports/context.ts";
import { enter } from "../../storage/journal/gate.ts";
import { pinnedJson } from "../../storage/journal/pins.ts";
import { endOfAttempt } from "../../storage/journal/witness.ts";
import { withPass } from "./add-pass.ts";
import type { Request, Result } from "./request.ts";
import { updateRequest } from "./request-table.ts";

/** What an attempt did, by request id. */
export type AttemptOutcome = Readonly<Record<string, Result>>;

/** Brings a claimed request up to date with the journal, which alone says how its attempt ended. */
export function settleRequest(ctx: Context, id: string): Promise<Request> {
  return updateRequest(ctx, id, async (request) => {
    const { status, store, attempt } = request;
    if (status !== "running" || attempt === undefined) return undefined;
    if ((await enter(ctx, store)).attempt?.image === attempt) return undefined;
    const end = await endOfAttempt(ctx, store, attempt);
    const result = end?.outcome && (await pinnedJson<AttemptOutcome>(ctx, store, end.outcome))[id];
    if (!end || !result) return { status: "approved", attempt: undefined };
    const results = await withPass(ctx, request, { ...result, seq: end.seq, at: end.at });
    return { status: "disposing", attempt: undefined, tries: 0, results };
  });
}
