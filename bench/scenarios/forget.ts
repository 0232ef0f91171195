import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { sum } from "../../lib/core/collections.ts";
import type { Reference } from "../../lib/index.ts";
import { floorSeconds } from "../floor.ts";
import { type Measurement, probe } from "../probe.ts";
import { heading, slowDown, speedUp } from "../report.ts";
import { Restic } from "../restic.ts";
import { type Backend, cli, type Home, quietSeconds, type Rig, STORE, withClient } from "../rig.ts";
import type { Workload } from "../workload.ts";

export interface Erasure {
  readonly label: string;
  readonly roots: Reference[];
  /** The positions of the revisions that must go. */
  readonly doomed: number[];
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
  return [
    { label: "One person", roots: references(person.slice(0, 1)), doomed: person },
    { label: "1% scattered", roots: references(scattered), doomed: scattered },
  ];
}

/** A quick wrong answer must not pass for a result. */
function assertRemoved(removed: number | undefined, { label, doomed }: Erasure): void {
  if (removed !== doomed.length) throw new Error(`${label}: ${removed} revisions went, not ${doomed.length}.`);
}

export async function timedForget(
  rig: Rig,
  home: Home,
  erasure: Erasure,
  kind: "forget" | "preview" | "forget-under-load" = "forget",
): Promise<Measurement> {
  const measurement = await probe(rig, home, { kind, revisions: erasure.roots });
  assertRemoved(measurement.removed, erasure);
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

export async function forgetOnMinio(rig: Rig, workload: Workload): Promise<void> {
  heading(
    `Forget among ${workload.revisions} revisions (${workload.shape}) on MinIO, from request to verified disposal`,
  );
  const home = await filled(rig, "MinIO", workload);
  const restic = await resticWith(rig, "MinIO", workload);
  for (const erasure of erasures(workload)) {
    const { seconds } = await timedForget(rig, home, erasure);
    const floor = await floorOf(rig, workload);
    speedUp(erasure.label, seconds, await restic(erasure), 4);
    slowDown(`${erasure.label}, against the floor`, seconds, floor, 2);
  }
}

export async function forgetInFolder(rig: Rig, workload: Workload): Promise<void> {
  heading(`Forget among ${workload.revisions} revisions (${workload.shape}) in a local folder, whole CLI process`);
  const home = await filled(rig, "folder", workload);
  const restic = await resticWith(rig, "folder", workload);
  for (const erasure of erasures(workload)) {
    const file = rig.path();
    writeFileSync(file, JSON.stringify({ forget: erasure.roots.map(({ id, revision }) => ({ id, revision })) }));
    const seconds = await quietSeconds(async () => {
      const { results } = JSON.parse(await cli(home, "forget", STORE, "--from", file, "--yes", "--json"));
      assertRemoved(results.at(-1).counts.revisions, erasure);
    });
    speedUp(erasure.label, seconds, await restic(erasure), 4);
  }
}
