import { execFileSync } from "node:child_process";
import { randomBytes, randomUUID } from "node:crypto";
import { subscribe } from "node:diagnostics_channel";
import { readFileSync } from "node:fs";
import { dirname } from "node:path";
import { setTimeout } from "node:timers/promises";
import pMap from "p-map";
import type { StoreClient } from "../lib/index.ts";
import type { Load, Measurement, Sample, Task, Trial } from "./probe.ts";

const WRITERS = 16;
/** Between one writer's saves, so that the store takes about 60 saves and 60 reads a second. */
const PAUSE_MILLISECONDS = 250;

const { connect, fromFile }: typeof import("../lib/index.ts") = await import(
  `${process.env.BENCH_BUILD ?? dirname(import.meta.dirname)}/index.js`
);

let requests = 0;
subscribe("http.client.request.start", () => requests++);

/** `work` gives the number of revisions that it has removed. */
async function sample(work: () => Promise<number>): Promise<Sample> {
  const [start, earlier] = [performance.now(), requests];
  const removed = await work();
  return { removed, seconds: (performance.now() - start) / 1000, requests: requests - earlier };
}

async function forget(store: StoreClient, { roots, verify }: Trial): Promise<number> {
  // Version 0.1 always verifies everything, and has no such option.
  const request = await store.forget(roots, { approve: true, ...(!process.env.BENCH_BUILD && { verify }) });
  if (request.status !== "complete") throw new Error(`The Forget is ${request.status}.`);
  if ((await store.receipts(request)).length !== 1) throw new Error("The Forget has no receipt.");
  return request.results.at(-1)?.counts.revisions ?? 0;
}

const saveOne = (store: StoreClient): ReturnType<StoreClient["save"]> =>
  store.save(`recent/${randomUUID()}`, randomBytes(4096));

async function underLoad(store: StoreClient, work: () => Promise<Sample>): Promise<Sample> {
  const load: Load = { longestWait: 0, writes: 0, failedReads: 0 };
  let isOver = false;
  const write = async (writer: number): Promise<void> => {
    await setTimeout((writer * PAUSE_MILLISECONDS) / WRITERS);
    while (!isOver) {
      const start = performance.now();
      const reference = await saveOne(store);
      load.writes++;
      load.longestWait = Math.max(load.longestWait, (performance.now() - start) / 1000);
      await store.read(reference, { rebind: true }).catch(() => load.failedReads++);
      await setTimeout(PAUSE_MILLISECONDS);
    }
  };
  // A process's first save loads code and checks the store, which is no wait for the Forget.
  await store.read(await saveOne(store));
  const writers = Promise.all(Array.from({ length: WRITERS }, (_, writer) => write(writer)));
  await setTimeout(2 * PAUSE_MILLISECONDS);
  load.longestWait = 0;
  const measured = await work();
  isOver = true;
  await writers;
  return { ...measured, load };
}

async function runTrial(store: StoreClient, trial: Trial): Promise<Sample> {
  const { tail = 0, backups = 0, isUnderLoad } = trial;
  await pMap(Array(tail).keys(), () => saveOne(store), { concurrency: 8 });
  // Each Forget leaves one backup in place of all the earlier ones.
  for (let made = 0; backups > 0 && (await store.backups()).backups.length < backups; made++) {
    if (made === backups) throw new Error(`The store does not keep ${backups} backups.`);
    await store.backup();
  }
  execFileSync("sync");
  const timed = (): Promise<Sample> => sample(() => forget(store, trial));
  return isUnderLoad ? underLoad(store, timed) : timed();
}

async function largePayload(store: StoreClient, file: string): Promise<number> {
  const large = await store.save("large", await fromFile(file));
  for await (const _ of (await store.open(large)).body);
  const removed = await forget(store, { roots: { revisions: [await store.save("small", "forgotten")] } });
  for await (const _ of (await store.open(large, { rebind: true })).body);
  return removed;
}

const task: Task = JSON.parse(readFileSync(process.argv[2] ?? "", "utf8"));
const client = await connect(process.env.FORGETGATE_HOME ?? "");
const store = client.store("bench");
const samples =
  task.kind === "forgets"
    ? await pMap(task.trials, (trial) => runTrial(store, trial), { concurrency: 1 })
    : [await sample(() => largePayload(store, task.file))];
await client.close();
console.log(JSON.stringify({ samples, peakMiB: process.resourceUsage().maxRSS / 1024 } satisfies Measurement));
