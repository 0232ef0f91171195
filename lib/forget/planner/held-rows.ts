import type { Inventory } from "../../storage/catalog/inventory.ts";
import { isBatchKey, mayHoldName, objectStubs, rowAtKey } from "../../storage/image/unreadable.ts";
import type { Hold } from "../../storage/journal/holds.ts";
import { holdOf, personRows, rowsOfPeople } from "../../store/person-records/person-rows.ts";
import type { BackupHolds } from "./backup-holds.ts";

/** The id of what keeps a row from being forgotten for now, if anything does. */
export type HeldBy = (row: number) => string | undefined;

/** The rows of the people on whom a hold was placed, whatever has become of their identifiers. */
export function heldPeople(inventory: Inventory, { name, people }: Hold & { scope: "id" | "subject" }): number[] {
  if (people) return rowsOfPeople(inventory, people);
  // A hold without `people` predates unaliases, so it was placed on the identifier's first owner.
  const [first] = inventory.people.unaliases.of(name);
  return first ? rowsOfPeople(inventory, [first.record]) : personRows(inventory, [name]);
}

/** A hold on a person covers all that erasing them would take, their selections and streams included. */
export function coveredRows(inventory: Inventory, hold: Hold & { scope: "id" | "subject" }): number[] {
  if (hold.scope === "id") return inventory.byName.all(hold.name);
  return [...inventory.cascade(heldPeople(inventory, hold)).keys()];
}

/** For the key of an object whose records cannot be told: a hold that may cover one of them. */
export function objectHolds(inventory: Inventory, holds: readonly Hold[]): (key: string) => string | undefined {
  const isMissing = (row: number): boolean => inventory.lost.has(row) || inventory.hasLostEdges(row);
  const tests = holds.map((hold): ((key: string) => boolean) => {
    if (hold.scope !== "id") return () => true;
    const kept = inventory.closure(coveredRows(inventory, hold));
    // What the id depends on is held too, and a part of that which is missing could lie anywhere.
    const missesSome = [...kept].some(isMissing);
    return (key) =>
      mayHoldName(key, hold.name) || (missesSome && isBatchKey(key)) || kept.has(rowAtKey(inventory, key) ?? -1);
  });
  return (key) => holds[tests.findIndex((covers) => covers(key))]?.id;
}

/**
 * Says which hold keeps each row. A hold also keeps the dependencies of what it covers, and a held person's aliases.
 */
export function heldRows(inventory: Inventory, holds: readonly Hold[], inBackup: BackupHolds = new Map()): HeldBy {
  const held = new Map<number, string>();
  for (const [handle, hold] of inBackup) for (const row of inventory.rowsOf([handle])) held.set(row, hold);
  for (const hold of holds) {
    if (hold.scope === "store") return () => hold.id;
    for (const row of inventory.closure(coveredRows(inventory, hold))) held.set(row, hold.id);
  }
  const unknown = holds.length > 0 ? [...objectStubs(inventory), ...inventory.obscuring] : [];
  const holdOnObject = objectHolds(inventory, unknown.length > 0 ? holds : []);
  for (const row of unknown) {
    const hold = holdOnObject(inventory.name(row));
    if (hold !== undefined) held.set(row, hold);
  }
  if (held.size === 0) return () => undefined;
  return (row) => holdOf(inventory, held, row);
}
