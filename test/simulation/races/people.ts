import { HandleSet } from "../../../lib/storage/journal/handles.ts";
import { subjectItem } from "../items.ts";
import type { Forget, Item } from "./model.ts";
import type { Race } from "./race.ts";

export const PEOPLE = ["who-a;", "who-b;"];
export const aliasOf = (who: string): string => `alias-of-${who}`;

/** It belongs to the first of the people, and may pass to the second. */
export const NUMBER = "+14155550123";

/** The record of a person or, with `person`, of their alias. */
export function subject({ model, world }: Race, who: string, person?: Item, admission = 1): Item {
  return model.add({ ...subjectItem(world.handles, who, admission, person), isSubject: true });
}

/** One for each of its owners. */
export const numberRecords = (race: Race): Item[] =>
  PEOPLE.map((who, index) => subject(race, NUMBER, subject(race, who), index + 1));

/** It is for the owner whom its approver saw, whoever has the number by the time that it runs. */
export function erasureByNumber(race: Race, id: string): Forget {
  const { world } = race;
  const records = numberRecords(race);
  const isSeen = ({ digest }: Item): boolean => {
    const { approval } = world.requests.get(id);
    return approval && new HandleSet(world.pinned(approval.effect)).has(world.handles("object", digest));
  };
  const names = (item: Item) => records.some((record) => record.needs[0] === item && isSeen(record));
  const mayName = (item: Item) => records.some((record) => record.needs[0] === item);
  return { names, mayName, owed: [], approvals: [] };
}
