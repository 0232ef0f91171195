import type { Inventory } from "../../storage/catalog/inventory.ts";
import { isAttributionRow } from "../person-records/attribution-record.ts";

/**
 * Those of these deleted rows that can go, with their attributions. One cannot if it is held, or if something that stays
 * derives from it: a save that raced with the delete, or an import.
 */
export function dispensableRows(
  inventory: Inventory,
  deleted: readonly number[],
  isHeld: (row: number) => boolean = () => false,
): Set<number> {
  // An attribution says nothing without its data, and so goes with it.
  const stays = (row: number): boolean =>
    isHeld(row) || !(inventory.isDeleted(row) || isAttributionRow(inventory, row));
  const needed = inventory.closure([...inventory.cascade(deleted).keys()].filter(stays));
  // While its data stays, it is the only record of whom that data, and all that derives from it, is about.
  const attributesNeeded = (row: number): boolean =>
    isAttributionRow(inventory, row) &&
    inventory.needs(row).some((need) => needed.has(need) && inventory.isDeleted(need));
  return new Set(inventory.cascade(deleted.filter((row) => !needed.has(row) && !attributesNeeded(row))).keys());
}

/** The rows that a copy or a manifest of the store leaves out as deleted. Graft refuses a copy that lacks a dependency. */
export function deletedFromCopies(whole: Inventory): Set<number> {
  return whole.deleted.size === 0 ? new Set() : dispensableRows(whole, whole.rowsOf([...whole.deleted]));
}
