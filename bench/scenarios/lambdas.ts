import { strictEqual } from "node:assert";
import { AWS_HOSTING } from "../../lib/adapters/aws/aws-hosting.ts";
import { packBytesFor } from "../../lib/forget/candidate/pack-layout.ts";
import { recordRequest } from "../../lib/forget/requests/submit.ts";
import { runsOf, sum } from "../../lib/kernel/common/collections.ts";
import { type Context, DEFAULT_TUNING } from "../../lib/kernel/ports/context.ts";
import { systemClock } from "../../lib/kernel/ports/system.ts";
import { loadLive } from "../../lib/storage/image/load-inventory.ts";
import { enter } from "../../lib/storage/journal/gate.ts";
import type { StoreReference } from "../../lib/store/access/references.ts";
import { saveMany } from "../../lib/store/saves/save.ts";
import { openHome } from "../../test/support/local-home.ts";
import { MemoryObjectStore } from "../../test/support/memory-object-store.ts";
import { drive, driveForget, NO_WORKFLOW } from "../drive.ts";
import { BYTES_PER_SECOND, meteredContext, newMeter, requestsIn } from "../metered.ts";
import { DOLLARS_PER_LAMBDA_SECOND, dollarsFor, type Invocation } from "../prices.ts";
import { duration, heading, note, verdict } from "../report.ts";
import { type Rig, STORE, seconds } from "../rig.ts";

/** Packs of 1 KiB stand for the real ones, so the plan and its requests are those of a far larger store. */
const PACK_BYTES = 1024;
const RECORDS_PER_PACK = 4;

/** A task, its choices and its place in the Map. */
const EVENTS_PER_INVOCATION = 9;

/** The real clock, moved on by the state machine's waits. */
let skipped = 0;
const clock = { now: () => systemClock.now() + skipped, sleep: systemClock.sleep };

async function measure(local: Context, label: string, bytes: number, revisions: StoreReference[]): Promise<void> {
  const ctx = { ...local, ...AWS_HOSTING };
  const invocations: Invocation[] = [];
  const [ranges, removed] = await driveForget(ctx, STORE, { revisions }, async (_name, step, wait = 0) => {
    skipped += 1000 * wait;
    const meter = newMeter();
    const running = step(meteredContext(ctx, meter));
    invocations.push({ seconds: await seconds(() => running), meter });
    return running;
  });
  if (removed !== revisions.length) throw new Error(`${label}: ${removed} revisions went.`);
  // Each pack is read, written and read back.
  const moving = (3 * bytes) / BYTES_PER_SECOND;
  const longest = Math.max(...invocations.map((one) => one.seconds));
  const dollars = sum(invocations, dollarsFor) + moving * DOLLARS_PER_LAMBDA_SECOND;
  const detail = `${duration(longest)} measured, ${duration(moving / ranges)} estimated for its bytes`;
  verdict(`${label}: longest invocation`, longest + moving / ranges, " s", { atMost: 600 }, detail);
  verdict(
    `${label}: history events, estimated`,
    invocations.length * EVENTS_PER_INVOCATION,
    "",
    { atMost: 25_000 },
    `${invocations.length} invocations`,
  );
  note(
    `${label}: estimated cost`,
    `$${dollars.toPrecision(2)} for ${sum(invocations, ({ meter }) => requestsIn(meter))} requests`,
  );
}

async function model(ctx: Context, label: string, bytes: number): Promise<void> {
  const packs = Math.ceil(bytes / packBytesFor(DEFAULT_TUNING, bytes));
  const count = packs * RECORDS_PER_PACK;
  const references: StoreReference[] = [];
  for (const batch of runsOf(Array(count).keys(), 10_000)) {
    const items = batch.map((index) => ({
      id: `note/${String(index).padStart(6, "0")}`,
      payload: String(index).padEnd(100),
    }));
    references.push(...(await saveMany(ctx, STORE, items)));
  }
  await drive(await recordRequest(ctx, STORE, { kind: "cleanup", by: "policy:bench" }), (_name, step) => step(ctx));
  const live = await loadLive(ctx, await enter(ctx, STORE));
  const idInPack = new Map(Array.from(live.rows(), (row) => [live.container(row).key, live.name(row)]));
  strictEqual(idInPack.size, packs, `${label}: the model has the wrong number of packs.`);
  const ids = new Set(idInPack.values());
  await measure(
    ctx,
    label,
    bytes,
    references.filter(({ id }) => ids.has(id)),
  );
}

export async function lambdas(rig: Rig): Promise<void> {
  heading(
    "A Forget that dirties every pack, on a scale model of AWS: every step cold, 40 at once, 30 ms added to each request",
  );
  for (const [label, bytes] of Object.entries({ "1 GB": 1e9, "100 GB": 1e11, "1 TB": 1e12 })) {
    const scaled = (size: number): number => Math.ceil((size * PACK_BYTES) / packBytesFor(DEFAULT_TUNING, bytes));
    const { packBytes, smallPackBytes, wholeReadBytes } = DEFAULT_TUNING;
    const sizes = {
      packBytes: scaled(packBytes),
      smallPackBytes: scaled(smallPackBytes),
      wholeReadBytes: scaled(wholeReadBytes),
    };
    const home = await openHome(rig.path(), { clock, tuning: { ...DEFAULT_TUNING, ...sizes, longTail: Infinity } });
    await model({ ...home.ports, content: new MemoryObjectStore(), workflow: NO_WORKFLOW }, label, bytes).finally(
      home.close,
    );
  }
}
