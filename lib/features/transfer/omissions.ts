import { itemNameOf } from "../../forget/requests/named-item.ts";
import type { Inferred } from "../../kernel/common/inferred.ts";
import { failed } from "../../kernel/errors/errors.ts";
import type { Inventory } from "../../storage/catalog/inventory.ts";
import { unexportableRows } from "../../storage/catalog/stubs.ts";
import { deletedFromCopies } from "../../store/reads/deleted-rows.ts";
import { firstFew, inWords } from "./item-words.ts";
import type * as schemas from "./schemas.ts";

const MAX_NAMED = 1000;

/** What a copy does without: lost records, and all that needs one. A stream is one item. */
export type Omitted = Inferred<typeof schemas.omitted>;

/** The rows that a copy of the store can hold. Leaving out any that is not deleted takes `omitLost`. */
export function exportable(graph: Inventory, store: string, omitLost: boolean): { rows: number[]; omitted?: Omitted } {
  const deleted = deletedFromCopies(graph);
  const excluded = new Set(unexportableRows(graph).filter((row) => !deleted.has(row)));
  const rows = graph.rowsWhere((row) => !excluded.has(row) && !deleted.has(row));
  if (excluded.size === 0) return { rows };
  const itemOf = (row: number): string => (graph.kind(row) === "decision" ? graph.nameHandle(row) : graph.handle(row));
  const distinct = [...new Map(Array.from(excluded, (row) => [itemOf(row), row])).values()];
  const omitted = { count: distinct.length, items: distinct.slice(0, MAX_NAMED).map((row) => itemNameOf(graph, row)) };
  if (omitLost) return { rows, omitted };
  const names = firstFew(omitted.items.map(inWords), omitted.count);
  throw failed("lost", `A copy of store ${store} cannot hold what is lost, or needs something lost: ${names}.`, {
    next: "Restore a copy that has what is lost, or save it again. To write the rest, add --omit-lost.",
  });
}
