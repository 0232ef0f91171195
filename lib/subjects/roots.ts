import { at } from "../core/collections.ts";
import type { Inventory } from "../image/inventory.ts";
import type { Handle, HandleSet, Handles } from "../journal/handles.ts";
import type { StoredRoots } from "../requests/roots.ts";
import { personRows, recordsNamed, rowsOfPeople } from "./person-rows.ts";
import { revisionHandle, subjectIdOf } from "./record.ts";
import { type Identifier, namesOf } from "./spellings.ts";

/**
 * The roots that erase these people. Each identifier's first record is barred too, so that the preview covers it if a
 * worker is about to make it.
 */
export function subjectRoots(handles: Handles, people: readonly Identifier[]): StoredRoots {
  const names = people.map((identifier) => namesOf(handles, identifier));
  const firstRecord = ({ canonical }: Identifier): Handle =>
    revisionHandle(handles, { id: subjectIdOf(handles, canonical), admission: 1 });
  return {
    objects: [],
    names: [],
    barred: people.map(firstRecord),
    subjects: people.length > 0 ? names.map((each) => at(each, 0)) : undefined,
    spellings: names.some(({ length }) => length > 1) ? names.map((each) => each.slice(1)) : undefined,
  };
}

/** The handles of the identifier at a place among the roots' subjects, the canonical one first. */
export function namesAt({ subjects = [], spellings }: StoredRoots, position: number): Handle[] {
  return [at(subjects, position), ...(spellings?.[position] ?? [])];
}

/**
 * For each of the roots' subjects, the rows of its records and its person. An identifier can pass to someone else, so
 * once an approver has `seen` a record of it, that one counts and no other.
 */
export function namedPeople(inventory: Inventory, roots: StoredRoots, seen?: HandleSet): number[][] {
  return (roots.subjects ?? []).map((_, position) => {
    const names = namesAt(roots, position);
    const shown = seen?.size ? recordsNamed(inventory, names).filter((record) => seen.has(record)) : [];
    return shown.length > 0 ? rowsOfPeople(inventory, shown) : personRows(inventory, names);
  });
}

/** What the roots bar, without the first records of identifiers that have since left their person. */
export function barredBy(inventory: Inventory, { barred, subjects = [] }: StoredRoots): Handle[] {
  return barred.filter((handle, index) => index >= subjects.length || !inventory.people.unaliases.has(handle));
}
