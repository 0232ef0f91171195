import pMap from "p-map";
import { at, sum } from "../../kernel/common/collections.ts";
import type { Context } from "../../kernel/ports/context.ts";
import { pin, pinJson, pinned, pinnedJson } from "../../storage/journal/pins.ts";
import { countOutcomes } from "./outcome-words.ts";
import { passCount } from "./passes.ts";
import { joinPasses, type PersonEffect, summarize } from "./person-outcome.ts";
import type { Blocker, Counts, Request, Result } from "./request.ts";

/** Keeps a request's row small, however many holds are released one by one. Each pass still has its own receipt. */
const MAX_RESULTS = 20;

/** What these passes together did to each person, if the request names any. */
async function joinPeople(
  ctx: Context,
  store: string,
  results: readonly Result[],
): Promise<PersonEffect[] | undefined> {
  const pins = results.flatMap(({ people }) => people ?? []);
  const passes = await pMap(pins, (people) => pinnedJson<PersonEffect[]>(ctx, store, people), { concurrency: 16 });
  return passes[0]?.map((_, position) => joinPasses(passes.map((pass) => at(pass, position))));
}

/** The `inputs` of these passes, one after the other. */
export async function inputPairsOf(ctx: Context, store: string, results: readonly Result[]): Promise<Buffer> {
  const passes = await Promise.all(results.flatMap(({ inputs }) => (inputs ? pinned(ctx, store, inputs) : [])));
  return passes.length === 1 ? at(passes, 0) : Buffer.concat(passes);
}

/** One result for a request's oldest passes. It keeps the first one's time and place, and what that held back. */
async function foldResults(ctx: Context, store: string, results: readonly Result[]): Promise<Result> {
  const last = at(results, results.length - 1);
  const total = (name: keyof Counts): number => sum(results, ({ counts }) => counts[name] ?? 0);
  const redacts = sum(results, ({ evidence }) => evidence?.redacts ?? 0);
  const first = at(results, 0);
  const spared = first.evidence?.spared ?? 0;
  const people = await joinPeople(ctx, store, results);
  const inputs = await inputPairsOf(ctx, store, results);
  return {
    ...first,
    pass: passCount({ results }),
    generation: last.generation,
    counts: {
      ...last.counts,
      revisions: total("revisions"),
      selections: total("selections"),
      streams: total("streams"),
      bytes: total("bytes"),
      orphans: total("orphans") || undefined,
      unreadable: total("unreadable") || undefined,
    },
    evidence: redacts + spared > 0 ? { redacts, spared } : undefined,
    people: people && (await pinJson(ctx, store, people)),
    peopleCounts: last.peopleCounts,
    inputs: inputs.length > 0 ? await pin(ctx, store, inputs) : undefined,
  };
}

/** A request's results with that of one more pass. */
export async function withPass(ctx: Context, request: Request, result: Result): Promise<Result[]> {
  const people = await joinPeople(ctx, request.store, [...request.results, result]);
  const peopleCounts = people && countOutcomes(people.map((person) => summarize([person])));
  const results = [...request.results, { ...result, pass: passCount(request) + 1, peopleCounts }];
  if (results.length <= MAX_RESULTS) return results;
  const recent = results.splice(1 - MAX_RESULTS);
  return [await foldResults(ctx, request.store, results), ...recent];
}

export function heldBlocker({ holds, keptBy, unfinished }: Pick<Result, "holds" | "keptBy" | "unfinished">): Blocker {
  return { code: "held", category: "conflict", holds, keptBy, unfinished };
}
