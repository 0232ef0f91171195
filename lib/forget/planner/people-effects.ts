import { at, groupBy } from "../../kernel/common/collections.ts";
import type { Clock } from "../../kernel/ports/context.ts";
import { takingTurns } from "../../kernel/ports/turns.ts";
import type { Graph } from "../../storage/catalog/graph.ts";
import type { Inventory } from "../../storage/catalog/inventory.ts";
import { opaqueRows } from "../../storage/image/unreadable.ts";
import type { Handle } from "../../storage/journal/handles.ts";
import { isBookkeeping } from "../../store/person-records/nameless.ts";
import { isPersonRow, isUnaliased } from "../../store/person-records/person-rows.ts";
import { isSubjectRow } from "../../store/person-records/record.ts";
import type { PersonEffect } from "../requests/person-outcome.ts";
import { countReach } from "./count-reach.ts";
import type { Effect } from "./effect.ts";

/** Gives the people's records and aliases that some rows reach, without a walk through their data. */
function subjectFinder(graph: Graph, reached: readonly number[]): (seeds: readonly number[]) => number[] {
  const leading = [...graph.closure(reached.filter((row) => isSubjectRow(graph, row)))].sort((a, b) => a - b);
  const edges = leading.flatMap((row) => graph.needs(row).map((need) => ({ row, need })));
  const edgesTo = groupBy(edges, ({ need }) => need);
  return (seeds) => {
    const found = new Set(seeds);
    for (const need of found) for (const { row } of edgesTo.get(need) ?? []) found.add(row);
    return [...found].filter((row) => isSubjectRow(graph, row));
  };
}

/** What an effect does to each of the people whom its roots name. */
export async function peopleEffects(
  clock: Clock,
  inventory: Inventory,
  { reach, removed, people }: Effect,
  subjects: readonly Handle[],
  wasErased: (position: number) => boolean,
): Promise<PersonEffect[]> {
  // An object whose records cannot be told may be theirs, so they are not erased while it stays.
  const opaque = opaqueRows(inventory).filter((row) => reach.has(row) && !removed.has(row));
  const reached = [...inventory.cascade(people.flat()).keys()];
  const isData = (row: number): boolean => inventory.kind(row) === "revision" && !isBookkeeping(inventory, row);
  const [gone = [], kept = []] = await countReach(
    inventory,
    reached,
    people,
    [(row) => removed.has(row) && isData(row), (row) => !removed.has(row) && isData(row)],
    takingTurns(clock),
  );
  const subjectsFrom = subjectFinder(inventory, reached);
  const firstAt = new Map<string, number>();
  return people.map((rows, position) => {
    const own = subjectsFrom(rows);
    const person = rows
      .filter((row) => inventory.needs(row).length === 0)
      .sort()
      .join();
    const sameAs = firstAt.get(person);
    if (rows.length > 0 && sameAs === undefined) firstAt.set(person, position);
    const names = own.filter((row) => !isUnaliased(inventory, row)).map((row) => inventory.nameHandle(row));
    return {
      removed: at(gone, position),
      held: at(kept, position) + opaque.length,
      record: own.length === 0 ? "absent" : own.every((row) => removed.has(row)) ? "removed" : "held",
      aliases: names.filter((name) => name !== subjects[position]),
      ownNames: own.filter((row) => inventory.needs(row).length === 0).map((row) => inventory.nameHandle(row)),
      records: own.filter((row) => isPersonRow(inventory, row)).map((row) => inventory.handle(row)),
      ...(own.length === 0 && wasErased(position) && { wasErased: true }),
      ...(sameAs !== undefined && { sameAs }),
    };
  });
}

/**
 * The reached revisions that are also about someone whom the roots do not reach, and how many such people there are.
 * Held ones count, because they go on release with no further approval.
 */
export function othersCaughtUp(graph: Graph, reach: Effect["reach"]): { people: number; rows: number[] } {
  const revisions = [...reach.keys()].filter((row) => graph.kind(row) === "revision");
  const others = [...graph.closure(revisions)].filter((row) => !reach.has(row) && isSubjectRow(graph, row));
  const theirs = graph.cascade(others);
  return {
    people: others.filter((row) => graph.needs(row).length === 0).length,
    rows: revisions.filter((row) => theirs.has(row)),
  };
}
