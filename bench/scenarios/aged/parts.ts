import { randomBytes } from "node:crypto";
import { at, runsOf } from "../../../lib/kernel/common/collections.ts";
import { DEFAULT_TUNING } from "../../../lib/kernel/ports/context.ts";
import { tailLimit } from "../../../lib/store/access/long-tail.ts";
import type { Sample } from "../../probe.ts";
import { duration, note, slowDown, verdict } from "../../report.ts";
import { type Backend, median, quietSeconds, STORE, withClient } from "../../rig.ts";
import type { Growth } from "./inputs.ts";
import type { Variant } from "./life.ts";
import type { TrialStore } from "./trial-store.ts";

// The measurements that are taken of an aged store at each size, in the order in which they run.

export const PEOPLE = 5;
const BACKUPS = 3;
const REQUESTS = 500;

/** One store at one size. `times` has the medians that later sizes and parts are compared with. */
export interface Stop {
  readonly store: TrialStore;
  readonly backend: Backend;
  readonly variant: Variant;
  readonly size: number;
  readonly growth: Growth;
  readonly times: Map<string, number>;
  readonly timesBefore: ReadonlyMap<string, number> | undefined;
  /** Gives the times of `timeWholeStore` in version 0.1. */
  readonly timeRelease: (() => Promise<Map<string, number>>) | undefined;
}

export const ONE_PERSON = "One person";

/** Reports the median, against that of the size before. */
function reportTimes({ times, timesBefore }: Stop, label: string, samples: readonly Sample[]): number {
  const all = samples.map(({ seconds }) => seconds);
  const time = median(all);
  times.set(label, time);
  note(label, `${duration(time)} (${duration(Math.min(...all))} to ${duration(Math.max(...all))})`);
  const before = timesBefore?.get(label);
  if (before) slowDown("  against the size before", time, before, 1.3);
  return time;
}

function reportRequests({ backend }: Stop, samples: readonly Sample[], atMost: number): void {
  if (backend === "MinIO")
    verdict("  most S3 requests", Math.max(...samples.map(({ requests }) => requests)), "", { atMost });
}

export async function onePerson(stop: Stop): Promise<void> {
  const witnessed = await stop.store.witnessBytes();
  const { samples, peakMiB } = await stop.store.erase(Array(PEOPLE).fill({}));
  reportTimes(stop, ONE_PERSON, samples);
  reportRequests(stop, samples, REQUESTS);
  verdict("  peak memory", peakMiB, " MiB", { atMost: 256 });
  const added = ((await stop.store.witnessBytes()) - witnessed) / (PEOPLE + 1);
  note("  added to the witness, on average", `${Math.round(added)} bytes`);
}

export async function otherConditions(stop: Stop): Promise<void> {
  const { store } = stop;
  const tail = Math.round(tailLimit(DEFAULT_TUNING) / 2);
  const { samples } = await store.erase([{ tail }]);
  note(`With a half-full tail of ${tail} saves`, duration(at(samples, 0).seconds));
  reportRequests(stop, samples, REQUESTS + 2 * tail);
  const commands = [await store.eraseByCommand(), await store.eraseByCommand(), await store.eraseByCommand()];
  note("As a whole CLI process", duration(median(commands)));
}

function longestWait({ load }: Sample): number {
  if (!load || load.failedReads > 0) throw new Error(`${load?.failedReads} reads failed during a Forget.`);
  return load.longestWait;
}

/** Times the Forgets that still read or write the whole store, and what writers notice. */
export async function timeWholeStore({
  store,
  growth,
  backend,
}: Pick<Stop, "store" | "growth" | "backend">): Promise<Map<string, number>> {
  const { samples } = await store.erase([{ verify: "all" }, { isUnderLoad: true }]);
  const [quiet, loaded] = growth.scattered;
  const times = new Map([
    ["One person, with every survivor verified", at(samples, 0).seconds],
    ["One person: longest save of 16 writers", longestWait(at(samples, 1))],
    ["1% scattered, in a new process", (await store.forgetRevisions(quiet)).seconds],
  ]);
  if (backend === "folder") return times;
  const sample = await store.forgetRevisions(loaded, { isUnderLoad: true });
  return times.set("1% scattered: longest save of 16 writers", longestWait(sample));
}

export async function wholeStore(stop: Stop): Promise<void> {
  const [times, released] = [await timeWholeStore(stop), await stop.timeRelease?.()];
  for (const [label, time] of times) {
    const before = released?.get(label);
    if (before) slowDown(`${label}, against 0.1`, time, before, 1);
    else note(label, duration(time));
  }
}

export async function withBackups(stop: Stop): Promise<void> {
  const { size, variant, times } = stop;
  await withClient(stop.store.home, async (client) => {
    const store = client.store(STORE);
    const full = await quietSeconds(() => store.backup());
    for (const batch of runsOf(Array(Math.ceil(size / 100)).keys(), variant.savesPerBatch)) {
      await store.saveMany(batch.map((index) => ({ id: `new/${index}`, content: randomBytes(variant.payloadBytes) })));
    }
    slowDown("A backup after 1% new data, against a full one", await quietSeconds(() => store.backup()), full, 0.1);
  });
  const { samples, peakMiB } = await stop.store.erase(Array(PEOPLE).fill({ backups: BACKUPS }));
  const time = reportTimes(stop, "One person, with three backups", samples);
  const without = times.get(ONE_PERSON);
  if (without) slowDown("  against none", time, without, 2.5);
  reportRequests(stop, samples, REQUESTS * (1 + BACKUPS));
  verdict("  peak memory, with the making of those backups", peakMiB, " MiB", { atMost: 256 });
}
