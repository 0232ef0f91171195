import pMap from "p-map";
import { runsOf, sum } from "../../kernel/common/collections.ts";
import { smallPackBytes } from "../../storage/base/merge-policy.ts";
import { Catalog, FIELD } from "../../storage/catalog/catalog.ts";
import type { Inventory } from "../../storage/catalog/inventory.ts";
import type { Lease } from "../../storage/journal/lease.ts";
import { hasPoolKind, type ObjectAddress } from "../../storage/layout.ts";
import type { Blueprint } from "../planner/blueprint.ts";
import { AttemptDead, type Candidate, type CandidatePlan } from "./candidate.ts";
import { draftBase } from "./draft-base.ts";
import type { PlannedTask } from "./pool-writer.ts";
import { PoolWriter } from "./pool-writer.ts";

/** Keeps an execution's history short. With the store limit, it also bounds one invocation's work. */
const MAX_RANGES = 256;
const USUAL_RANGES = 64;
const USUAL_RANGE_PACKS = 32;
/** Where each range starts a function, that costs about a dozen requests, so a range takes at least this many packs' worth. */
const LEAST_RANGE_PACKS = 4;

function writeJob(
  candidate: Candidate,
  inventory: Inventory,
  work: PlannedTask[],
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

/** Writes a job for each range of tasks, and gives their number. */
async function writeJobs(
  candidate: Candidate,
  inventory: Inventory,
  planned: readonly PlannedTask[],
  lease: Lease,
): Promise<number> {
  const { tuning, runsEveryStep } = candidate.ctx;
  // Writing takes longest, so it starts first and what is only read fills in around it.
  const isRead = ({ task }: PlannedTask): boolean => task.kind === "check";
  const tasks = [...planned.filter((each) => !isRead(each)), ...planned.filter(isRead)];
  // A request costs about as much as moving a quarter of a small pack, and reading a quarter as much as writing.
  const weightOf = ({ task, size }: PlannedTask): number =>
    (task.kind === "check" ? task.from.size / 4 : size) + smallPackBytes(tuning) / 4;
  const total = sum(tasks, weightOf);
  const capacity = Math.max(
    (runsEveryStep ? 1 : LEAST_RANGE_PACKS) * tuning.packBytes,
    Math.min(total / USUAL_RANGES, USUAL_RANGE_PACKS * tuning.packBytes),
    total / (MAX_RANGES - 1),
  );
  const ranges = runsOf(tasks, capacity, weightOf);
  await pMap(ranges, (work, range) => writeJob(candidate, inventory, work, range, lease), { concurrency: 4 });
  return ranges.length;
}

/** Writes the candidate's catalogs and indexes, and the jobs that will make its packs. */
export async function writePlan(
  candidate: Candidate,
  blueprint: Blueprint,

  lease: Lease,
): Promise<CandidatePlan> {
  const { site } = candidate;
  const { inventory, head, claims } = blueprint;
  if ((await site.objects.list(site.prefix)).length > 0) throw new AttemptDead("The candidate image is not empty.");
  const pool = new PoolWriter(candidate, lease);
  const drafted = await draftBase(pool, blueprint);
  for (const object of blueprint.merge?.spare ?? []) pool.check(object, { isKept: false });
  const isRecords = ({ task }: PlannedTask): boolean =>
    task.kind === "assemble" || !hasPoolKind(task.from.key, "leaf", "index");
  const plan: CandidatePlan = {
    requests: claims.map(({ order }) => order.id),
    holds: head.holds,
    ranges: await writeJobs(candidate, inventory, pool.tasks, lease),
    ...drafted,
    bytesRead: sum(pool.tasks.filter(isRecords), ({ size }) => size),
  };
  await candidate.write("plan", plan, lease);
  return plan;
}
