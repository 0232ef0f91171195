import pMap from "p-map";
import type { Request } from "../../forget/requests/request.ts";
import { MINUTE } from "../../kernel/common/time.ts";
import type { ErrorCode } from "../../kernel/errors/catalog/index.ts";
import { polls } from "../../kernel/ports/backoff.ts";
import type { Context } from "../../kernel/ports/context.ts";
import { enter } from "../../storage/journal/gate.ts";
import { type Destination, listDestinations, secretOf, urlOf } from "./destinations.ts";
import { Progress } from "./progress.ts";
import { isBefore, markAt, type RemovalMark } from "./removals.ts";
import { nextRemoval, purgeEvents } from "./removed-keys.ts";

/** The code of a request's blocker while a destination has not acknowledged. */
export const DESTINATION_DOWN: ErrorCode = "destination_unavailable";

/** How long one step sends, or waits for another that does, before it hands back to the state machine. */
const TURN_MILLISECONDS = MINUTE;

export type Delivery = "acknowledged" | "unfinished" | "failed";

/** Gives the code of the failure that stopped it, if one did. */
async function send(
  ctx: Context,
  destination: Destination,
  progress: Progress,
  target: RemovalMark,
): Promise<string | undefined> {
  const url = await urlOf(ctx, destination);
  if (!url) return "url_missing";
  const { callDestination } = await import("./purge-call.ts");
  const endpoint = { url, secret: await secretOf(ctx, destination) };
  const head = await enter(ctx, destination.store);
  const deadline = ctx.clock.now() + TURN_MILLISECONDS;
  while (isBefore(progress.row, target)) {
    const removal = await nextRemoval(ctx, head, progress.row);
    for await (const event of purgeEvents(ctx, removal, progress.row.pages)) {
      const failure = await callDestination(ctx, endpoint, event);
      if (failure) return failure;
      if (!(await progress.claim({ pages: event.data.page })) || ctx.clock.now() > deadline) return undefined;
    }
    if (!(await progress.claim({ ...markAt(removal), pages: 0 }))) break;
  }
  return undefined;
}

async function deliver(ctx: Context, destination: Destination, target: RemovalMark): Promise<Delivery> {
  const started = ctx.clock.now();
  for await (const _ of polls(ctx.clock, TURN_MILLISECONDS)) {
    const progress = await Progress.of(ctx, destination);
    const { failure } = progress.row;
    if (!isBefore(progress.row, target)) return "acknowledged";
    if (failure && failure.at > started) return "failed";
    if (progress.isClaimed || !(await progress.claim())) continue;
    let code: string | undefined;
    try {
      code = await send(ctx, destination, progress, target);
    } finally {
      await progress.release(code);
    }
    if (code) return "failed";
    return isBefore(progress.row, target) ? "unfinished" : "acknowledged";
  }
  return "unfinished";
}

/**
 * Tells every destination of the removals up to this one, in order. Earlier ones count too: a request that finds its
 * roots already forgotten must not complete while a destination still has them.
 */
export async function purgeDestinations(
  ctx: Context,
  { store, kind, results }: Request,
): Promise<{ readonly delivery: Delivery; readonly destinations: Destination[] }> {
  const target = results.at(-1) ?? { generation: 0 };
  const all = kind === "forget" ? await listDestinations(ctx, store) : [];
  const destinations = all.filter((destination) => isBefore(destination, target));
  const deliveries = await pMap(
    destinations.filter((destination) => destination.kind === "webhook"),
    (destination) => deliver(ctx, destination, target),
    { stopOnError: false },
  );
  // One that is down must not hold back the others' remaining pages.
  const delivery = (["unfinished", "failed"] as const).find((each) => deliveries.includes(each)) ?? "acknowledged";
  return { delivery, destinations };
}
