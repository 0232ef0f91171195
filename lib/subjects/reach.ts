import { sum } from "../core/collections.ts";
import type { Graph } from "../image/graph.ts";
import { opaqueRows } from "../image/unreadable.ts";
import type { Handle } from "../journal/handles.ts";
import type { Effect } from "../replacement/effect.ts";
import { isSubjectRow, personRows } from "./record.ts";

export const OUTCOMES = ["erased", "partly", "held", "nothing-found"] as const;
type PersonOutcome = (typeof OUTCOMES)[number];

/** What one pass does to one person. The counts are of revisions, without their own record and aliases. */
export interface PersonEffect {
  readonly removed: number;
  readonly held: number;
  /** What becomes of their own record. */
  readonly record: "removed" | "held" | "absent";
  /** Their other identifiers. */
  readonly aliases: readonly Handle[];
}

export function personEffect(graph: Graph, { reach, removed }: Effect, subject: Handle): PersonEffect {
  // Someone whom an earlier pass erased may have been readmitted, and a later pass does not reach them.
  const reached = [...graph.cascade(personRows(graph, [subject]).filter((row) => reach.has(row))).keys()];
  const own = new Set(reached.filter((row) => isSubjectRow(graph, row)));
  const data = reached.filter((row) => graph.kind(row) === "revision" && !own.has(row));
  const gone = data.filter((row) => removed.has(row)).length;
  // An object whose records cannot be told may be theirs, so they are not erased while it stays.
  const opaque = opaqueRows(graph).filter((row) => reach.has(row) && !removed.has(row));
  return {
    removed: gone,
    held: data.length - gone + opaque.length,
    record: own.size === 0 ? "absent" : [...own].every((row) => removed.has(row)) ? "removed" : "held",
    aliases: [...own].map((row) => graph.nameHandle(row)).filter((handle) => handle !== subject),
  };
}

/** What several passes, oldest first, did in all. */
export function joinPasses(passes: readonly PersonEffect[]): PersonEffect {
  return {
    removed: sum(passes, ({ removed }) => removed),
    held: passes.at(-1)?.held ?? 0,
    record: passes.findLast(({ record }) => record !== "absent")?.record ?? "absent",
    aliases: [...new Set(passes.flatMap(({ aliases }) => aliases))],
  };
}

export interface PersonSummary {
  readonly outcome: PersonOutcome;
  readonly removed: number;
  readonly held: number;
}

/** One outcome from all the passes of a request, oldest first. */
export function summarize(passes: readonly PersonEffect[]): PersonSummary {
  const removed = sum(passes, (pass) => pass.removed);
  const last = passes.at(-1);
  if (last && (last.record === "held" || last.held > 0))
    return { outcome: removed > 0 ? "partly" : "held", removed, held: last.held };
  return { outcome: passes.some(({ record }) => record !== "absent") ? "erased" : "nothing-found", removed, held: 0 };
}

/** The removed revisions that are also about someone whom the roots do not reach, and how many such people there are. */
export function othersCaughtUp(
  graph: Graph,
  { reach, removed }: Pick<Effect, "reach" | "removed">,
): { people: number; rows: number[] } {
  const revisions = [...removed.keys()].filter((row) => graph.kind(row) === "revision");
  const others = [...graph.closure(revisions)].filter((row) => !reach.has(row) && isSubjectRow(graph, row));
  const theirs = graph.cascade(others);
  return { people: others.length, rows: revisions.filter((row) => theirs.has(row)) };
}
