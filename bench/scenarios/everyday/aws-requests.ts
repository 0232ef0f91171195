import { randomUUID } from "node:crypto";
import { AWS_HOSTING } from "../../../lib/adapters/aws/aws-hosting.ts";
import { retryRuleOf } from "../../../lib/app/api/retry-rules.ts";
import { createClient } from "../../../lib/client/client.ts";
import type { Call } from "../../../lib/client/transports/transport.ts";
import { recordRequest } from "../../../lib/forget/requests/submit.ts";
import { at, sum } from "../../../lib/kernel/common/collections.ts";
import { type Context, DEFAULT_TUNING } from "../../../lib/kernel/ports/context.ts";
import { systemClock } from "../../../lib/kernel/ports/system.ts";
import { openHome } from "../../../test/support/local-home.ts";
import { MemoryObjectStore } from "../../../test/support/memory-object-store.ts";
import { apiOf, drive, NO_WORKFLOW } from "../../drive.ts";
import { LATENCY_MILLISECONDS, type Latency, type Meter, meteredContext, newMeter, requestsIn } from "../../metered.ts";
import {
  DOLLARS_PER_GATEWAY_CALL,
  DOLLARS_PER_LAMBDA_CALL,
  DOLLARS_PER_LAMBDA_SECOND,
  dollarsFor,
  dollarsForRequests,
  type Invocation,
} from "../../prices.ts";
import { heading, note, verdict } from "../../report.ts";
import { medianSeconds, type Rig, STORE, seconds } from "../../rig.ts";
import { newMemories } from "./memories.ts";
import { forgetgateSide, type Memory, type Side } from "./sides.ts";

const MILLION = 1e6;
const TIMED_CALLS = 9;
/** So long that a call's own work, and a busy machine, cannot pass for one more round trip. */
const SLOW_MILLISECONDS = 100;

/** A function that stays warm. Each write has an idempotency key, as over HTTP. */
function warmFunction(ctx: Context, meter: Meter, latency: Latency): Side {
  const direct = apiOf(meteredContext(ctx, meter, latency));
  const call: Call = (name, input, options) =>
    direct(name, input, retryRuleOf(name) === "with-key" ? { ...options, idempotencyKey: randomUUID() } : options);
  return forgetgateSide(createClient({ call, close: async () => {} }).store(STORE));
}

async function cleanUp(ctx: Context, clock: { ahead: number }): Promise<Invocation[]> {
  const invocations: Invocation[] = [];
  await drive(await recordRequest(ctx, STORE, { kind: "cleanup", by: "policy:bench" }), async (_, step, wait = 0) => {
    clock.ahead += wait * 1000;
    const meter = newMeter();
    const running = step(meteredContext(ctx, meter));
    invocations.push({ seconds: await seconds(() => running), meter });
    return running;
  });
  return invocations;
}

async function measure(ctx: Context, clock: { ahead: number }, longTail: number): Promise<void> {
  const [meter, latency] = [newMeter(), { milliseconds: 0 }];
  const side = warmFunction(ctx, meter, latency);
  const saveAll = async (memories: readonly Memory[]): Promise<void> => {
    for (const memory of memories) await side.save(memory, 0);
  };
  const memories = newMemories("aws", 2 * longTail);
  const [packed, recent] = [memories.slice(0, longTail), memories.slice(longTail)];
  await saveAll(packed);
  const cleanup = await cleanUp(ctx, clock);

  Object.assign(meter, newMeter());
  await saveAll(recent.slice(TIMED_CALLS));
  const counted = { ...meter };
  latency.milliseconds = SLOW_MILLISECONDS;
  const roundTrips = async (call: (memory: Memory) => Promise<unknown>, of: readonly Memory[]): Promise<number> =>
    Math.floor((1000 * (await medianSeconds(TIMED_CALLS, (index) => call(at(of, index))))) / SLOW_MILLISECONDS + 0.1);
  const saveTrips = await roundTrips((memory) => side.save(memory, 0), recent);
  verdict("Sequential round trips of a save with about", saveTrips, "", { atMost: 3 });
  verdict("Of a get of a recent save", await roundTrips(side.get, recent), "", { atMost: 2 });
  verdict("Of a get of a packed save", await roundTrips(side.get, packed), "", { atMost: 2 });

  const firstSaves = await roundTrips((memory) => side.save(memory, 0), newMemories("newcomer", TIMED_CALLS));
  note("Of the first save about a person", String(firstSaves));
  note("Of a delete", String(await roundTrips(side.delete, packed)));

  const saves = recent.length - TIMED_CALLS;
  const each = (count: number): string => (count / saves).toFixed(2);
  const detail = `each: S3 ${each(counted.s3Writes)} puts and lists, ${each(counted.s3Reads)} gets; DynamoDB ${each(counted.tableWrites)} writes, ${each(counted.tableReads)} reads`;
  verdict(
    "A million saves: S3 and DynamoDB requests",
    (dollarsForRequests(counted) * MILLION) / saves,
    " $",
    { atMost: 18 },
    detail,
  );
  const dollars = (perSave: number): string => `${(perSave * MILLION).toFixed(2)} $`.padEnd(31);
  const lambda = ((saveTrips * LATENCY_MILLISECONDS) / 1000) * DOLLARS_PER_LAMBDA_SECOND + DOLLARS_PER_LAMBDA_CALL;
  note("Apart from that: Lambda", `${dollars(lambda)}at ${LATENCY_MILLISECONDS} ms for a round trip`);
  note("Dropping the idempotency keys a day later", dollars(dollarsForRequests({ ...newMeter(), tableWrites: 1 })));
  note("The gateway", dollars(DOLLARS_PER_GATEWAY_CALL));
  const requests = sum(cleanup, (invocation) => requestsIn(invocation.meter));
  note("Cleanups", `${dollars(sum(cleanup, dollarsFor) / longTail)}one of ${requests} requests for ${longTail} saves`);
}

/** Counts the requests of everyday calls, on a model of AWS. */
export async function awsRequests(rig: Rig): Promise<void> {
  heading("Warm calls on a model of AWS, by estimate");
  const clock = { ...systemClock, ahead: 0, now: (): number => Date.now() + clock.ahead };
  const home = await openHome(rig.path(), { clock });
  const { hooks } = home.ports;
  const ctx: Context = {
    ...home.ports,
    ...AWS_HOSTING,
    content: new MemoryObjectStore(),
    tuning: DEFAULT_TUNING,
    // The cleanup is started and counted apart.
    hooks: { ...hooks, onLongTail: async () => {} },
    workflow: NO_WORKFLOW,
  };
  await measure(ctx, clock, DEFAULT_TUNING.longTail).finally(home.close);
}
