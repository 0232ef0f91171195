import type { Context } from "../../kernel/ports/context.ts";
import { PARTITIONS } from "../../kernel/ports/partitions.ts";
import type { Run } from "../../storage/base/descriptor.ts";
import { noteObjects } from "../../storage/image/damaged-objects.ts";
import { noteAllRead, startOfReading } from "../../storage/image/read-dates.ts";
import { keysInUse } from "../../storage/image/walk-images.ts";
import { firstNamedAt, type JournalEntry } from "../../storage/journal/entry.ts";
import { type Bucket, poolKindOf } from "../../storage/layout.ts";
import { checkIndex } from "./check-index.ts";
import { checkRecords } from "./check-records.ts";
import { readObjects } from "./read-objects.ts";
import { liveRuns } from "./scan-run.ts";
import { Readings, type ScrubStep } from "./step.ts";

// A *round* reads all that a store uses in one bucket. In the live image it first goes through each run, comparing its
// index and its records with its catalog. Then it reads every object that this has not covered. It saves its place after
// each step, so any process can go on with it, whatever has been replaced meanwhile.

const ROUND_FORMAT = 1;

type Place =
  | { readonly stage: "next-run" }
  | { readonly stage: "index" | "records"; readonly run: string; readonly from: number }
  | { readonly stage: "objects"; readonly after: string };

export interface Round {
  readonly format: typeof ROUND_FORMAT;
  readonly startedAt: number;
  /** The date for which it vouches, if it finds no damage. */
  readonly since: number;
  /** The newest journal entry at its start. What later images made was read back then, and is left out. */
  readonly seq: number;
  /** Absent once it has ended. */
  readonly place?: Place | undefined;
  /** For each run that it is done with, whether it read all of its index, catalog and packs. */
  readonly runs: Readonly<Record<string, boolean>>;
  readonly bytesRead: number;
  readonly hasFailed: boolean;
}

const keyOf = (bucket: Bucket): string => `round/${bucket}`;

/** The round under way, or else the last. One of another format is simply begun again. */
export async function findRound(ctx: Context, store: string, bucket: Bucket): Promise<Round | undefined> {
  const text = await ctx.work.get(PARTITIONS.scrub(store), keyOf(bucket));
  const round: Round | undefined = text && JSON.parse(text);
  return round?.format === ROUND_FORMAT ? round : undefined;
}

/** Two processes may save their places out of order. That only repeats work. */
async function saveRound(ctx: Context, store: string, bucket: Bucket, round: Round): Promise<Round> {
  await ctx.work.put({ partition: PARTITIONS.scrub(store), key: keyOf(bucket), value: JSON.stringify(round) });
  return round;
}

export async function startRound(ctx: Context, head: JournalEntry, bucket: Bucket): Promise<Round> {
  return saveRound(ctx, head.store, bucket, {
    format: ROUND_FORMAT,
    startedAt: ctx.clock.now(),
    since: await startOfReading(ctx, head, bucket),
    seq: head.seq,
    place: bucket === "content" ? { stage: "next-run" } : { stage: "objects", after: "" },
    runs: {},
    bytesRead: 0,
    hasFailed: false,
  });
}

/** The third part of any key of a base is the image that made it. */
const madeAt = (key: string): number => firstNamedAt(key.split("/")[2] ?? "");

async function stepFrom(step: ScrubStep, bucket: Bucket, round: Round, place: Place): Promise<Partial<Round>> {
  if (place.stage === "objects") {
    const needsReading = (key: string, { name }: Run): boolean =>
      madeAt(key) <= round.seq && (round.runs[name] !== true || poolKindOf(key) === "payload");
    const after = await readObjects(step, bucket, place.after, needsReading);
    return { place: after === undefined ? undefined : { stage: "objects", after } };
  }
  const runs = await liveRuns(step);
  if (place.stage === "next-run") {
    const run = runs.find(({ name }) => firstNamedAt(name) <= round.seq && !(name in round.runs));
    return { place: run ? { stage: "index", run: run.name, from: 0 } : { stage: "objects", after: "" } };
  }
  const run = runs.find(({ name }) => name === place.run);
  const next = run ? await (place.stage === "index" ? checkIndex : checkRecords)(step, run, place.from) : "unreadable";
  if (typeof next === "number") return { place: { ...place, from: next } };
  if (next === "done" && place.stage === "index") return { place: { stage: "records", run: place.run, from: 0 } };
  // The last stage reads what is left of a run that could not be finished, and so finds any damage to its trees.
  return { place: { stage: "next-run" }, runs: { ...round.runs, [place.run]: next === "done" } };
}

/** Notes what a step has found, and gives the number of damaged objects. One that is no longer in use was just deleted. */
async function noteReadings({ ctx, store, readings: { faults } }: ScrubStep, bucket: Bucket): Promise<number> {
  const suspects = [...faults].flatMap(([key, fault]) => (fault ? key : []));
  const { used } = await keysInUse(ctx, store, bucket, suspects);
  for (const key of suspects) if (!used.has(key)) faults.delete(key);
  if (faults.size > 0) await noteObjects(ctx, store, bucket, faults);
  return used.size;
}

/** Goes on with a round until it ends or the deadline has passed. It takes at least one step. */
export async function continueRound(
  ctx: Context,
  store: string,
  bucket: Bucket,
  begun: Round,
  deadline: number,
): Promise<Round> {
  let round = begun;
  while (round.place) {
    const step = { ctx, store, startedAt: ctx.clock.now(), deadline, readings: new Readings() };
    const changes = await stepFrom(step, bucket, round, round.place);
    const damaged = await noteReadings(step, bucket);
    if (damaged > 0) ctx.log("scrub_failed", { store, bucket, damaged });
    const bytesRead = round.bytesRead + step.readings.bytes;
    round = { ...round, ...changes, bytesRead, hasFailed: round.hasFailed || damaged > 0 };
    if (!round.place && !round.hasFailed) await noteAllRead(ctx, store, bucket, round.since);
    await saveRound(ctx, store, bucket, round);
    if (!round.place) ctx.log("scrub_finished", { store, bucket, bytesRead, passed: !round.hasFailed });
    if (ctx.clock.now() >= deadline) break;
  }
  return round;
}
