import { randomFillSync } from "node:crypto";
import { setFlagsFromString } from "node:v8";
import { runInNewContext } from "node:vm";
import { openHome } from "../../lib/adapters/local/home.ts";
import { NO_ROOTS } from "../../lib/forget/requests/roots.ts";
import { runsOf } from "../../lib/kernel/common/collections.ts";
import { sha256 } from "../../lib/kernel/common/digest.ts";
import { type Context, DEFAULT_TUNING } from "../../lib/kernel/ports/context.ts";
import { type CatalogSpan, writeDescriptor } from "../../lib/storage/base/descriptor.ts";
import { BLOCKS_PER_SHARD, encodeShard } from "../../lib/storage/base/former-catalog.ts";
import { Catalog, FIELD, ROW_BYTES } from "../../lib/storage/catalog/catalog.ts";
import { lostEntry } from "../../lib/storage/catalog/drafts.ts";
import type { Pack } from "../../lib/storage/catalog/inventory.ts";
import { pinPacks } from "../../lib/storage/image/pool.ts";
import type { Handle } from "../../lib/storage/journal/handles.ts";
import { append } from "../../lib/storage/journal/journal.ts";
import { DEFAULT_LIMITS } from "../../lib/storage/journal/limits.ts";
import { imageAt, poolRoot, shardKey } from "../../lib/storage/layout.ts";
import { ensureStore } from "../../lib/store/access/stores.ts";
import { driveForget, NO_WORKFLOW } from "../drive.ts";
import { BYTES_PER_SECOND, meteredContext, newMeter } from "../metered.ts";
import { duration, heading, verdict } from "../report.ts";
import { type Rig, STORE } from "../rig.ts";

const OBJECTS = DEFAULT_LIMITS.maxObjects;
const PER_PERSON = 50;
/** As many as 4 KiB payloads give. Each is one byte here. */
const RECORDS_PER_PACK = 7600;
const FUNCTION_MIB = 3008;
/** How many times each step that holds the catalog moves it. */
const CATALOG_PASSES: Record<string, number> = { preview: 1, begin: 2, seal: 2 };

const TEMPLATE = { ...lostEntry("0".repeat(32), ""), kind: "revision", documentSize: 1 } as const;

function fillBlock(block: Catalog, rows: readonly number[]): Catalog {
  block.clear();
  for (const [position, row] of rows.entries()) {
    const step = row % PER_PERSON;
    block.setEntry(position, { ...TEMPLATE, name: `person-${1e6 + (row - step) / PER_PERSON}/note-${10 + step}` });
    randomFillSync(block.bytes, position * ROW_BYTES + FIELD.nameHandle, FIELD.size - FIELD.nameHandle);
    block.setNumber(position, FIELD.container, Math.floor(row / RECORDS_PER_PACK));
    block.setNumber(position, FIELD.offset, row % RECORDS_PER_PACK);
    block.setNeeds(position, step === 0 ? [] : [row - step]);
  }
  return block;
}

/** Saving this many would take half an hour, so the base is written directly. Returns one person's root. */
async function madeUpBase(ctx: Context): Promise<{ root: Handle; catalogBytes: number }> {
  const name = `2-${ctx.random(12).toString("hex")}`;
  const site = imageAt(ctx, "content", STORE, name);
  const { catalogBlockRows } = ctx.tuning;
  const shardRows = catalogBlockRows * BLOCKS_PER_SHARD;
  const [block, shards, packs] = [new Catalog(), [] as CatalogSpan[], [] as Pack[]];
  let catalogBytes = 0;
  await ensureStore(ctx, STORE);
  for (let first = 0; first < OBJECTS; first += shardRows) {
    const rows = Array.from({ length: Math.min(shardRows, OBJECTS - first) }, (_, index) => first + index);
    const { bytes, span } = await encodeShard(runsOf(rows, catalogBlockRows), async (run) => fillBlock(block, run));
    await site.objects.put(shardKey(site, shards.push(span) - 1), bytes);
    catalogBytes += bytes.length;
  }
  for (let first = 0; first < OBJECTS; first += RECORDS_PER_PACK) {
    const [key, bytes] = [
      `${poolRoot(STORE)}${name}/${packs.length}`,
      Buffer.alloc(Math.min(RECORDS_PER_PACK, OBJECTS - first)),
    ];
    packs.push({ key, size: bytes.length, sha256: sha256(bytes) });
    await site.objects.put(key, bytes);
  }
  const descriptor = await writeDescriptor(site, { packs, shards });
  const image = { name, descriptor, packs: await pinPacks(ctx, STORE, packs), objects: OBJECTS, bytes: OBJECTS };
  await append(ctx, STORE, () => ({ kind: "switch", image }));
  return { root: block.handle(block.length - PER_PERSON), catalogBytes };
}

/** The time and the peak memory of one step, with the garbage of earlier ones gone. */
async function measured<T>(work: () => Promise<T>): Promise<{ result: T; time: number; peakMiB: number }> {
  setFlagsFromString("--expose-gc");
  await runInNewContext("gc(); gc")({ execution: "async" });
  let peak = 0;
  const sampler = setInterval(() => {
    peak = Math.max(peak, process.memoryUsage.rss());
  }, 10);
  const start = performance.now();
  const result = await work().finally(() => clearInterval(sampler));
  return { result, time: (performance.now() - start) / 1000, peakMiB: peak / 2 ** 20 };
}

export async function objectLimit(rig: Rig): Promise<void> {
  heading(`One person among ${OBJECTS} objects: the steps that hold the catalog, with 30 ms added to each request`);
  const home = await openHome(rig.path(), { tuning: { ...DEFAULT_TUNING, packBytes: RECORDS_PER_PACK } });
  try {
    const ctx = { ...home.ports, workflow: NO_WORKFLOW };
    const { root, catalogBytes } = await madeUpBase(ctx);
    const [, removed] = await driveForget(ctx, { ...NO_ROOTS, objects: [root] }, async (name, step) => {
      const passes = CATALOG_PASSES[name];
      if (passes === undefined) return step(ctx);
      const { result, time, peakMiB } = await measured(() => step(meteredContext(ctx, newMeter())));
      const moving = (passes * catalogBytes) / BYTES_PER_SECOND;
      const detail = `${duration(time)} measured, ${duration(moving)} estimated for its bytes`;
      verdict(`${name}: time`, time + moving, " s", { atMost: 600 }, detail);
      verdict(`${name}: peak memory`, peakMiB, " MiB", { atMost: FUNCTION_MIB });
      return result;
    });
    if (removed !== PER_PERSON) throw new Error(`${removed} revisions went, not ${PER_PERSON}.`);
  } finally {
    await home.close();
  }
}
