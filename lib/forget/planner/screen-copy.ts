import type { Context } from "../../kernel/ports/context.ts";
import type { Inventory } from "../../storage/catalog/inventory.ts";
import { objectStubs } from "../../storage/image/unreadable.ts";
import type { JournalEntry } from "../../storage/journal/entry.ts";
import type { Hold } from "../../storage/journal/holds.ts";
import type { Tombstones } from "../../storage/journal/tombstones.ts";
import type { Endings } from "../../store/person-records/endings.ts";
import { linkPeople } from "../../store/person-records/links.ts";
import { isUnaliased, lostPartners } from "../../store/person-records/person-rows.ts";
import { isFirstAdmission, isSubjectRow } from "../../store/person-records/record.ts";
import type { Request, Taken } from "../requests/request.ts";
import { type HeldBy, heldRows } from "./held-rows.ts";
import { type PastEffect, pastEffects } from "./past-forgets.ts";
import type { PlanningRule } from "./planning-rule.ts";

export interface Rules {
  readonly planning: PlanningRule;
  readonly head: JournalEntry;
  readonly holds: readonly Hold[];
  readonly isTombstoned: Tombstones | undefined;
  readonly endings: Endings;
  forgets(): Promise<readonly Request[]>;
}

/** What the store's Forgets make of another copy of it. All are rows of that copy. */
export interface Screening {
  /** The rows that must not be taken in. */
  readonly excluded: ReadonlySet<number>;
  /** The excluded rows that the store does not have. */
  readonly forgotten: number[];
  /** The forgotten rows that no tombstone names yet. */
  readonly newlyFound: number[];
  /** A Forget reaches them, but a hold keeps them. */
  readonly held: number[];
  /** A Forget reaches them, they stay in the store, and no request is going to take them. */
  readonly lingering: number[];
  /** The records of people whom an erasure named, and their aliases. */
  readonly named: ReadonlySet<number>;
  /** The units among the newly found, each with the reason that its Forget gave, if any. */
  readonly removedUnits: Map<string, string | undefined>;
}

/**
 * Says which hold keeps each row of a copy. A row is held if a hold covers it in the copy's graph, or in the store's.
 */
function holdsOnCopy(live: Inventory, copy: Inventory, holds: readonly Hold[]): HeldBy {
  const [inCopy, inStore] = [heldRows(copy, holds), heldRows(live, holds)];
  const held = new Map<number, string>();
  for (const row of holds.length > 0 ? copy.rows() : []) {
    const twin = live.byHandle.match(copy, row);
    const hold = twin === undefined ? undefined : inStore(twin);
    if (hold !== undefined) held.set(row, hold);
  }
  for (const [row, hold] of held) for (const need of copy.needs(row)) if (!held.has(need)) held.set(need, hold);
  return (row) => inCopy(row) ?? held.get(row);
}

/**
 * Whether a live row was saved again after a Forget. The record of a person whom the Forget erased never counts as
 * newer.
 */
function isNewer(live: Inventory, row: number, { at, roots }: PastEffect): boolean {
  return live.clockTime(row) > at && !(roots.subjects && isSubjectRow(live, row));
}

/**
 * Finds what a copy holds that the store has forgotten, by tombstones and by the roots of past Forgets. `taken` is
 * given only for the store's own copies, and only those are screened by roots.
 */
export async function screenCopy(
  ctx: Context,
  live: Inventory,
  copy: Inventory,
  taken: Taken | undefined,
  { planning, head, holds, isTombstoned, endings, forgets }: Rules,
): Promise<Screening> {
  linkPeople(copy, live.people);
  const twinOf = (row: number): number | undefined => live.byHandle.match(copy, row);
  const isLive = (row: number): boolean => !live.lost.has(twinOf(row) ?? -1) && twinOf(row) !== undefined;
  // If a hold covered a barred person, their first record has no tombstone. A copy of unknown age must not bring it
  // back.
  const isBarred = (row: number): boolean =>
    isSubjectRow(copy, row) &&
    twinOf(row) === undefined &&
    endings.last(copy.nameHandle(row)).count > 0 &&
    isFirstAdmission(copy, row) &&
    !isUnaliased(copy, row);
  const tombstoned = isTombstoned
    ? copy.rowsWhere((row) => isTombstoned(copy.handle(row)) || (taken === undefined && isBarred(row)))
    : [];
  // An erasure that found nobody, because the store had lost them, named them all the same.
  const isErased = (row: number): boolean =>
    isSubjectRow(copy, row) && endings.statusOf(copy.nameHandle(row)) !== "unknown" && !isUnaliased(copy, row);
  const erased = tombstoned.filter(isErased);
  // It also meant those who were merged with them, and whom the store had lost too.
  const erasedRecords = erased.map((row) => copy.handle(row));
  const partners = copy.rowsOf(lostPartners(live, erasedRecords).map(({ record }) => record));
  for (const row of partners) erased.push(row);
  const buried = copy.cascade([...tombstoned, ...partners]);
  const excluded = new Set(buried.keys());
  const lingering = new Set([...excluded].filter((row) => isLive(row) && copy.kind(row) === "revision"));
  const held = new Set<number>();
  const removedUnits = new Map<string, string | undefined>();
  const bringsMore = taken !== undefined && copy.rowsWhere((row) => !buried.has(row) && !isLive(row)).length > 0;
  const past = bringsMore ? await forgets() : [];
  const heldBy = bringsMore && past.length > 0 ? holdsOnCopy(live, copy, holds) : undefined;
  const objects = new Set(heldBy ? objectStubs(copy) : []);
  for (const effect of taken && heldBy ? await pastEffects(ctx, head.store, past, copy, taken, heldBy) : []) {
    for (const row of effect.people.flat()) erased.push(row);
    for (const row of effect.reach.keys()) {
      if (buried.has(row) || objects.has(row)) continue;
      const goes = effect.removed.has(row);
      const twin = isLive(row) ? twinOf(row) : undefined;
      if (twin === undefined) (goes ? excluded : held).add(row);
      const stays = twin === undefined ? !goes : !isNewer(live, twin, effect);
      if (stays && !effect.heldBack.has(row)) lingering.add(row);
      const unit = twin === undefined && goes ? planning.unitOf(copy, row) : undefined;
      if (unit !== undefined) removedUnits.set(unit, effect.roots.reasons?.[unit]);
    }
  }
  // One Forget may have held back what another takes.
  for (const row of copy.cascade(excluded.size > buried.size ? excluded : []).keys())
    if (!isLive(row)) excluded.add(row);
  const forgotten = [...excluded].filter((row) => !isLive(row));
  const newlyFound = forgotten.filter((row) => !isTombstoned?.(copy.handle(row)));
  // A unit also goes when it derives from something forgotten. If the store had lost it, no Forget has noted that.
  for (const row of newlyFound) {
    const unit = planning.unitOf(copy, row);
    if (unit !== undefined && planning.unitRoot(copy, row) === row) removedUnits.set(unit, removedUnits.get(unit));
  }
  return {
    excluded,
    forgotten,
    newlyFound,
    held: [...held].filter((row) => !excluded.has(row)),
    lingering: [...lingering].filter((row) => isLive(row) || !excluded.has(row)),
    named: new Set([...copy.cascade(erased).keys()].filter((row) => isSubjectRow(copy, row))),
    removedUnits,
  };
}
