import pMap from "p-map";
import { runsOf, sum } from "../../kernel/common/collections.ts";
import { takingTurns } from "../../kernel/ports/turns.ts";
import { Catalog, FIELD } from "../../storage/catalog/catalog.ts";
import type { Inventory } from "../../storage/catalog/inventory.ts";
import { blobOf } from "../../storage/catalog/records.ts";
import type { Lease } from "../../storage/journal/lease.ts";
import { baseBlobKey, type ObjectAddress } from "../../storage/layout.ts";
import type { Blueprint } from "../planner/blueprint.ts";
import { AttemptDead, type ByteSpan, type Candidate, type CandidatePlan, type CopyTask } from "./candidate.ts";
import { isUnchanged, layOutPacks, type PackPlan } from "./pack-layout.ts";
import { writeCatalog } from "./write-run.ts";

/** Keeps an execution's history short. With the store limit, it also bounds one invocation's work. */
const MAX_RANGES = 256;
const USUAL_RANGES = 64;
const USUAL_RANGE_PACKS = 32;

interface SizedTask {
  readonly task: CopyTask;
  readonly size: number;
  readonly rows: readonly number[];
}

/** Where rows that are in stored order lie, with neighbours joined. */
function spansOf(inventory: Inventory, rows: readonly number[]): ByteSpan[] {
  const spans: [start: number, end: number][] = [];
  for (const row of rows) {
    const start = inventory.number(row, FIELD.offset);
    const end = start + inventory.recordSize(row);
    const last = spans.at(-1);
    if (last && start <= last[1]) last[1] = Math.max(last[1], end);
    else spans.push([start, end]);
  }
  return spans;
}

async function tasksOf(
  candidate: Candidate,
  inventory: Inventory,
  packs: readonly PackPlan[],
  kept: readonly number[],
): Promise<SizedTask[]> {
  const { site, handles } = candidate;
  const taskFor = (plan: PackPlan, pack: number): CopyTask => {
    const { rows, source } = plan;
    if (!source) return { kind: "assemble", pack, rows: rows.length };
    const from = { ...source.pack, bucket: source.site.bucket, key: source.key };
    if (!isUnchanged(plan)) return { kind: "trim", from, pack, spans: spansOf(inventory, rows) };
    if (candidate.pools(source.key)) return { kind: "keep", from, pack };
    return { kind: "copy", from, key: candidate.packKey(pack), pack };
  };
  const worked = takingTurns(candidate.ctx.clock);
  const packTasks: SizedTask[] = [];
  for (const [pack, plan] of packs.entries()) {
    packTasks.push({ task: taskFor(plan, pack), size: plan.size, rows: plan.source ? [] : plan.rows });
    await worked(plan.rows.length);
  }
  const blobTasks = new Map<string, SizedTask>();
  for (const row of kept) {
    const from = inventory.isExternal(row) ? blobOf(inventory.locate(row)) : undefined;
    if (!from) continue;
    const key = baseBlobKey(site, handles("content", from.sha256));
    blobTasks.set(key, { task: { kind: "copy", from, key }, size: from.size, rows: [] });
  }
  // Writing a pack takes longest, so it starts first and the packs that are only read fill in around it.
  const isKept = ({ task }: SizedTask): boolean => task.kind === "keep";
  return [...packTasks.filter((each) => !isKept(each)), ...blobTasks.values(), ...packTasks.filter(isKept)];
}

function writeJob(
  candidate: Candidate,
  inventory: Inventory,
  work: SizedTask[],
  range: number,
  lease: Lease,
): Promise<void> {
  const block = new Catalog(sum(work, ({ rows }) => rows.length));
  const containers: ObjectAddress[] = [];
  const numbers = new Map<number, number>();
  for (const row of work.flatMap(({ rows }) => rows)) {
    const source = inventory.number(row, FIELD.container);
    const { site, key } = inventory.container(row);
    const number = numbers.get(source) ?? containers.push({ bucket: site.bucket, key }) - 1;
    numbers.set(source, number);
    block.copyRow(block.length, inventory, row);
    block.setNumber(block.length - 1, FIELD.container, number);
  }
  return candidate.write(
    `job-${range}`,
    { tasks: work.map(({ task }) => task), containers },
    lease,
    block.encodeBlock(),
  );
}

/** Writes the candidate's catalog, and a job for each range of packs. */
export async function writePlan(candidate: Candidate, blueprint: Blueprint, lease: Lease): Promise<CandidatePlan> {
  const { ctx, site } = candidate;
  const { inventory, head, claims } = blueprint;
  const { packBytes } = ctx.tuning;
  if ((await site.objects.list(site.prefix)).length > 0) throw new AttemptDead("The candidate image is not empty.");
  const kept = inventory.rowsWhere(blueprint.keeps);
  const worked = takingTurns(ctx.clock);
  await worked(kept.length);
  const packs = await layOutPacks(ctx, blueprint, kept);
  kept.sort((a, b) => inventory.compare(a, b));
  await worked(kept.length);
  const own = await tasksOf(candidate, inventory, packs, kept);
  const checks = blueprint.merge?.spare.map(
    (from): SizedTask => ({ task: { kind: "check", from }, size: from.size, rows: [] }),
  );
  const tasks = own.concat(checks ?? []);
  // A request costs about as much as moving a sixteenth of a pack, and a pack that is kept is only read.
  const weightOf = ({ task, size }: SizedTask): number =>
    (["keep", "check"].includes(task.kind) ? size / 4 : size) + packBytes / 16;
  const total = sum(tasks, weightOf);
  const capacity = Math.max(
    packBytes,
    Math.min(total / USUAL_RANGES, USUAL_RANGE_PACKS * packBytes),
    total / (MAX_RANGES - 1),
  );
  const ranges = runsOf(tasks, capacity, weightOf);
  const [shards] = await Promise.all([
    writeCatalog(candidate, inventory, kept, packs, lease),
    pMap(ranges, (work, range) => writeJob(candidate, inventory, work, range, lease), { concurrency: 4 }),
  ]);
  const plan: CandidatePlan = {
    requests: claims.map(({ order }) => order.id),
    holds: head.holds,
    shards,
    ranges: ranges.length,
    objects: kept.length,
    bytes: sum(own, ({ size }) => size),
  };
  await candidate.write("plan", plan, lease);
  return plan;
}
