import { at } from "../../kernel/common/collections.ts";
import type { Inventory } from "../../storage/catalog/inventory.ts";
import type { Handle } from "../../storage/journal/handles.ts";
import type { Ending, Endings } from "../../store/person-records/endings.ts";
import { isUnaliased, lostPartners, recordsNamed } from "../../store/person-records/person-rows.ts";
import { isSubjectRow } from "../../store/person-records/record.ts";
import type { Claim } from "./claim.ts";
import type { Merge } from "./merge.ts";
import { namesAt } from "./people-roots.ts";

/** By the handle of an identifier, how a replacement ends its use. */
type Ended = Map<Handle, Ending>;

function noteEnding(ended: Ended, name: Handle, kind: Ending): void {
  if (ended.get(name) !== "erased" && !(kind === "released" && ended.has(name))) ended.set(name, kind);
}

export const isInUse = (inventory: Inventory, name: Handle): boolean =>
  inventory.byName.all(name).some((row) => !isUnaliased(inventory, row));

/** Whether an erasure before this one removed the person whom an identifier stood for. */
export function wasErased(endings: Endings, { roots }: Claim, position: number): boolean {
  return namesAt(roots, position).some((name) => endings.statusOf(name) === "erased");
}

/**
 * Ends the identifiers whose records are removed: as "erased" if the request names their person, else as "released".
 * Returns the handles of lost records that were merged with them, which need tombstones too.
 */
function endRemoved(inventory: Inventory, { effect }: Claim, ended: Ended): Handle[] {
  const named = inventory.cascade(effect.people.flat());
  const removed = [...effect.removed.keys()].filter((row) => isSubjectRow(inventory, row));
  const lost: Handle[] = [];
  for (const kind of ["erased", "released"] as const) {
    const rows = removed.filter((row) => named.has(row) === (kind === "erased"));
    for (const row of rows) if (!isUnaliased(inventory, row)) noteEnding(ended, inventory.nameHandle(row), kind);
    const records = rows.map((row) => inventory.handle(row));
    for (const { record, name } of lostPartners(inventory, records)) {
      lost.push(record);
      if (!inventory.people.unaliases.has(record)) noteEnding(ended, name, kind);
    }
  }
  return lost;
}

/**
 * The unused identifiers of people who were merged with a lost person. They are barred too, or a save could recreate
 * their old record.
 */
function namesOfLostPartners(inventory: Inventory, endings: Endings, names: readonly Handle[]): Handle[] {
  const records = recordsNamed(inventory, names).filter((record) => endings.mayReturn(record));
  return lostPartners(inventory, records)
    .filter(({ record, name }) => endings.mayReturn(record) && !isInUse(inventory, name))
    .map(({ name }) => name)
    .filter((name) => endings.statusOf(name) === "unknown");
}

/** Ends the identifiers that the request names and that have no record under their canonical spelling. */
function endNamed(inventory: Inventory, endings: Endings, claim: Claim, ended: Ended): void {
  const { roots, effect, order } = claim;
  for (const [position, rows] of effect.people.entries()) {
    const names = namesAt(roots, position);
    const name = at(names, 0);
    const hasLeftPerson = inventory.rowsNamed(names).some((row) => isUnaliased(inventory, row) && rows.includes(row));
    const status = endings.statusOf(name, roots.barred[position]);
    if (isInUse(inventory, name) || hasLeftPerson || status === "erased") continue;
    if (rows.length > 0) {
      if (rows.every((row) => effect.removed.has(row))) noteEnding(ended, name, "erased");
    } else if (!order.results?.length) {
      if (wasErased(endings, claim, position)) noteEnding(ended, name, "erased");
      else if (status === "unknown") {
        for (const each of [name, ...namesOfLostPartners(inventory, endings, names)])
          noteEnding(ended, each, "not-found");
      }
    }
  }
}

/**
 * Marks as erased the people whom an earlier pass held back, if a Forget that did not name them has removed them since.
 */
function endOvertaken(inventory: Inventory, endings: Endings, { heldNames }: Claim, ended: Ended): void {
  for (const name of heldNames) {
    const hasChangedHands = inventory.people.unaliases.of(name).length > 0;
    if (endings.last(name).kind === "released" && !isInUse(inventory, name) && !hasChangedHands)
      noteEnding(ended, name, "erased");
  }
}

/** Ends the identifiers whose records a past Forget reaches only in a copy. One that is in use again is left alone. */
function endLeftOut(inventory: Inventory, endings: Endings, { leftOutPeople }: Merge, ended: Ended): void {
  for (const { name, isNamed } of leftOutPeople) {
    if (isInUse(inventory, name)) continue;
    const status = endings.statusOf(name);
    if (isNamed && status !== "erased") noteEnding(ended, name, "erased");
    else if (!isNamed && status === "unknown") noteEnding(ended, name, "released");
  }
}

/** The tombstones that say what a replacement makes of people's identifiers. */
export function peopleTombstones(
  inventory: Inventory,
  endings: Endings,
  claims: readonly Claim[],
  merge?: Merge,
): Handle[] {
  const ended: Ended = new Map();
  const lost = claims.flatMap((claim) => endRemoved(inventory, claim, ended));
  for (const claim of claims) {
    endNamed(inventory, endings, claim, ended);
    endOvertaken(inventory, endings, claim, ended);
  }
  if (merge) endLeftOut(inventory, endings, merge, ended);
  return [...lost, ...Array.from(ended, ([name, kind]) => endings.next(name, kind))];
}

/**
 * The identifiers that a copy has an old record of, and that are in use again. A tombstone on such a name would read as
 * "erased" if the store lost the new record, so only the old record gets one.
 */
export function namesInUseAgain(inventory: Inventory, merge: Merge | undefined): Set<Handle> {
  return new Set(merge?.leftOutPeople.map(({ name }) => name).filter((name) => isInUse(inventory, name)));
}
