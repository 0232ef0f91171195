import type { Inventory } from "../../storage/catalog/inventory.ts";
import { isAttributionRow } from "../../store/person-records/attribution-record.ts";
import { dispensableRows } from "../../store/reads/deleted-rows.ts";
import type { StoredRoots } from "../requests/roots.ts";
import type { Effect } from "./effect.ts";
import { planEffect } from "./effect.ts";
import type { HeldBy } from "./held-rows.ts";
import type { PlanningRule } from "./planning-rule.ts";

/**
 * The effect of a pass that removes deleted items. It takes nothing that is not deleted, so it keeps each item that has
 * since been held or depended on. Such an item stays deleted, and a later pass tries again.
 */
export function planDeleted(rule: PlanningRule, inventory: Inventory, roots: StoredRoots, heldBy: HeldBy): Effect {
  const handles = roots.objects.filter((handle) => inventory.deleted.has(handle));
  const rows = inventory.rowsOf(handles);
  const dispensable = dispensableRows(inventory, rows, (row) => heldBy(row) !== undefined);
  const free = rows.filter((row) => dispensable.has(row));
  return {
    ...planEffect(rule, inventory, roots, heldBy, { rows: free, people: [] }),
    // The store has lost these, but a backup may have them.
    absent: handles.filter((handle) => inventory.byHandle.first(handle) === undefined),
    kept: rows.filter((row) => !dispensable.has(row) && !isAttributionRow(inventory, row)).length,
  };
}
