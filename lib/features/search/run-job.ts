import { createHash } from "node:crypto";
import pMap from "p-map";
import { sha256 } from "../../kernel/common/digest.ts";
import { borrow, giveBack } from "../../kernel/common/scratch.ts";
import { MINUTE } from "../../kernel/common/time.ts";
import { takingTurns } from "../../kernel/ports/turns.ts";
import { enter } from "../../storage/journal/gate.ts";
import type { Handle } from "../../storage/journal/handles.ts";
import type { Finding } from "./findings.ts";
import { type Job, type JobObject, JobRow } from "./jobs.ts";
import type { SearchFiles } from "./search-files.ts";
import { findingOf, isIntactIn, searchRecords, searchRemains } from "./search-records.ts";
import type { Finder } from "./text/finder.ts";
import { StreamedSearch } from "./text/payload-search.ts";

/** After this a task starts no further object, which leaves it ten of a Lambda's fifteen minutes to end. */
const JOB_MILLISECONDS = 5 * MINUTE;
const BYTES_PER_TURN = 2 ** 22;

export interface JobResult {
  readonly findings: readonly Finding[];
  /** The records that the next round must search: there was no time for them, or a replacement has moved them. */
  readonly left: readonly Handle[];
}

interface ObjectResult {
  readonly findings: Finding[];
  /** The rows whose bytes were missing or changed. */
  readonly failed: readonly JobRow[];
}

class JobRun {
  readonly #files: SearchFiles;
  readonly #finder: Finder;
  readonly #worked: (bytes: number) => Promise<void>;

  constructor(files: SearchFiles, finder: Finder) {
    this.#files = files;
    this.#finder = finder;
    this.#worked = takingTurns(files.ctx.clock, BYTES_PER_TURN);
  }

  async searchLargePayload({ key, content }: JobObject, rows: JobRow[]): Promise<ObjectResult> {
    const { ctx, handles } = this.#files;
    const [search, hash] = [new StreamedSearch(this.#finder), createHash("sha256")];
    const isPresent = await ctx.content.scan(key, (chunk) => {
      hash.update(chunk);
      search.add(chunk);
    });
    const isIntact = isPresent && handles("content", hash.digest("hex")) === content;
    const { terms, unread } = search.end();
    const findings = rows.flatMap((row) => findingOf(row, { terms, unread: isIntact ? unread : "damaged" }));
    return { findings, failed: isIntact ? [] : rows };
  }

  async searchContainer({ key, size, sha256: digest }: JobObject, rows: JobRow[]): Promise<ObjectResult> {
    const { ctx, handles } = this.#files;
    const memory = borrow(size);
    let filled = 0;
    await ctx.content.scan(key, (chunk, offset) => {
      if (offset < size) filled = offset + chunk.copy(memory, offset, 0, size - offset);
    });
    const bytes = memory.subarray(0, filled);
    const isWhole = digest !== undefined && sha256(bytes) === digest;
    const failed = new Set(isWhole ? [] : rows.filter((row) => row.end > filled || !isIntactIn(bytes, row, handles)));
    const findings = [...failed].flatMap((row) => searchRemains(this.#finder, bytes, row));
    const intact = failed.size > 0 ? rows.filter((row) => !failed.has(row)) : rows;
    for (const stretch of searchRecords(this.#finder, bytes, intact)) {
      findings.push(...stretch.findings);
      await this.#worked(stretch.bytes);
    }
    giveBack(memory);
    return { findings, failed: [...failed] };
  }
}

/** Reads, verifies and searches a job's objects. `image` is the one from which the job was planned. */
export async function runJob(files: SearchFiles, finder: Finder, job: Job, image: string): Promise<JobResult> {
  const { ctx, store } = files;
  const run = new JobRun(files, finder);
  const deadline = ctx.clock.now() + JOB_MILLISECONDS;
  const late: Handle[] = [];
  let nextRow = 0;
  const search = async (object: JobObject, index: number): Promise<ObjectResult[]> => {
    const rows = Array.from({ length: object.rows }, () => new JobRow(job.rows, nextRow++));
    if (index > 0 && ctx.clock.now() > deadline) {
      for (const { handle } of rows) late.push(handle);
      return [];
    }
    return [await (object.content ? run.searchLargePayload(object, rows) : run.searchContainer(object, rows))];
  };
  const results = (await pMap(job.objects, search, { concurrency: ctx.runsEveryStep ? 2 : 16 })).flat();
  // What is missing from an image that no longer serves is not damaged. It was disposed of, and may lie elsewhere now.
  const wasReplaced = (await enter(ctx, store)).image.name !== image;
  const moved = new Set(wasReplaced ? results.flatMap(({ failed }) => failed.map(({ handle }) => handle)) : []);
  const findings = results.flatMap((result) => result.findings).filter(({ key }) => !moved.has(key));
  return { findings, left: [...late, ...moved] };
}
