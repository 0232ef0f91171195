import { readFileSync } from "node:fs";
import { monitorEventLoopDelay } from "node:perf_hooks";
import type { Roots } from "../lib/index.ts";

export interface PreviewTask {
  /** Each is previewed or erased at the same time as the others. */
  readonly roots: readonly Roots[];
  readonly erases?: boolean;
}

export interface PreviewMeasurement {
  readonly seconds: number;
  readonly longestStall: number;
  readonly peakMiB: number;
  /** The fewest that any of them reached. */
  readonly revisions: number;
}

const { connect }: typeof import("../lib/index.ts") = await import(new URL("../index.js", import.meta.url).href);

const { roots, erases }: PreviewTask = JSON.parse(readFileSync(process.argv[2] ?? "", "utf8"));
const client = await connect(process.env.FORGETGATE_HOME ?? "");
const store = client.store("bench");
const countFor = async (each: Roots): Promise<number> =>
  (erases ? (await store.forget(each, { approve: true })).results[0] : await store.preview(each, { limit: 100 }))
    ?.counts.revisions ?? 0;

const delays = monitorEventLoopDelay({ resolution: 5 });
delays.enable();
const start = performance.now();
const revisions = Math.min(...(await Promise.all(roots.map(countFor))));
const seconds = (performance.now() - start) / 1000;
await client.close();
const measurement: PreviewMeasurement = {
  seconds,
  revisions,
  longestStall: delays.max / 1e9,
  peakMiB: process.resourceUsage().maxRSS / 1024,
};
console.log(JSON.stringify(measurement));
