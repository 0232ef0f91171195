import pMap from "p-map";
import type { Request } from "../../forget/requests/request.ts";
import { MINUTE } from "../../kernel/common/time.ts";
import { polls } from "../../kernel/ports/backoff.ts";
import type { Context } from "../../kernel/ports/context.ts";
import type { JournalEntry } from "../../storage/journal/entry.ts";
import { enter } from "../../storage/journal/gate.ts";
import { type Destination, listDestinations } from "./destinations.ts";
import { dropSentIdentifiers } from "./given-identifiers.ts";
import { Progress } from "./progress.ts";
import { purgePages } from "./purge-pages.ts";
import { isBefore, nextRemoval, type Position, positionOf } from "./removals.ts";
import { Reports } from "./reports.ts";
import { sendPurges } from "./send.ts";

/** How long one step sends, or waits for another that does, before it hands back to the state machine. */
const TURN_MILLISECONDS = MINUTE;

/** "awaited": a deferred destination has taken every call, and has not acknowledged them all. */
export type Delivery = "acknowledged" | "unfinished" | "failed" | "awaited";

export interface Deliveries {
  readonly delivery: Delivery;
  /** All that the request concerns, manual ones too. */
  readonly destinations: readonly Destination[];
  /** The names of those that have not acknowledged. */
  readonly waitsFor: readonly string[];
}

/** How far a deferred destination has acknowledged the calls that it has taken, as the witness has it now. */
async function confirmedBy(ctx: Context, head: JournalEntry, progress: Progress): Promise<Position> {
  let confirmed = progress.acknowledged;
  while (isBefore(confirmed, progress.row)) {
    const removal = await nextRemoval(ctx, head, confirmed);
    const { pages } = await purgePages(ctx, removal);
    if (!(await new Reports(ctx, progress.series, removal).areAcknowledged(pages))) break;
    confirmed = positionOf(removal);
  }
  return confirmed;
}

async function deliver(
  ctx: Context,
  { replay, id }: Request,
  destination: Destination,
  target: Position,
): Promise<Delivery> {
  const started = ctx.clock.now();
  for await (const _ of polls(ctx.clock, TURN_MILLISECONDS)) {
    const progress = await Progress.of(ctx, destination, replay && { id, since: replay.since });
    const { failure } = progress.row;
    if (!isBefore(progress.acknowledged, target)) return "acknowledged";
    if (failure && failure.at > started) return "failed";
    if (progress.isClaimed || !(await progress.claim())) continue;
    let code: string | undefined;
    let confirmed: Position | undefined;
    try {
      const head = await enter(ctx, destination.store);
      const turn = { head, target, deadline: ctx.clock.now() + TURN_MILLISECONDS };
      if (isBefore(progress.row, target)) code = await sendPurges(ctx, destination, progress, turn);
      if (destination.deferred) confirmed = await confirmedBy(ctx, head, progress);
    } finally {
      await progress.release(code, confirmed);
    }
    if (code) return "failed";
    if (isBefore(progress.row, target)) return "unfinished";
    return isBefore(confirmed ?? progress.row, target) ? "awaited" : "acknowledged";
  }
  return "unfinished";
}

/** The position that destinations must reach for a request, and those that started before it. */
async function dueFor(ctx: Context, request: Request): Promise<{ target: Position; destinations: Destination[] }> {
  const { store, kind, results, replay } = request;
  const target = replay?.through ?? results.at(-1) ?? { generation: 0 };
  const all = kind === "forget" || replay ? await listDestinations(ctx, store) : [];
  return {
    target,
    destinations: all.filter((each) => (replay ? each.id === replay.destination : isBefore(each, target))),
  };
}

/**
 * Tells every destination of the removals up to this one, in order. Earlier ones count too: a request that finds its
 * roots already forgotten must not complete while a destination still has them.
 */
export async function purgeDestinations(ctx: Context, request: Request): Promise<Deliveries> {
  const { target, destinations } = await dueFor(ctx, request);
  const called = destinations.filter(({ kind }) => kind !== "manual");
  const deliveries = await pMap(called, (each) => deliver(ctx, request, each, target), { stopOnError: false });
  const behind = called.filter((_, index) => deliveries[index] !== "acknowledged");
  if (called.some(({ identifiers }) => identifiers) && !behind.some(({ identifiers }) => identifiers)) {
    await dropSentIdentifiers(ctx, request);
  }
  // One that is down must not hold back the others' remaining pages.
  const delivery = (["unfinished", "failed", "awaited"] as const).find((each) => deliveries.includes(each));
  return { delivery: delivery ?? "acknowledged", destinations, waitsFor: behind.map(({ name }) => name) };
}

/** Whether one of these deferred destinations has by now acknowledged all that the request waits for, or was removed. */
export async function hasAnyAcknowledged(ctx: Context, request: Request, names: readonly string[]): Promise<boolean> {
  const { id, store, replay } = request;
  const [{ target, destinations }, head] = await Promise.all([dueFor(ctx, request), enter(ctx, store)]);
  const hasAcknowledged = async (name: string): Promise<boolean> => {
    const destination = destinations.find((each) => each.name === name);
    const progress = destination && (await Progress.of(ctx, destination, replay && { id, since: replay.since }));
    return !progress || !isBefore(await confirmedBy(ctx, head, progress), target);
  };
  return (await pMap(names, hasAcknowledged)).includes(true);
}
