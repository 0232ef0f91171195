import pMap from "p-map";
import type { RangeTask } from "../../../workflows/cursor.ts";
import { at, sum } from "../../kernel/common/collections.ts";
import type { Digest } from "../../kernel/common/digest.ts";
import { borrow, giveBack } from "../../kernel/common/scratch.ts";
import type { Context } from "../../kernel/ports/context.ts";
import type { ByteSpan } from "../../storage/base/pack-table.ts";
import { Catalog, FIELD } from "../../storage/catalog/catalog.ts";
import { type Located, recordSize } from "../../storage/catalog/entry.ts";
import { copyingPieces, type FetchPiece, fetchRecords } from "../../storage/catalog/fetch-records.ts";
import { type BlobAddress, isBlobIntact, isIntact } from "../../storage/catalog/records.ts";
import { type Lease, leased } from "../../storage/journal/lease.ts";
import { AttemptDead, Candidate, type CopyTask, type Job, type RangeResult } from "../candidate/candidate.ts";
import { copyVerified, putVerified } from "../candidate/verified-writes.ts";
import { storeOfRequest } from "../requests/request-id.ts";
import { rethrowNoted } from "./flow.ts";

/** A process that runs every step copies several ranges at once, and answers saves in between. */
const parallelObjects = ({ runsEveryStep }: Context): number => (runsEveryStep ? 4 : 8);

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
  const concurrency = parallelObjects(ctx);
  const digests: Record<string, Digest> = {};
  const suspects = new Set<string>();
  /** `sizes` has each pack's key and size, in the order in which `fill` lays them out. */
  const write = async ([size, fill]: [number, Fill], sizes: readonly (readonly [string, number])[]): Promise<void> => {
    const memory = borrow(size);
    for (const key of await fill(memory)) suspects.add(key);
    let end = 0;
    const packs = sizes.map(([key, length]) => {
      end += length;
      return { key, bytes: memory.subarray(end - length, end) };
    });
    const put = async ({ key, bytes }: (typeof packs)[number]): Promise<void> => {
      digests[key] = (await putVerified(candidate, key, bytes, lease)).sha256;
    };
    if (suspects.size === 0) await pMap(packs, put, { concurrency, stopOnError: false });
    giveBack(memory);
  };
  let row = 0;
  const run = async (task: CopyTask): Promise<void> => {
    if (task.kind === "assemble") {
      const packs = task.packs.map(({ key, rows }) => ({
        key,
        entries: Array.from({ length: rows }, () => locate(job, block, row++)),
      }));
      const sizes = packs.map(({ key, entries }) => [key, sum(entries, recordSize)] as const);
      return write(
        assembling(
          ctx,
          packs.flatMap(({ entries }) => entries),
        ),
        sizes,
      );
    }
    if (task.kind === "trim") {
      const [size, fill] = trimming(ctx, task.from, task.spans);
      return write([size, fill], [[task.key, size]]);
    }
    const isVerified =
      task.kind === "check"
        ? await isBlobIntact(ctx, task.from)
        : await copyVerified(candidate, task.from, task.key, lease);
    if (!isVerified) suspects.add(task.from.key);
  };
  // Tasks that hold a large pack in memory run one at a time.
  const isLarge = (task: CopyTask): boolean =>
    task.kind === "assemble" || (task.kind === "trim" && task.from.size * concurrency > ctx.tuning.packBytes);
  for (const task of job.tasks.filter(isLarge)) await run(task);
  await pMap(
    job.tasks.filter((task) => !isLarge(task)),
    run,
    { concurrency, stopOnError: false },
  );
  return { digests, suspects: [...suspects] };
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
