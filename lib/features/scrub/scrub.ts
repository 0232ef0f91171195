import pMap from "p-map";
import { at, sum } from "../../kernel/common/collections.ts";
import { DAY } from "../../kernel/common/time.ts";
import type { Context } from "../../kernel/ports/context.ts";
import { markDue, runDue } from "../../storage/due-index.ts";
import { dropOutdatedNotes } from "../../storage/image/damaged-objects.ts";
import { readingDeadline } from "../../storage/image/read-bytes.ts";
import type { JournalEntry } from "../../storage/journal/entry.ts";
import { enter } from "../../storage/journal/gate.ts";
import { findHead } from "../../storage/journal/journal.ts";
import type { Bucket } from "../../storage/layout.ts";
import { BUCKETS, readSince } from "./read-since.ts";
import { continueRound, findRound, type Round, startRound } from "./round.ts";

// A replacement of a large store reads only what it writes. The scrub reads the rest, so that damage is found while a
// copy can still repair it.

const JOB = "scrub";

/** This leaves a round nine days to finish, after a day's wait for the daily pass. */
export const DUE_AFTER_MILLISECONDS: number = 20 * DAY;

/** The round to work on. */
type RoundFor = (bucket: Bucket) => Promise<Round | undefined>;

/** The live image comes first. The backups get their turn once it is done. */
async function workOn(ctx: Context, store: string, roundFor: RoundFor, deadline: number): Promise<Round[]> {
  const rounds: Round[] = [];
  for (const [index, round] of (await pMap(BUCKETS, roundFor)).entries()) {
    const isWaiting = rounds.some(({ place }) => place);
    if (round) rounds.push(isWaiting ? round : await continueRound(ctx, store, at(BUCKETS, index), round, deadline));
  }
  return rounds;
}

async function dueRound(ctx: Context, head: JournalEntry, bucket: Bucket): Promise<Round | undefined> {
  const { store } = head;
  const last = await findRound(ctx, store, bucket);
  if (last?.place) return last;
  const damaged = await dropOutdatedNotes(ctx, store, bucket);
  // The alarm sounds each day until the damage is repaired. Until then, reading everything again would tell little.
  if (damaged > 0) ctx.log("scrub_failed", { store, bucket, damaged });
  const since = Math.max(await readSince(ctx, head, [bucket]), damaged > 0 ? (last?.startedAt ?? 0) : 0);
  return ctx.clock.now() - since >= DUE_AFTER_MILLISECONDS ? startRound(ctx, head, bucket) : undefined;
}

/** For the daily pass. The visit decides whether a round is due. */
export function remindOfScrub(ctx: Context, store: string): Promise<void> {
  return markDue(ctx, JOB, store, ctx.clock.now());
}

/** For the schedule. All stores share its time, and those that got none come first in the next run. */
export function runDueScrubs(ctx: Context): Promise<void> {
  const startedAt = ctx.clock.now();
  const deadline = startedAt + ctx.scrubMilliseconds;
  return runDue(ctx, JOB, async (store) => {
    if (ctx.clock.now() > deadline) return startedAt;
    const head = await findHead(ctx, store);
    const rounds = head ? await workOn(ctx, store, (bucket) => dueRound(ctx, head, bucket), deadline) : [];
    return rounds.some(({ place }) => place) ? ctx.clock.now() : undefined;
  });
}

export interface ScrubProgress {
  readonly finished: boolean;
  readonly passed: boolean;
  readonly bytesRead: number;
  readonly allReadSince: number;
}

/** Scrubs for as long as one call has time. Without `resume`, it starts a round wherever none is under way. */
export async function scrub(ctx: Context, store: string, { resume = false } = {}): Promise<ScrubProgress> {
  const head = await enter(ctx, store);
  const roundFor: RoundFor = async (bucket) => {
    const round = await findRound(ctx, store, bucket);
    if (round && (resume || round.place)) return round;
    await dropOutdatedNotes(ctx, store, bucket);
    return startRound(ctx, head, bucket);
  };
  const rounds = await workOn(ctx, store, roundFor, readingDeadline(ctx));
  return {
    finished: rounds.every(({ place }) => !place),
    passed: rounds.every(({ hasFailed }) => !hasFailed),
    bytesRead: sum(rounds, ({ bytesRead }) => bytesRead),
    allReadSince: await readSince(ctx, await enter(ctx, store)),
  };
}
