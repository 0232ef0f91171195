import { at } from "../../kernel/common/collections.ts";
import { isPersonOwner, OWNER_BITS } from "../../storage/base/index-keys.ts";
import { FIELD } from "../../storage/catalog/catalog.ts";
import type { Inventory } from "../../storage/catalog/inventory.ts";
import { isSubjectRow } from "../../store/person-records/record.ts";

// A record's *owner* is the person whom it is about, or else the record at the root of what it derives from. Packs keep
// each owner's records together, so that erasing a person rewrites few of them. An owner is a few bits of a handle.
// The lowest says whether it is a person, and the listing of unattributed data trusts it when it is set.

const UNKNOWN = -1;
const VISITING = -2;

/** Gives the owner of any row. Those of a base keep the one that they have. */
export function ownersOf(inventory: Inventory): (row: number) => number {
  const owners = new Int32Array(inventory.length).fill(UNKNOWN);
  const ownerOfRoot = (row: number): number =>
    isSubjectRow(inventory, row)
      ? (inventory.number(row, FIELD.handle) % 2 ** OWNER_BITS) | 1
      : (inventory.number(row, FIELD.nameHandle) % 2 ** OWNER_BITS) & ~1;
  return (start) => {
    // With a stack of its own, since a chain of derivations can be longer than the call stack allows.
    for (const stack = owners[start] === UNKNOWN ? [start] : []; stack.length > 0; ) {
      const row = at(stack, stack.length - 1);
      if (owners[row] === UNKNOWN && (inventory.unloaded.has(row) || inventory.runOf(row) !== undefined)) {
        owners[row] = inventory.owners.get(row);
      } else if (owners[row] === UNKNOWN) {
        owners[row] = VISITING;
        for (const need of inventory.needs(row)) if (owners[need] === UNKNOWN) stack.push(need);
        continue;
      } else if (owners[row] === VISITING) {
        const inherited = inventory
          .needs(row)
          .map((need) => at(owners, need))
          .filter((owner) => owner >= 0);
        owners[row] = inherited.find(isPersonOwner) ?? inherited[0] ?? ownerOfRoot(row);
      }
      stack.pop();
    }
    return at(owners, start);
  };
}
