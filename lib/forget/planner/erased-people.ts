import type { Context } from "../../kernel/ports/context.ts";
import type { Handle } from "../../storage/journal/handles.ts";
import { isUnaliased, lostPartners, recordsNamed } from "../../store/person-records/person-rows.ts";
import type { PersonEffect } from "../requests/person-outcome.ts";
import type { Blueprint } from "./blueprint.ts";
import type { Claim } from "./claim.ts";
import { namesAt } from "./people-roots.ts";
import { isInUse } from "./people-tombstones.ts";

// Other systems may have a person of whom the store has nothing. So each person whom a Forget names is *announced* to
// them once, by the pass that erases that person, or by the first pass that no hold stands in the way of.

declare module "../../kernel/ports/context.ts" {
  interface Hooks {
    /** Whether any other system must hear of the store's erasures. */
    hasOutside(ctx: Context, store: string): Promise<boolean>;
  }
}

/** Places among the people whom a claim names. */
export interface Announcements {
  readonly announced: readonly number[];
  /** The store has nothing of these, but a hold may cover what other systems have. */
  readonly heldOutside: readonly number[];
}

/** The handle of the identifier that was given, unless that has been taken from the person or is someone else's now. */
function ownNames({ inventory }: Blueprint, { roots, effect }: Claim, position: number): Handle[] {
  const names = namesAt(roots, position);
  const theirs = effect.people[position] ?? [];
  const records = inventory.rowsNamed(names);
  const current = records.filter((row) => !isUnaliased(inventory, row));
  const isTheirs = (row: number): boolean => theirs.includes(row);
  return (current.length > 0 ? current.some(isTheirs) : !records.some(isTheirs)) ? names.slice(0, 1) : [];
}

/** The identifiers of people who were merged with this one, and whose own records the store has lost. */
function lostNames({ inventory, endings }: Blueprint, records: readonly Handle[]): Handle[] {
  return lostPartners(inventory, records)
    .filter(({ record, name }) => endings.mayReturn(record) && !isInUse(inventory, name))
    .map(({ name }) => name);
}

export function announcementsOf(blueprint: Blueprint, claim: Claim): Announcements {
  const { roots, effect, announcedEarlier } = claim;
  const waiting = [...effect.people.entries()].filter(([position]) => !announcedEarlier.has(position));
  const absent = waiting.flatMap(([position, rows]) =>
    rows.length === 0 && ownNames(blueprint, claim, position).length > 0 ? position : [],
  );
  const erased = waiting.flatMap(([position, rows]) =>
    rows.length > 0 && rows.every((row) => effect.removed.has(row)) ? position : [],
  );
  if (absent.length === 0 || !blueprint.hasOutside) return { announced: [...erased, ...absent], heldOutside: [] };
  const free = new Set(blueprint.barred(claim));
  const covered = new Set(effect.absent.filter((record) => !free.has(record)));
  const holdsAll = blueprint.holds.some(({ scope }) => scope === "store");
  const isHeld = (position: number): boolean => holdsAll || covered.has(roots.barred[position] ?? "");
  return { announced: [...erased, ...absent.filter((each) => !isHeld(each))], heldOutside: absent.filter(isHeld) };
}

export function withAnnouncements(blueprint: Blueprint, claim: Claim, people: readonly PersonEffect[]): PersonEffect[] {
  const { announced, heldOutside } = announcementsOf(blueprint, claim);
  const [isAnnounced, isHeld] = [new Set(announced), new Set(heldOutside)];
  return people.map((person, position) => {
    if (isHeld.has(position)) return { ...person, held: person.held + 1, isHeldOutside: true };
    if (!isAnnounced.has(position)) return person;
    const given = ownNames(blueprint, claim, position);
    const lostRecords = (): Handle[] =>
      recordsNamed(blueprint.inventory, given).filter((record) => blueprint.endings.mayReturn(record));
    const records = person.records?.length ? person.records : lostRecords();
    return { ...person, announcedAs: [...new Set([...given, ...person.aliases, ...lostNames(blueprint, records)])] };
  });
}

/** An erasure ends the generation even if the store had nothing, so that the gate denies older copies of other systems. */
export function endsGeneration(blueprint: Blueprint, claim: Claim): boolean {
  if (claim.effect.removed.size > 0) return claim.roots.cause !== "deleted";
  return announcementsOf(blueprint, claim).announced.length > 0;
}
