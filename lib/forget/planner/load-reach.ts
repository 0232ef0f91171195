import type { Reach } from "../../storage/catalog/graph.ts";
import type { Inventory } from "../../storage/catalog/inventory.ts";
import { sharesObject } from "../../storage/catalog/inventory.ts";
import type { Handle } from "../../storage/journal/handles.ts";
import type { Hold } from "../../storage/journal/holds.ts";
import type { Neighbourhood } from "../../store/access/neighbourhood.ts";
import { isAttributionRow } from "../../store/person-records/attribution-record.ts";
import { recordsNamed } from "../../store/person-records/person-rows.ts";
import { isSubjectRow } from "../../store/person-records/record.ts";
import type { Claim } from "./claim.ts";
import { startOfPass } from "./claim.ts";
import type { PlanningRule } from "./planning-rule.ts";
import { loadPrefixes } from "./prefix-roots.ts";

// In a large store a plan loads only the rows that the planner will look at. This file says which those are, so it must
// follow every change in what the planner reads. A test compares such plans with those made from the whole catalog.

const identifiersIn = ({ roots, heldNames }: Claim): Handle[] => [
  ...(roots.subjects ?? []),
  ...(roots.spellings?.flat() ?? []),
  ...heldNames,
];

async function loadRoots(around: Neighbourhood, claims: readonly Claim[]): Promise<void> {
  const handles = claims.flatMap(({ roots, heldBack = [] }) => [...roots.objects, ...roots.barred, ...heldBack]);
  await around.load(
    handles,
    claims.flatMap((claim) => [...claim.roots.names, ...identifiersIn(claim)]),
  );
  await loadPrefixes(
    around,
    claims.flatMap(({ roots, heldBack }) => (heldBack ? [] : (roots.prefixes ?? []))),
  );
  for (const { roots, heldBack } of claims) {
    if (roots.saved && !heldBack)
      await around.window.loadSavedBetween(roots.saved.from ?? -Infinity, roots.saved.before ?? Infinity);
  }
  await around.link();
}

/** The ids whose other revisions count: those that lose one, those around a unit, and the identifiers of merged people. */
function namesAround(
  rule: PlanningRule,
  inventory: Inventory,
  claims: readonly Claim[],
  reached: readonly number[],
): Handle[] {
  const units = new Set(reached.flatMap((row) => rule.unitOf(inventory, row) ?? []));
  const people = reached.filter((row) => isSubjectRow(inventory, row)).map((row) => inventory.handle(row));
  const members = inventory.people.merges.membersWith([
    ...people,
    ...recordsNamed(inventory, claims.flatMap(identifiersIn)),
  ]);
  return [
    ...reached.map((row) => inventory.nameHandle(row)),
    ...[...units].flatMap((unit) => rule.idsAround(unit)).map((id) => inventory.handles("id", id)),
    ...members.map(({ name }) => name),
  ];
}

/** A payload stays if a revision outside the reach has it. A large one is an object of its run, so there the run counts. */
function loadSharers({ inventory, window }: Neighbourhood, reach: Reach): Promise<void> {
  const isShared = (row: number): boolean => {
    const keepsPayload = (other: number): boolean =>
      inventory.kind(other) === "revision" &&
      !reach.has(other) &&
      (!inventory.isExternal(row) || sharesObject(inventory, row, other));
    return inventory.byContent.all(inventory.content(row)).some(keepsPayload);
  };
  const revisions = [...reach.keys()].filter((row) => inventory.kind(row) === "revision");
  const payloadOf = (row: number): string =>
    inventory.content(row) + (inventory.isExternal(row) ? inventory.runOf(row) : "");
  return window.loadSamePayloads([...new Map(revisions.map((row) => [payloadOf(row), row])).values()], isShared);
}

/**
 * An alias is held with its person and a link with its data, and those may be held for the sake of anything below them.
 * This loads all of that, and gives it together with the reached rows.
 */
async function loadKeepers(around: Neighbourhood, reached: readonly number[]): Promise<number[]> {
  const { inventory } = around;
  const keepersOf = (row: number): number[] => {
    if (isAttributionRow(inventory, row)) return inventory.needs(row).filter((need) => !isSubjectRow(inventory, need));
    return isSubjectRow(inventory, row) ? [...inventory.closure([row])] : [];
  };
  return [...(await around.descend(() => [...reached, ...reached.flatMap(keepersOf)])).keys()];
}

/**
 * A hold keeps what it covers and all that this needs. Whatever needs a reached row is reached too, so only the reached
 * rows' own ids and people can keep them, and the cost does not follow how much else is held.
 */
async function loadHolds(
  around: Neighbourhood,
  holds: readonly Hold[],
  claims: readonly Claim[],
  covered: readonly number[],
): Promise<void> {
  const { inventory } = around;
  const barsAbsent = claims.some(({ roots }) => inventory.rowsOf(roots.barred).length < roots.barred.length);
  const names = holds.flatMap((hold) =>
    hold.scope === "store" || (hold.scope === "id" ? !barsAbsent : hold.people) ? [] : hold.name,
  );
  const firstOwners = names.flatMap((name) => inventory.people.unaliases.of(name)[0]?.record ?? []);
  await around.load(firstOwners, names);
  if (!holds.some(({ scope }) => scope === "subject")) return;
  const identifiers = [...inventory.rowsNamed(names), ...inventory.rowsOf(firstOwners)].filter((row) =>
    isSubjectRow(inventory, row),
  );
  await around.ascend([...covered, ...identifiers]);
}

/** Loads all that planning these claims reads. Call it again after a late write. */
export async function loadReach(
  around: Neighbourhood,
  rule: PlanningRule,
  claims: readonly Claim[],
  holds: readonly Hold[],
): Promise<void> {
  const { inventory } = around;
  await loadRoots(around, claims);
  const seedsOf = (claim: Claim): number[] => {
    const { rows, people } = startOfPass(inventory, claim);
    const barred = inventory.rowsOf(inventory.people.merges.widen(claim.roots.barred));
    return [...rule.screenRoots(inventory, rows, claim.roots.barred).seeds, ...people.flat(), ...barred];
  };
  const reach = await around.descend(() => claims.flatMap(seedsOf));
  const reached = [...reach.keys()];
  await Promise.all([around.load([], namesAround(rule, inventory, claims, reached)), loadSharers(around, reach)]);
  if (holds.length > 0) await loadHolds(around, holds, claims, await loadKeepers(around, reached));
  // The rule can hold a unit too, and with it all that the unit needs.
  else if (reached.some((row) => rule.unitOf(inventory, row) !== undefined)) await loadKeepers(around, reached);
  await around.link();
}
