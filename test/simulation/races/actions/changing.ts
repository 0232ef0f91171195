import { placeHold } from "../../../../lib/features/holds/holds.ts";
import { addAliases } from "../../../../lib/features/people/admit.ts";
import * as attribution from "../../../../lib/features/people/attribute.ts";
import { mergePeople, unalias } from "../../../../lib/features/people/change-people.ts";
import { fileRequest } from "../../../../lib/features/register/file-request.ts";
import { attributionItem, referenceOf } from "../../items.ts";
import { STORE } from "../../world/world.ts";
import { NUMBER, numberRecords, PEOPLE, subject } from "../people.ts";
import type { Race } from "../race.ts";
import { acknowledging } from "./writing.ts";

/** The journal tells the model, if it takes effect. */
export function merge({ world }: Race) {
  return world.call((ctx) => mergePeople(ctx, STORE, PEOPLE[0], PEOPLE[1], "application"));
}

export function attribute(race: Race) {
  const { model, world } = race;
  const [who, target] = [race.pick(PEOPLE), race.someRevision()];
  const item = model.add({ ...attributionItem(world.handles, target, [subject(race, who)]), isSubject: true });
  return acknowledging(race, [item], async () => {
    await world.call((ctx) => attribution.attribute(ctx, STORE, referenceOf(target), [who]));
    return [item.digest];
  });
}

function giveNumberTo(race: Race, owner: 0 | 1) {
  const record = numberRecords(race)[owner];
  return acknowledging(race, [record], async () => {
    await race.world.call((ctx) => addAliases(ctx, STORE, PEOPLE[owner], [NUMBER]));
    return [record.digest];
  });
}

/** Each of the two gets the number at most once, so that its record can be foretold. */
export async function passNumberOn(race: Race) {
  if (race.numberTurns === 0) {
    race.numberTurns++;
    await giveNumberTo(race, 0);
  } else if (race.numberTurns === 1 && numberRecords(race)[0].acknowledged) {
    race.numberTurns++;
    await race.world.call((ctx) => unalias(ctx, STORE, NUMBER, "application"));
    await giveNumberTo(race, 1);
  }
}

/** Both people come to exist, and the first has the number. */
export async function meetPeople(race: Race) {
  const person = subject(race, PEOPLE[1]);
  await acknowledging(race, [person], async () => [
    (await race.world.call((ctx) => addAliases(ctx, STORE, PEOPLE[1], []))).person.revision,
  ]);
  if (race.numberTurns === 0) await passNumberOn(race);
}

export async function eraseByNumber(race: Race) {
  if (numberRecords(race)[0].acknowledged)
    await race.world.call((ctx) => fileRequest(ctx, STORE, { subject: NUMBER }, "by-number"));
}

export function holdByNumber(race: Race) {
  return race.world.call((ctx) => placeHold(ctx, STORE, { subject: NUMBER }, "by-number"));
}
