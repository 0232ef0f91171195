import { ok } from "node:assert";
import { Candidate, type CandidatePlan, type DraftRun } from "../../../lib/forget/candidate/candidate.ts";
import { completeBase } from "../../../lib/forget/candidate/draft-base.ts";
import { PoolWriter } from "../../../lib/forget/candidate/pool-writer.ts";
import { writeRun } from "../../../lib/forget/candidate/write-run.ts";
import type { Blueprint } from "../../../lib/forget/planner/blueprint.ts";
import { sum } from "../../../lib/kernel/common/collections.ts";
import { type Digest, sha256 } from "../../../lib/kernel/common/digest.ts";
import type { Reference } from "../../../lib/kernel/graft/reference.ts";
import type { Context } from "../../../lib/kernel/ports/context.ts";
import { writeDescriptor } from "../../../lib/storage/base/descriptor.ts";
import { append } from "../../../lib/storage/journal/journal.ts";
import { imageAt } from "../../../lib/storage/layout.ts";
import { ensureStore } from "../../../lib/store/access/stores.ts";
import { STORE } from "../../rig.ts";
import { MadeUpRows, type RunRows, SAVES_BY_RUN } from "./made-up-rows.ts";

export interface MadeUpBase {
  /** One of the subject's revisions. */
  readonly reference: Reference;
  readonly packs: number;
  readonly bytes: number;
}

/**
 * Writes the planned packs that hold a real record, at their full size, and gives every pack a digest. Whatever reads
 * any other pack finds it missing, and fails.
 */
async function writePacks(
  { tasks, candidate }: PoolWriter,
  { inventory, records }: RunRows,
): Promise<[string, Digest][]> {
  const digests: [string, Digest][] = [];
  for (const { task, rows } of tasks.splice(0)) {
    let end = 0;
    for (const { key, rows: count } of task.kind === "assemble" ? task.packs : []) {
      end += count;
      const own = rows.slice(end - count, end);
      const bytesOf = (row: number): Uint8Array[] => {
        const record = records.get(row);
        return record ? [record.document, record.payload] : [Buffer.alloc(inventory.recordSize(row))];
      };
      const bytes = own.some((row) => records.has(row)) ? Buffer.concat(own.flatMap(bytesOf)) : undefined;
      if (bytes) await candidate.site.objects.put(key, bytes);
      digests.push([key, sha256(bytes ?? key)]);
    }
  }
  return digests;
}

/** Saving this much would take days, so the product's own writer is given made-up rows. */
export async function writeMadeUpBase(ctx: Context, objects: number): Promise<MadeUpBase> {
  const first = await ensureStore(ctx, STORE);
  const name = `2-${ctx.random(12).toString("hex")}`;
  const attempt = {
    bucket: "content",
    image: name,
    leader: "",
    turn: "",
    deadline: ctx.clock.now() + ctx.tuning.attemptMilliseconds,
  } as const;
  await append(ctx, STORE, () => ({ kind: "begin", attempt }));
  const candidate = await Candidate.open(ctx, STORE, name);
  ok(candidate);
  const pool = new PoolWriter(candidate, () => new AbortController().signal);
  const madeUp = new MadeUpRows(candidate.handles, objects, ctx.clock.now());
  const runs: DraftRun[] = [];
  const digests: Record<string, Digest> = {};
  for (const run of SAVES_BY_RUN.keys()) {
    const made = madeUp.ofRun(run, candidate.site);
    const blueprint: Partial<Blueprint> = { inventory: made.inventory, readsAll: false, isSuspect: () => false };
    runs.push({ ...(await writeRun(pool, blueprint as Blueprint, made.rows)), name: `${name}-${run}` });
    Object.assign(digests, Object.fromEntries(await writePacks(pool, made)));
  }
  const plan: Partial<CandidatePlan> = { base: { runs, lineage: name, isPlain: true } };
  const descriptor = await writeDescriptor(
    candidate.site,
    await completeBase(pool, plan as CandidatePlan, [{ digests, suspects: [] }]),
  );
  const bytes = sum(runs, ({ packedBytes }) => packedBytes);
  const image = { name, descriptor, objects, bytes, allReadSince: ctx.clock.now() };
  await append(ctx, STORE, () => ({ kind: "switch", image, attempt: undefined }));
  await ctx.content.purge(imageAt(ctx, "content", STORE, first.image.name).prefix);
  const { entry } = madeUp.note(1);
  return { reference: { id: entry.name, revision: entry.digest }, packs: Object.keys(digests).length, bytes };
}
