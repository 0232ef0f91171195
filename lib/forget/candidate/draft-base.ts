import pMap from "p-map";
import { at } from "../../kernel/common/collections.ts";
import type { Descriptor, Run, TableSpan } from "../../storage/base/descriptor.ts";
import { TABLE_SHAPE } from "../../storage/base/pack-table.ts";
import { PinnedReader } from "../../storage/base/pinned-reader.ts";
import { findDamagedBackups } from "../../storage/image/outline.ts";
import { allReadSince } from "../../storage/image/read-dates.ts";
import { objectsOf } from "../../storage/image/verify-rows.ts";
import { isOutdatedBackup } from "../../storage/journal/entry.ts";
import { isMarker } from "../../store/person-records/nameless.ts";
import { resavesIn } from "../planner/backup-cover.ts";
import type { Blueprint } from "../planner/blueprint.ts";
import { BackupMirror } from "./backup-mirror.ts";
import type { CandidatePlan, DraftRun, RangeResult } from "./candidate.ts";
import { AttemptDead } from "./candidate.ts";
import type { RunChanges } from "./change-run.ts";
import { changeRun } from "./change-run.ts";
import { DIGEST_PENDING, type PoolWriter } from "./pool-writer.ts";
import { rewriteTree } from "./rewrite-tree.ts";
import { writeRun } from "./write-run.ts";

/** For each run that stays apart, its rows that change. Every other row that is kept goes into the new run. */
function sortRows({ inventory, keeps, firstMergedRun }: Blueprint): {
  changes: RunChanges[];
  moving: number[];
} {
  const changes = Array.from({ length: firstMergedRun }, () => ({ removed: [] as number[], retimed: [] as number[] }));
  const moving: number[] = [];
  for (let row = 0; row < inventory.length; row++) {
    const change = changes[inventory.runOf(row) ?? -1];
    if (!keeps(row)) change?.removed.push(row);
    else if (!change) moving.push(row);
  }
  for (const row of inventory.retimed.keys()) if (keeps(row)) changes[inventory.runOf(row) ?? -1]?.retimed.push(row);
  return { changes, moving };
}

/** Drafts the next base: the live runs with their changes, and a new run for the tail, a source and any runs that merge. */
export async function draftBase(
  pool: PoolWriter,
  blueprint: Blueprint,
): Promise<Pick<CandidatePlan, "base" | "allReadSince" | "damagedBackups">> {
  const { ctx, head, name, site } = pool.candidate;
  const { inventory, base: live, readsAll } = blueprint;
  // The plan has read the catalog already, so the reading dates from the journal entry that it was made for.
  const startedAt = Math.min(head.at, ctx.clock.now());
  const isBackup = site.bucket === "backups";
  const { changes, moving } = sortRows(blueprint);
  const damagedBackups = isBackup ? await findDamagedBackups(ctx, head) : [];
  // A backup that reads everything shares nothing with one that stays, so that damage to one spares the other. Nor does
  // any share with a damaged one, which it is to replace.
  const standsApart = readsAll && !head.backups.every((backup) => isOutdatedBackup(head, backup));
  const earlier = standsApart || damagedBackups.length > 0 ? undefined : head.backups.at(-1);
  const mirror = isBackup && live ? await BackupMirror.open(pool, live, earlier, { readsAll }) : undefined;
  const surviving = changes.flatMap((change, place) => {
    const run = at(live?.runs ?? [], place);
    return change.removed.length < run.rows ? { run, change } : [];
  });
  const [kept, added] = await Promise.all([
    pMap(surviving, ({ run, change }) => changeRun(pool, blueprint, run, change, mirror), { concurrency: 8 }),
    moving.length > 0 ? writeRun(pool, blueprint, moving) : undefined,
  ]);
  // The plan has read every leaf and node afresh, and a backup's mirror sees to its own objects.
  if (readsAll && !isBackup) {
    const staying = inventory.rowsWhere(
      (row) => blueprint.keeps(row) && (inventory.runOf(row) ?? Infinity) < changes.length,
    );
    for (const object of objectsOf(inventory, staying)) pool.check(object);
    for (const part of kept.flatMap(({ index }) => index)) pool.check({ ...part, bucket: "content" });
  }
  const isIrregular = (row: number): boolean =>
    inventory.isStub(row) || inventory.kind(row) === "content" || isMarker(inventory, row);
  const base = {
    runs: added ? [...kept, added] : kept,
    lineage: live?.lineage ?? name,
    isPlain: !moving.some(isIrregular),
    resaves: isBackup ? resavesIn(inventory, blueprint.keeps) : undefined,
  };
  const shared = readsAll ? undefined : isBackup ? mirror?.sharesWith : head.image.objects > 0 && head.image;
  return {
    base,
    damagedBackups,
    allReadSince: shared ? Math.min(await allReadSince(ctx, head.store, site.bucket, shared), startedAt) : startedAt,
  };
}

/** Writes the runs' tables, now that the copying has given each pack its digest. */
export async function completeBase(
  pool: PoolWriter,
  { base }: CandidatePlan,
  results: readonly RangeResult[],
): Promise<Descriptor> {
  const digests = new Map(results.flatMap((result) => Object.entries(result.digests)));
  const withDigest = (span: TableSpan): TableSpan => {
    const sha256 = span.sha256 === DIGEST_PENDING ? digests.get(span.key) : span.sha256;
    if (sha256 === undefined) throw new AttemptDead(`${span.key} was not made.`);
    return { ...span, sha256 };
  };
  const source = new PinnedReader(pool.candidate.ctx, "content");
  const complete = async ({ objects, tableChanges = {}, ...run }: DraftRun): Promise<Run> => {
    if (objects) return { ...run, table: await pool.putTree("tableNode", TABLE_SHAPE, objects.map(withDigest)) };
    const changeLeaf = async ({ id }: TableSpan): Promise<TableSpan | undefined> => {
      const changed = tableChanges[id];
      return changed ? withDigest(changed) : undefined;
    };
    const job = { shape: TABLE_SHAPE, nodeKind: "tableNode", source, pool, changeLeaf } as const;
    return { ...run, table: await rewriteTree(job, run.table, Object.keys(tableChanges)) };
  };
  return { ...base, runs: await pMap(base.runs, complete) };
}
