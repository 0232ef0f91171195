import { randomBytes } from "node:crypto";
import { subscribe } from "node:diagnostics_channel";
import { readFileSync } from "node:fs";
import { setTimeout } from "node:timers/promises";
import type { Reference, StoreClient } from "../lib/index.ts";
import type { Measurement, Task } from "./probe.ts";

const WRITERS = 16;
/** Between one writer's saves, so that the store takes about 60 saves and 60 reads a second. */
const PAUSE_MILLISECONDS = 250;

const { connect, fromFile }: typeof import("../lib/index.ts") = await import(new URL("index.js", import.meta.url).href);

async function forget(store: StoreClient, revisions: readonly Reference[]): Promise<Partial<Measurement>> {
  const { status, results } = await store.forget({ revisions }, { approve: true });
  if (status !== "complete") throw new Error(`The Forget is ${status}.`);
  return { removed: results.at(-1)?.counts.revisions };
}

async function forgetUnderLoad(store: StoreClient, revisions: readonly Reference[]): Promise<Partial<Measurement>> {
  const load = { longestWait: 0, writes: 0, reads: 0, failedReads: 0 };
  let isOver = false;
  const write = async (writer: number): Promise<void> => {
    await setTimeout((writer * PAUSE_MILLISECONDS) / WRITERS);
    while (!isOver) {
      const start = performance.now();
      const reference = await store.save(`writer-${writer}/${load.writes++}`, randomBytes(4096));
      load.longestWait = Math.max(load.longestWait, (performance.now() - start) / 1000);
      await store.read(reference, { rebind: true }).then(
        () => load.reads++,
        () => load.failedReads++,
      );
      await setTimeout(PAUSE_MILLISECONDS);
    }
  };
  const writers = Promise.all(Array.from({ length: WRITERS }, (_, writer) => write(writer)));
  const outcome = await forget(store, revisions);
  isOver = true;
  await writers;
  return { ...outcome, load };
}

async function largePayload(store: StoreClient, file: string): Promise<Partial<Measurement>> {
  const large = await store.save("large", await fromFile(file));
  for await (const _ of (await store.open(large)).body);
  const outcome = await forget(store, [await store.save("small", "forgotten")]);
  for await (const _ of (await store.open(large, { rebind: true })).body);
  return outcome;
}

async function perform(store: StoreClient, task: Task): Promise<Partial<Measurement>> {
  if (task.kind === "large-payload") return largePayload(store, task.file);
  if (task.kind === "read") return store.read(task.reference, { rebind: true }).then(() => ({}));
  if (task.kind === "preview")
    return { removed: (await store.preview({ revisions: task.revisions })).counts.revisions };
  return task.kind === "forget" ? forget(store, task.revisions) : forgetUnderLoad(store, task.revisions);
}

const task: Task = JSON.parse(readFileSync(process.argv[2] ?? "", "utf8"));
const client = await connect(process.env.FORGETGATE_HOME ?? "");
let requests = 0;
subscribe("http.client.request.start", () => requests++);
const start = performance.now();
const outcome = await perform(client.store("bench"), task);
const seconds = (performance.now() - start) / 1000;
const counted = { seconds, requests };
await client.close();
console.log(JSON.stringify({ ...outcome, ...counted, peakMiB: process.resourceUsage().maxRSS / 1024 }));
