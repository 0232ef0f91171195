import { deepStrictEqual } from "node:assert";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import type { Reference } from "../../lib/index.ts";
import { at, sum } from "../../lib/kernel/common/collections.ts";
import { sha256 } from "../../lib/kernel/common/digest.ts";
import { floorSeconds } from "../floor.ts";
import { type Measurement, probe } from "../probe.ts";
import { heading, slowDown, speedUp } from "../report.ts";
import { Restic } from "../restic.ts";
import { type Backend, cli, type Home, median, quietSeconds, type Rig, STORE, warm, withClient } from "../rig.ts";
import type { Workload } from "../workload.ts";

const ROUNDS = 3;

export interface Erasure {
  readonly label: string;
  readonly roots: Reference[];
  /** The positions of the revisions that must go. */
  readonly doomed: number[];
  /** What reading some references must then give: nothing for the doomed, and their bytes for survivors. */
  readonly sample: { readonly references: Reference[]; readonly payloads: Buffer[] };
}

export async function filled(rig: Rig, backend: Backend, workload: Workload): Promise<Home> {
  const home = rig.home(backend);
  // A cleanup would otherwise start by itself, and pack the long tail.
  const tuning = workload.shape === "long-tail" ? { longTail: Infinity } : {};
  await withClient(home, (client) => workload.fill(client.store(STORE)), { tuning });
  return home;
}

/** Each `round` takes other revisions. */
export function erasures(workload: Workload, round = 0): [person: Erasure, scattered: Erasure] {
  const references = (indexes: number[]): Reference[] => indexes.map((index) => workload.reference(index));
  const [person, scattered] = [workload.person(round), workload.scattered(round)];
  const spared = workload.spared();
  const erasure = (label: string, roots: number[], doomed: number[]): Erasure => ({
    label,
    roots: references(roots),
    doomed,
    sample: {
      references: references([...doomed, ...spared]),
      payloads: spared.map((index) => workload.payload(index)),
    },
  });
  return [erasure("One person", person.slice(0, 1), person), erasure("1% scattered", scattered, scattered)];
}

/** A quick wrong answer must not pass for a result. */
function assertRemoved(removed: number | undefined, { label, doomed }: Erasure): void {
  if (removed !== doomed.length) throw new Error(`${label}: ${removed} revisions went, not ${doomed.length}.`);
}

async function assertForgotten(home: Home, { label, sample }: Erasure): Promise<void> {
  const read = await withClient(home, (client) =>
    client.store(STORE).readMany(sample.references, { rebind: true, forgotten: "skip" }),
  );
  deepStrictEqual(
    read.map(({ bytes }) => sha256(bytes)),
    sample.payloads.map(sha256),
    `${label}: the wrong revisions are left.`,
  );
}

export async function timedForget(
  rig: Rig,
  home: Home,
  erasure: Erasure,
  kind: "forget" | "preview" | "forget-under-load" = "forget",
): Promise<Measurement> {
  await warm(rig.contentOf(home));
  const measurement = await probe(rig, home, { kind, revisions: erasure.roots });
  assertRemoved(measurement.removed, erasure);
  if (kind !== "preview") await assertForgotten(home, erasure);
  return measurement;
}

export function floorOf(rig: Rig, workload: Workload): Promise<number> {
  return floorSeconds(
    rig,
    sum(Array(workload.revisions).keys(), (index) => workload.size(index)),
  );
}

async function resticWith(
  rig: Rig,
  backend: Backend,
  workload: Workload,
): Promise<(erasure: Erasure) => Promise<number>> {
  const files = rig.path();
  workload.writeFiles(files);
  const restic = new Restic(rig, backend);
  await restic.backUp(files);
  return ({ doomed }) => restic.forget(doomed.map((index) => join(files, workload.id(index))));
}

/** The median of each timer, for each kind of erasure. The timers take turns, so that the machine's moods hit all. */
async function medians(
  workload: Workload,
  timers: readonly ((erasure: Erasure) => Promise<number>)[],
): Promise<Map<string, number[]>> {
  const samples = new Map<string, number[][]>();
  // Only the first Forget meets the tail.
  for (let round = 0; round < (workload.shape === "long-tail" ? 1 : ROUNDS); round++) {
    for (const erasure of erasures(workload, round)) {
      const own = samples.get(erasure.label) ?? timers.map(() => []);
      for (const [index, timer] of timers.entries()) at(own, index).push(await timer(erasure));
      samples.set(erasure.label, own);
    }
  }
  return new Map([...samples].map(([label, own]) => [label, own.map(median)]));
}

export async function forgetOnMinio(rig: Rig, workload: Workload): Promise<void> {
  heading(
    `Forget among ${workload.revisions} revisions (${workload.shape}) on MinIO, from request to verified disposal`,
  );
  const home = await filled(rig, "MinIO", workload);
  const ours = async (erasure: Erasure): Promise<number> => (await timedForget(rig, home, erasure)).seconds;
  const timers = [ours, await resticWith(rig, "MinIO", workload), () => floorOf(rig, workload)];
  for (const [label, times] of await medians(workload, timers)) {
    speedUp(label, at(times, 0), at(times, 1), 4);
    slowDown(`${label}, against the floor`, at(times, 0), at(times, 2), 2);
  }
}

export async function forgetInFolder(rig: Rig, workload: Workload): Promise<void> {
  heading(`Forget among ${workload.revisions} revisions (${workload.shape}) in a local folder, whole CLI process`);
  const home = await filled(rig, "folder", workload);
  const ours = async (erasure: Erasure): Promise<number> => {
    const file = rig.path();
    writeFileSync(file, JSON.stringify({ forget: erasure.roots.map(({ id, revision }) => ({ id, revision })) }));
    await warm(rig.contentOf(home));
    const seconds = await quietSeconds(async () => {
      const { results } = JSON.parse(await cli(home, "forget", STORE, "--from", file, "--yes", "--json"));
      assertRemoved(results.at(-1).counts.revisions, erasure);
    });
    await assertForgotten(home, erasure);
    return seconds;
  };
  for (const [label, times] of await medians(workload, [ours, await resticWith(rig, "folder", workload)])) {
    speedUp(label, at(times, 0), at(times, 1), 4);
  }
}
