import { sum } from "../core/collections.ts";
import type { Graph } from "../image/graph.ts";
import type { Inventory } from "../image/inventory.ts";
import { opaqueRows } from "../image/unreadable.ts";
import type { Handle } from "../journal/handles.ts";
import type { Effect } from "../replacement/effect.ts";
import { isBookkeeping } from "./nameless.ts";
import { isPersonRow, isUnaliased } from "./person-rows.ts";
import { isSubjectRow } from "./record.ts";

export const OUTCOMES = ["erased", "partly", "held", "nothing-found", "already-erased"] as const;
export type PersonOutcome = (typeof OUTCOMES)[number];

/** What one pass does to one person. The counts are of revisions, without their own record and aliases. */
export interface PersonEffect {
  readonly removed: number;
  readonly held: number;
  /** What becomes of their own record. */
  readonly record: "removed" | "held" | "absent";
  /** Their other identifiers. */
  readonly aliases: readonly Handle[];
  /** Those of their identifiers that were no alias. Version 0.1 did not note them. */
  readonly ownNames?: readonly Handle[] | undefined;
  /** The handles of their own records. If the identifier changed hands, not those that it had when it was filed. */
  readonly records?: readonly Handle[] | undefined;
  /** An earlier request had erased them. */
  readonly wasErased?: boolean | undefined;
  /** The place of an earlier identifier in the request that stands for the same person. */
  readonly sameAs?: number | undefined;
}

/** What an effect does to each of the people whom its roots name. */
export function peopleEffects(
  inventory: Inventory,
  { reach, removed, people }: Effect,
  subjects: readonly Handle[],
  wasErased: (position: number) => boolean,
): PersonEffect[] {
  // An object whose records cannot be told may be theirs, so they are not erased while it stays.
  const opaque = opaqueRows(inventory).filter((row) => reach.has(row) && !removed.has(row));
  const firstAt = new Map<string, number>();
  return people.map((rows, position) => {
    const reached = [...inventory.cascade(rows).keys()];
    const own = reached.filter((row) => isSubjectRow(inventory, row));
    const data = reached.filter((row) => inventory.kind(row) === "revision" && !isBookkeeping(inventory, row));
    const gone = data.filter((row) => removed.has(row)).length;
    const person = rows
      .filter((row) => inventory.needs(row).length === 0)
      .sort()
      .join();
    const sameAs = firstAt.get(person);
    if (rows.length > 0 && sameAs === undefined) firstAt.set(person, position);
    const names = own.filter((row) => !isUnaliased(inventory, row)).map((row) => inventory.nameHandle(row));
    return {
      removed: gone,
      held: data.length - gone + opaque.length,
      record: own.length === 0 ? "absent" : own.every((row) => removed.has(row)) ? "removed" : "held",
      aliases: names.filter((name) => name !== subjects[position]),
      ownNames: own.filter((row) => inventory.needs(row).length === 0).map((row) => inventory.nameHandle(row)),
      records: own.filter((row) => isPersonRow(inventory, row)).map((row) => inventory.handle(row)),
      ...(own.length === 0 && wasErased(position) && { wasErased: true }),
      ...(sameAs !== undefined && { sameAs }),
    };
  });
}

/** What several passes, oldest first, did in all. */
export function joinPasses(passes: readonly PersonEffect[]): PersonEffect {
  const last = passes.at(-1)?.record ?? "absent";
  return {
    ...passes[0],
    removed: sum(passes, ({ removed }) => removed),
    held: passes.at(-1)?.held ?? 0,
    // A record that was held and is absent now has gone with another request.
    record: last === "absent" && passes.some(({ record }) => record !== "absent") ? "removed" : last,
    aliases: [...new Set(passes.flatMap(({ aliases }) => aliases))],
    records: [...new Set(passes.flatMap(({ records = [] }) => records))],
  };
}

export interface PersonSummary {
  readonly outcome: PersonOutcome;
  readonly removed: number;
  readonly held: number;
  readonly sameAs?: number | undefined;
}

function outcomeOf({ removed, held, record, wasErased }: PersonEffect): PersonOutcome {
  if (record === "held" || held > 0) return removed > 0 ? "partly" : "held";
  if (record === "removed") return "erased";
  return wasErased ? "already-erased" : "nothing-found";
}

/** One outcome from all the passes of a request, oldest first. */
export function summarize(passes: readonly PersonEffect[]): PersonSummary {
  const all = joinPasses(passes);
  const { removed, held, sameAs } = all;
  return { outcome: outcomeOf(all), removed, held, ...(sameAs !== undefined && { sameAs }) };
}

/** The removed revisions that are also about someone whom the roots do not reach, and how many such people there are. */
export function othersCaughtUp(
  graph: Graph,
  { reach, removed }: Pick<Effect, "reach" | "removed">,
): { people: number; rows: number[] } {
  const revisions = [...removed.keys()].filter((row) => graph.kind(row) === "revision");
  const others = [...graph.closure(revisions)].filter((row) => !reach.has(row) && isSubjectRow(graph, row));
  const theirs = graph.cascade(others);
  return {
    people: others.filter((row) => graph.needs(row).length === 0).length,
    rows: revisions.filter((row) => theirs.has(row)),
  };
}
