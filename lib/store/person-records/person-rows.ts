import type { Inventory } from "../../storage/catalog/inventory.ts";
import type { Handle } from "../../storage/journal/handles.ts";
import type { RecordHandles } from "../../storage/journal/people.ts";
import { isAttributionRow } from "./attribution-record.ts";
import { isSubjectRow } from "./record.ts";

// In the graph, an alias depends on its person, and merged people depend on one of their group. Following dependencies
// from any of these rows therefore leads to the row from which all the person's identifiers and data can be reached.

/** A person's own record, as opposed to an alias. */
export function isPersonRow(inventory: Inventory, row: number): boolean {
  if (!isSubjectRow(inventory, row)) return false;
  return inventory.needs(row).length === 0 || inventory.people.merges.groupOf(inventory.handle(row)).length > 0;
}

export const isUnaliased = (inventory: Inventory, row: number): boolean =>
  inventory.people.unaliases.has(inventory.handle(row));

/** The rows of these records and of the people behind them. A merge leads to them even if the record itself is lost. */
export function rowsOfPeople(inventory: Inventory, records: readonly Handle[]): number[] {
  return [...inventory.closure(inventory.rowsOf(inventory.people.merges.widen(records)))];
}

/** Those who were merged with these records and have no row. The store has lost them, and a backup may still have them. */
export function lostPartners(inventory: Inventory, records: readonly Handle[]): RecordHandles[] {
  return inventory.people.merges
    .membersWith(records)
    .filter(({ record }) => inventory.byHandle.first(record) === undefined);
}

/** The handles of every record that was made for one of these identifiers, those that were unaliased included. */
export function recordsNamed(inventory: Inventory, names: readonly Handle[]): Handle[] {
  const stored = inventory.rowsNamed(names).map((row) => inventory.handle(row));
  return [...new Set([...stored, ...names.flatMap((name) => inventory.people.merges.recordsNamed(name))])];
}

/** The rows of these identifiers, and of the people for whom they stand now. */
export function personRows(inventory: Inventory, names: readonly Handle[]): number[] {
  const current = recordsNamed(inventory, names).filter((record) => !inventory.people.unaliases.has(record));
  return rowsOfPeople(inventory, current);
}

/**
 * The id of the hold that keeps a row. An alias is held with its person, so that a later pass can still find them by
 * it. An attribution is held with the data that it attributes.
 */
export function holdOf(inventory: Inventory, held: ReadonlyMap<number, string>, row: number): string | undefined {
  const own = held.get(row);
  if (own !== undefined) return own;
  if (isAttributionRow(inventory, row)) {
    return held.get(inventory.needs(row).find((need) => !isSubjectRow(inventory, need)) ?? row);
  }
  const [person] = isSubjectRow(inventory, row) ? inventory.needs(row) : [];
  return person === undefined ? undefined : holdOf(inventory, held, person);
}
