import { readFileSync } from "node:fs";
import { AWS_HOSTING } from "../lib/adapters/aws/aws-hosting.ts";
import type { Context } from "../lib/kernel/ports/context.ts";
import { systemClock } from "../lib/kernel/ports/system.ts";
import { openHome } from "../test/support/local-home.ts";
import { apiOf, driveForget, type Invoke, NO_WORKFLOW } from "./drive.ts";
import { meteredContext, newMeter } from "./metered.ts";
import type { Invocation } from "./prices.ts";

// Plays the functions of an AWS deployment on a local data folder. Each invocation starts with empty caches, unless the
// task keeps them, as one long-lived process does.

export type LimitTask = { readonly store: string } & (
  | { readonly calls: readonly (readonly [label: string, operation: string, input: object])[] }
  | { readonly subject: string; readonly keepsCaches?: boolean }
);

export interface LimitReport {
  readonly invocations: readonly (Invocation & { readonly name: string })[];
  /** What each call answered, or the number of revisions that the Forget removed. */
  readonly results: readonly unknown[];
  readonly peakMiB: number;
}

const task: LimitTask = JSON.parse(readFileSync(process.argv[2] ?? "", "utf8"));
let skipped = 0;
const home = await openHome(undefined, { clock: { now: () => systemClock.now() + skipped, sleep: systemClock.sleep } });
const ctx: Context = { ...home.ports, ...AWS_HOSTING, workflow: NO_WORKFLOW };
const meter = newMeter();
const lasting = "subject" in task && task.keepsCaches ? meteredContext(ctx, meter) : undefined;
const invocations: LimitReport["invocations"][number][] = [];

/** One at a time, since each would have a function's processor and memory to itself. */
let previous: Promise<unknown> = Promise.resolve();
const invoke: Invoke = (name, step, wait = 0) => {
  const running = previous.then(async () => {
    skipped += 1000 * wait;
    const start = performance.now();
    const result = await step(lasting ?? meteredContext(ctx, meter));
    invocations.push({ name, meter: { ...meter }, seconds: (performance.now() - start) / 1000 });
    Object.assign(meter, newMeter());
    return result;
  });
  previous = running;
  return running;
};

const results: unknown[] = [];
if ("subject" in task) results.push((await driveForget(ctx, task.store, { subject: task.subject }, invoke))[1]);
for (const [label, operation, input] of "calls" in task ? task.calls : []) {
  const call = (cold: Context): Promise<unknown> =>
    apiOf(cold)(operation as "listRevisions", { ...input, store: task.store });
  results.push(await invoke(label, call));
}
await home.close();
console.log(
  JSON.stringify({ invocations, results, peakMiB: process.resourceUsage().maxRSS / 1024 } satisfies LimitReport),
);
