import { openRequests } from "../../forget/requests/request-table.ts";
import { conflict, failed } from "../../kernel/errors/errors.ts";
import type { Context } from "../../kernel/ports/context.ts";
import { enter } from "../../storage/journal/gate.ts";
import { getDestination } from "./destinations.ts";
import { Progress } from "./progress.ts";
import { retryWaitingRequests } from "./waiting.ts";

/** Has a deferred destination sent the calls that it took and has not acknowledged, as when a queue has dropped them. */
export async function resendPurges(ctx: Context, store: string, name: string): Promise<void> {
  await enter(ctx, store);
  const destination = await getDestination(ctx, store, name);
  if (!destination.deferred) {
    throw conflict("wrong_kind", `${name} is not deferred, so it has no calls that it took and did not acknowledge.`);
  }
  const replays = (await openRequests(ctx, store)).flatMap(({ id, replay }) =>
    replay?.destination === destination.id ? { id, since: replay.since } : [],
  );
  for (const replay of [undefined, ...replays]) {
    const progress = await Progress.of(ctx, destination, replay);
    if (!(await progress.rewind())) throw failed("busy", `Calls are being sent to ${name} just now. Try again.`);
  }
  await retryWaitingRequests(ctx, store);
}
