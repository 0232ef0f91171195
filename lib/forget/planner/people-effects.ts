import type { Graph } from "../../storage/catalog/graph.ts";
import type { Inventory } from "../../storage/catalog/inventory.ts";
import { opaqueRows } from "../../storage/image/unreadable.ts";
import type { Handle } from "../../storage/journal/handles.ts";
import { isBookkeeping } from "../../store/person-records/nameless.ts";
import { isPersonRow, isUnaliased } from "../../store/person-records/person-rows.ts";
import { isSubjectRow } from "../../store/person-records/record.ts";
import type { PersonEffect } from "../requests/person-outcome.ts";
import type { Effect } from "./effect.ts";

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
