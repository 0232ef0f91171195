import pMap from "p-map";
import type { Request, Search } from "../../forget/requests/request.ts";
import type { Searching, SearchProgress } from "../../forget/steps/search-steps.ts";
import { at } from "../../kernel/common/collections.ts";
import type { Context } from "../../kernel/ports/context.ts";
import { namesOf } from "../../store/person-records/spellings.ts";
import { finderFor, unspelled } from "./aliases.ts";
import { type Finding, pinFindings } from "./findings.ts";
import { type JobObject, MAX_JOBS } from "./jobs.ts";
import { findRound, jobFile, planRound, type Round, readRound, resultFile } from "./plan-round.ts";
import { type JobResult, runJob } from "./run-job.ts";
import { SearchFiles } from "./search-files.ts";
import { type StoredTerms, TERMS_FILE } from "./terms.ts";

// How far a search has got follows from its files alone, so each step can crash or repeat. A range of the Map stands for
// one job of one round.

async function conclude(
  files: SearchFiles,
  id: string,
  terms: StoredTerms["terms"],
  first: Round,
  findings: readonly Finding[],
): Promise<Search> {
  const { ctx, store, handles } = files;
  const people = terms.flatMap(({ person }) => (person ? at(namesOf(handles, person), 0) : []));
  const { records, bytes, deleted, aliases } = first;
  return {
    request: id,
    at: first.at,
    texts: terms.length - people.length,
    people: new Set(people).size,
    aliases: unspelled(aliases).length,
    records,
    bytes,
    deleted,
    ...(await pinFindings(ctx, store, findings, people)),
  };
}

async function advance(ctx: Context, request: Request): Promise<SearchProgress> {
  const files = await SearchFiles.of(ctx, request);
  const { value: stored } = await files.read<StoredTerms>(TERMS_FILE);
  const first = (await findRound(files, stored, 0)) ?? (await planRound(files, stored, 0));
  let findings: Finding[] = [];
  for (let number = 0, round = first; ; ) {
    const jobs = [...Array(round.jobs).keys()];
    const found = await pMap(jobs, (job) => files.find<JobResult>(resultFile(round, job)), { concurrency: 32 });
    const ranges = jobs.filter((job) => !found[job]).map((job) => number * MAX_JOBS + job);
    if (ranges.length > 0) return { ranges };
    const results = found.flatMap((file) => file?.value ?? []);
    findings = findings.concat(round.findings, ...results.map((result) => result.findings));
    const left = results.flatMap((result) => result.left);
    if (left.length === 0) return { search: await conclude(files, request.id, stored.terms, first, findings) };
    number++;
    round =
      (await findRound(files, stored, number)) ??
      (await planRound(files, stored, number, { aliases: first.aliases, left }));
  }
}

async function searchRange(ctx: Context, request: Request, range: number): Promise<void> {
  const files = await SearchFiles.of(ctx, request);
  const job = range % MAX_JOBS;
  const { value: stored } = await files.read<StoredTerms>(TERMS_FILE);
  const round = await readRound(files, stored, Math.floor(range / MAX_JOBS));
  if (await files.find(resultFile(round, job))) return;
  const { value: objects, body: rows } = await files.read<JobObject[]>(jobFile(round, job));
  const finder = finderFor(files.handles, stored.terms, round.aliases);
  await files.write(resultFile(round, job), await runJob(files, finder, { objects, rows }, round.image));
}

export const SEARCHING: Searching = {
  advance,
  searchRange,
  discard: async (ctx, request) => (await SearchFiles.of(ctx, request)).purge(),
};
