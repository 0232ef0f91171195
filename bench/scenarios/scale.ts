import { type Measurement, probe } from "../probe.ts";
import { duration, heading, slowDown, verdict } from "../report.ts";
import type { Home, Rig } from "../rig.ts";
import type { Workload } from "../workload.ts";
import { type Erasure, erasures, filled, floorOf, timedForget } from "./forget.ts";

function coldRead(rig: Rig, home: Home, workload: Workload): Promise<Measurement> {
  return probe(rig, home, { kind: "read", reference: workload.reference(workload.revisions / 2 + 1) });
}

async function underLoad(rig: Rig, home: Home, erasure: Erasure): Promise<void> {
  const { seconds, load } = await timedForget(rig, home, erasure, "forget-under-load");
  const { longestWait = Number.NaN, writes, reads, failedReads = Number.NaN } = load ?? {};
  const detail = `${duration(longestWait)} of ${duration(seconds)}, ${writes} saves`;
  verdict(`${erasure.label}, longest save of 16 writers`, (100 * longestWait) / seconds, "%", { atMost: 2 }, detail);
  verdict(`${erasure.label}, failed reads meanwhile`, failedReads, "", { atMost: 0 }, `${reads} reads`);
}

/** `resized` gives the same workload with another number of revisions. */
export async function scale(rig: Rig, usual: Workload, resized: (revisions: number) => Workload): Promise<void> {
  const [tiny, large] = [resized(1000), resized(10 * usual.revisions)];
  heading(`${large.revisions} revisions against ${usual.revisions} (${usual.shape}) on MinIO`);
  const [usualHome, home] = [await filled(rig, "MinIO", usual), await filled(rig, "MinIO", large)];
  const [smallRead, largeRead] = [
    await coldRead(rig, await filled(rig, "MinIO", tiny), tiny),
    await coldRead(rig, home, large),
  ];
  verdict("S3 requests of a cold read", largeRead.requests, "", { atMost: smallRead.requests }, "as many as at 1,000");
  const floor = await floorOf(rig, large);
  const usualErasures = erasures(usual);
  for (const [index, erasure] of erasures(large).entries()) {
    const { label } = erasure;
    const preview = await timedForget(rig, home, erasure, "preview");
    const before = await timedForget(rig, usualHome, usualErasures[index] ?? erasure);
    const { seconds, peakMiB, requests } = await timedForget(rig, home, erasure);
    slowDown(`${label}, against a tenth of the size`, seconds, before.seconds, 11);
    slowDown(`${label}, against the floor`, seconds, floor, 2);
    slowDown(`${label}, preview against the floor`, preview.seconds, floor, 0.25);
    verdict(`${label}, peak memory of all steps`, peakMiB, " MiB", { atMost: 1024 });
    verdict(`${label}, S3 requests`, requests, "", { atMost: 2000 });
  }
  for (const erasure of erasures(large, 1)) await underLoad(rig, home, erasure);
}
