import pMap from "p-map";
import type { RangeTask } from "../../../workflows/cursor.ts";
import { at, sum } from "../../kernel/common/collections.ts";
import { borrow, giveBack } from "../../kernel/common/scratch.ts";
import type { Context } from "../../kernel/ports/context.ts";
import type { Pack } from "../../storage/base/descriptor.ts";
import { Catalog, FIELD } from "../../storage/catalog/catalog.ts";
import { type Located, recordSize } from "../../storage/catalog/entry.ts";
import { copyingPieces, type FetchPiece, fetchRecords } from "../../storage/catalog/fetch-records.ts";
import { type BlobAddress, isBlobIntact, isIntact } from "../../storage/catalog/records.ts";
import { type Lease, leased } from "../../storage/journal/lease.ts";
import {
  AttemptDead,
  type ByteSpan,
  Candidate,
  type CopyTask,
  type Job,
  type RangeResult,
} from "../candidate/candidate.ts";
import { copyVerified, putVerified } from "../candidate/verified-writes.ts";
import { storeOfRequest } from "../requests/request-id.ts";
import { rethrowNoted } from "./flow.ts";

function locate({ containers }: Job, block: Catalog, row: number): Located {
  const { bucket, key } = at(containers, block.number(row, FIELD.container));
  return Object.assign(block.entry(row), { bucket, key, offset: block.number(row, FIELD.offset) });
}

/** Fills memory with a pack's bytes, and returns the keys of the sources that did not give them. */
type Fill = (memory: Buffer) => Promise<string[]>;

function assembling(ctx: Context, entries: readonly Located[]): [size: number, fill: Fill] {
  const fill: Fill = async (memory) => {
    const records = await fetchRecords(ctx, entries, memory);
    return entries.filter((entry, index) => !isIntact(entry, at(records, index))).map(({ key }) => key);
  };
  return [sum(entries, recordSize), fill];
}

function trimming(ctx: Context, from: BlobAddress, spans: readonly ByteSpan[]): [size: number, fill: Fill] {
  let size = 0;
  const pieces = spans.map(([start, end]): FetchPiece => {
    size += end - start;
    return { start, end, place: size - (end - start), filled: 0 };
  });
  const fill: Fill = async (memory) => {
    const isWhole = await isBlobIntact(ctx, from, copyingPieces(pieces, memory));
    return isWhole && sum(pieces, ({ filled }) => filled) === size ? [] : [from.key];
  };
  return [size, fill];
}

async function buildRange(candidate: Candidate, job: Job, block: Catalog, lease: Lease): Promise<RangeResult> {
  const { ctx } = candidate;
  const packs: Record<number, Pack> = {};
  const suspects = new Set<string>();
  const notePack = (pack: number, key: string, { size, sha256 }: Pack): void => {
    packs[pack] = { key: candidate.pools(key) ? key : undefined, size, sha256 };
  };
  const write = async (pack: number, [size, fill]: [number, Fill]): Promise<void> => {
    const memory = borrow(size);
    for (const key of await fill(memory)) suspects.add(key);
    const key = candidate.packKey(pack);
    if (suspects.size === 0) notePack(pack, key, await putVerified(candidate, key, memory.subarray(0, size), lease));
    giveBack(memory);
  };
  let row = 0;
  const nextEntries = (length: number): Located[] => Array.from({ length }, () => locate(job, block, row++));
  for (const task of job.tasks) {
    if (task.kind === "assemble") await write(task.pack, assembling(ctx, nextEntries(task.rows)));
    if (task.kind === "trim") await write(task.pack, trimming(ctx, task.from, task.spans));
  }
  const verify = async (task: CopyTask & { kind: "keep" | "check" | "copy" }): Promise<void> => {
    const { from, pack } = task;
    const isKept = task.kind !== "copy";
    const isVerified = isKept ? await isBlobIntact(ctx, from) : await copyVerified(candidate, from, task.key, lease);
    if (!isVerified) suspects.add(from.key);
    else if (pack !== undefined) notePack(pack, isKept ? from.key : task.key, from);
  };
  const whole = job.tasks.filter((task) => task.kind !== "assemble" && task.kind !== "trim");
  await pMap(whole, verify, { concurrency: 4, stopOnError: false });
  return { packs, suspects: [...suspects] };
}

/** Builds and verifies one range of the candidate's packs and large payloads. A pack that it keeps is read too. */
export function copyRange(ctx: Context, { request, image, range }: RangeTask): Promise<void> {
  const store = storeOfRequest(request);
  return leased(ctx, store, async (lease) => {
    const candidate = await Candidate.open(ctx, store, image);
    if (!candidate) throw new AttemptDead("The attempt has ended.");
    // A late repeat must not write over a pack that has been verified.
    if (await candidate.find(`result-${range}`)) return;
    const { value: job, body } = await candidate.read(`job-${range}`);
    const result = await buildRange(candidate, job, new Catalog().appendBlock(body), lease);
    await candidate.write(`result-${range}`, result, lease);
  }).catch((error) => rethrowNoted(ctx, request, error));
}
