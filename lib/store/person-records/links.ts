import type { Context } from "../../kernel/ports/context.ts";
import type { Inventory } from "../../storage/catalog/inventory.ts";
import type { JournalEntry } from "../../storage/journal/entry.ts";
import { type PeopleChanges, peopleChangesOf } from "../../storage/journal/people.ts";
import { isAttributionRow } from "./attribution-record.ts";
import { isSubjectRow } from "./record.ts";

// Adds merges and attributions to an inventory as extra edges, which no document has. Plans, holds, listings and
// exports then follow them like any dependency. The next catalog keeps these edges, which is safe because neither can
// be undone.

function addNeeds(inventory: Inventory, row: number, wanted: readonly number[]): void {
  const needs = inventory.needs(row);
  const lacking = wanted.filter((need) => !needs.includes(need));
  if (lacking.length > 0) inventory.setNeeds(row, [...needs, ...lacking]);
}

/**
 * Makes merged people depend on the one with the lowest handle. Every copy picks the same one, so no cycle can arise.
 */
function linkMerged(inventory: Inventory, records: readonly string[]): void {
  const [first, ...others] = inventory.rowsOf([...records].sort()).filter((row) => !inventory.lost.has(row));
  if (first === undefined) return;
  for (const row of others) if (inventory.needs(row)[0] !== first) inventory.setNeeds(row, [first]);
}

function linkAttributed(inventory: Inventory, link: number): void {
  const needs = inventory.needs(link);
  const people = needs.filter((need) => isSubjectRow(inventory, need));
  const targets = needs.filter((need) => !people.includes(need) && !inventory.lost.has(need));
  for (const target of targets) addNeeds(inventory, target, people);
}

/** Adds the edges that concern these rows, or all of them. */
export function linkPeople(inventory: Inventory, people: PeopleChanges, rows?: readonly number[]): void {
  const { merges } = people;
  inventory.people = people;
  const isLinking = (row: number): boolean =>
    isAttributionRow(inventory, row) || (merges.changes > 0 && isSubjectRow(inventory, row));
  const linked = new Set<unknown>();
  for (const row of rows?.filter(isLinking) ?? inventory.rowsWhere(isLinking)) {
    if (isAttributionRow(inventory, row)) linkAttributed(inventory, row);
    const group = merges.groupOf(inventory.handle(row));
    if (group.length === 0 || linked.has(group)) continue;
    linked.add(group);
    linkMerged(
      inventory,
      group.map(({ record }) => record),
    );
  }
  inventory.linkedMerges = merges.changes;
}

export async function withLinks(ctx: Context, head: JournalEntry, inventory: Inventory): Promise<Inventory> {
  linkPeople(inventory, await peopleChangesOf(ctx, head));
  return inventory;
}

export function havePeopleChanged(inventory: Inventory, { merges, unaliases }: PeopleChanges): boolean {
  return merges.changes !== inventory.linkedMerges || unaliases !== inventory.people.unaliases;
}

/** Adds the edges that follow from rows that came late, and from merges since the inventory was linked. */
export function linkLate(inventory: Inventory, people: PeopleChanges, late: readonly number[]): void {
  const hasMerged = people.merges.changes !== inventory.linkedMerges;
  // A late record can fill an older row, such as a lost one. A link that was read before may point at that row.
  const hasFilledOlderRow = late.some((row) => row < inventory.length - late.length);
  linkPeople(inventory, people, hasMerged || hasFilledOlderRow ? undefined : late);
}
