import type { Reference } from "../../kernel/graft/reference.ts";
import type { CatalogLeaf } from "../../storage/base/catalog-leaf.ts";
import { type Stretch, sharedIdStart } from "../../storage/base/choose-leaves.ts";
import { isPersonOwner } from "../../storage/base/index-keys.ts";
import { type Catalog, compareKeys, type SortKey } from "../../storage/catalog/catalog.ts";
import type { Inventory } from "../../storage/catalog/inventory.ts";
import type { Neighbourhood } from "../../store/access/neighbourhood.ts";
import { RESERVED_PREFIX } from "../../store/access/reserved.ts";
import { isSubjectRow } from "../../store/person-records/record.ts";

// A revision is *loose* if it derives from no person, so that no erasure reaches it.

const isUsersRevision = (catalog: Catalog, row: number): boolean =>
  catalog.kind(row) === "revision" && !catalog.names.startsWith(row, RESERVED_PREFIX);

function looseAmong(inventory: Inventory, isPersons: (row: number) => boolean): number[] {
  const attributed = inventory.cascade(inventory.rowsWhere(isPersons));
  return inventory.rowsWhere(
    (row) => isUsersRevision(inventory, row) && !attributed.has(row) && !inventory.isDeleted(row),
  );
}

export function looseRows(whole: Inventory): number[] {
  return looseAmong(whole, (row) => isSubjectRow(whole, row));
}

/** The rows that what is loaded so far does not show to derive from a person. */
function possiblyLoose(part: Inventory): number[] {
  const hasOwner = (row: number): boolean => part.unloaded.has(row) || part.runOf(row) !== undefined;
  return looseAmong(part, (row) => isSubjectRow(part, row) || (hasOwner(row) && isPersonOwner(part.owners.get(row))));
}

function unownedIn(stretch: Stretch): number {
  const start = sharedIdStart(stretch);
  return start === undefined || start.startsWith(RESERVED_PREFIX) ? 0 : (stretch.span.unowned ?? stretch.span.rows);
}

/** The first `count` loose rows after a revision, in order. It reads only leaves with rows that no person owns. */
export async function findLooseRows(
  around: Neighbourhood,
  after: Reference | undefined,
  count: number,
): Promise<number[]> {
  const { inventory, window } = around;
  const start: SortKey = ["revision", after?.id ?? "", after?.revision ?? ""];
  const isAhead = (catalog: Catalog, row: number): boolean => compareKeys(catalog.sortKey(row), start) > 0;
  const isCandidate = (leaf: CatalogLeaf, row: number): boolean =>
    !isPersonOwner(leaf.owner(row)) && isUsersRevision(leaf.rows, row) && isAhead(leaf.rows, row);
  const candidatesBefore = (until: SortKey | undefined): number[] =>
    possiblyLoose(inventory)
      .filter((row) => isAhead(inventory, row) && (!until || compareKeys(inventory.sortKey(row), until) < 0))
      .sort((a, b) => inventory.compare(a, b));
  for (let from = start; ; ) {
    const until = await window.search({ from, estimate: unownedIn, enough: count }, isCandidate);
    await around.link();
    // A candidate, or one of its sources, may have been attributed since it was packed.
    const candidates = candidatesBefore(until);
    await around.ascend(candidates.slice(0, count));
    if (candidatesBefore(until).length < candidates.length) await around.ascend(candidates);
    const rows = candidatesBefore(until).slice(0, count);
    if (rows.length === count || !until) return rows;
    from = until;
  }
}
