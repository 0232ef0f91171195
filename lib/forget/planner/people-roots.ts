import { at } from "../../kernel/common/collections.ts";
import type { Inventory } from "../../storage/catalog/inventory.ts";
import type { Handle, HandleSet, Handles } from "../../storage/journal/handles.ts";
import { personRows, recordsNamed, rowsOfPeople } from "../../store/person-records/person-rows.ts";
import { revisionHandle, subjectIdOf } from "../../store/person-records/record.ts";
import { type Identifier, namesOf } from "../../store/person-records/spellings.ts";
import type { StoredRoots } from "../requests/roots.ts";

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

const passedOnMark = (inventory: Inventory, record: Handle): Handle => inventory.handles("passed-on", record);

/** The records for which these identifiers stood when an approver saw them. */
function shownRecords(inventory: Inventory, names: readonly Handle[], seen?: HandleSet): Handle[] {
  if (!seen?.size) return [];
  return recordsNamed(inventory, names).filter(
    (record) => seen.has(record) && !seen.has(passedOnMark(inventory, record)),
  );
}

/**
 * Marks for the records that the named identifiers used to stand for. A preview can include such an earlier owner for
 * another reason, such as a second name in the request. The marks become part of what is approved, so that a later pass
 * does not take the identifier to mean that person.
 */
export function passedOnMarks(inventory: Inventory, roots: StoredRoots, seen?: HandleSet): Handle[] {
  const { unaliases } = inventory.people;
  return (roots.subjects ?? []).flatMap((_, position) => {
    const names = namesAt(roots, position);
    const left = names.flatMap((name) => unaliases.of(name)).map(({ record }) => record);
    const bound = left.length > 0 ? shownRecords(inventory, names, seen) : [];
    return left.filter((record) => !bound.includes(record)).map((record) => passedOnMark(inventory, record));
  });
}

/**
 * For each of the roots' subjects, the rows of its records and its person. An identifier can pass to someone else, so
 * once an approver has `seen` a record of it, that one counts and no other.
 */
export function rowsOfNamedPeople(inventory: Inventory, roots: StoredRoots, seen?: HandleSet): number[][] {
  return (roots.subjects ?? []).map((_, position) => {
    const names = namesAt(roots, position);
    const shown = shownRecords(inventory, names, seen);
    return shown.length > 0 ? rowsOfPeople(inventory, shown) : personRows(inventory, names);
  });
}

/** What the roots bar, without the first records of identifiers that have since left their person. */
export function barredBy(inventory: Inventory, { barred, subjects = [] }: StoredRoots): Handle[] {
  return barred.filter((handle, index) => index >= subjects.length || !inventory.people.unaliases.has(handle));
}
