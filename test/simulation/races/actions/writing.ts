import { addAliases } from "../../../../lib/features/people/admit.ts";
import { ignoring } from "../../../../lib/kernel/errors/errors.ts";
import { accept } from "../../../../lib/store/decisions/decide.ts";
import { saveMany } from "../../../../lib/store/saves/save.ts";
import { decisionItem, describe, peopleBehind, referenceOf, revisionItem, selectionItem } from "../../items.ts";
import { check } from "../../violation.ts";
import { STORE } from "../../world/world.ts";
import type { Item, Save } from "../model.ts";
import { aliasOf, PEOPLE, subject } from "../people.ts";
import type { Race } from "../race.ts";
import { history } from "./reading.ts";

export function freshRevision({ model, world }: Race, needs: Item[] = []): Item {
  return model.add(revisionItem(world.canary("id"), world.canary("payload"), needs));
}

/** Some share an id or a payload with another, and most depend on something. */
function newRevision(race: Race, padding = "", people: Item[] = []): Item {
  const { model, world } = race;
  const id = race.oneIn(4) ? race.someRevision().name : world.canary("id");
  const text = race.oneIn(8) ? race.someRevision().text : world.canary("payload") + padding;
  const needs = Array.from({ length: race.pick([0, 0, 1, 1, 2]) }, () => race.someRevision());
  return model.add(revisionItem(id, text, [...people, ...needs]));
}

/** Tells the model of a call that is about to save this content. */
export function startSave({ model }: Race, item: Item, terms?: Pick<Save, "ifLatest" | "evenIfForgotten">): Save {
  const isData = item.kind === "revision" && !item.isSubject;
  const save = { ...terms, outcomes: isData ? model.livesAfterTry(item) : [item], tries: 1, startedAt: model.moment() };
  // The product's own records are no id's value, and one that is there is not saved again.
  if (isData) model.saves.push(save);
  return save;
}

/** `write` gives the digests under which the saves were stored. */
export async function acknowledgingSaves(race: Race, saves: Save[], write: () => Promise<string[]>) {
  const { model, world } = race;
  const gone = model.where(({ goneIn }) => goneIn);
  const digests = await write();
  for (const [index, save] of saves.entries()) {
    const item = save.outcomes.find(({ digest }) => digest === digests[index]);
    check(item, "Exact", `${save.outcomes[0].text} was stored under another digest`);
    const wasDeleted = [item, ...item.needs].some((each) => model.deletes.hadTaken(each, save.startedAt));
    check(
      !gone.includes(item) && !wasDeleted,
      "Permanent",
      `${item.text} was written after it, or what it needs, was removed`,
    );
    check(model.mayExist(item), "Permanent", `${item.text} was given a new life, though it was not deleted`);
    check(!item.goneIn || item.tombstoned, "Nothing lost", `${item.text} was acknowledged, and no Forget saw it`);
    for (const each of [item, ...item.needs.filter(({ isSubject }) => isSubject)]) each.acknowledged = true;
    Object.assign(save, { item, acknowledgedAt: model.moment() });
    race.note(`saved ${item.text} as ${describe(item)}, life ${item.life}, from moment ${save.startedAt}`);
    if (item.life) world.count("acknowledged writes of removed content");
  }
  world.count("acknowledged writes");
}

export function acknowledging(race: Race, items: Item[], write: () => Promise<string[]>) {
  return acknowledgingSaves(
    race,
    items.map((item) => startSave(race, item)),
    write,
  );
}

export function write(race: Race, items: Item[], about?: string[]) {
  const saves = items.map(({ name, text, needs }) => ({
    id: name,
    payload: text,
    dependencies: needs.filter(({ isSubject }) => !(about && isSubject)).map(referenceOf),
    about,
  }));
  const saving = (ctx) => saveMany(ctx, STORE, saves);
  return acknowledging(race, items, async () => (await race.world.call(saving)).map(({ revision }) => revision));
}

export const saveFresh = (race: Race) => write(race, [freshRevision(race)]);
export const save = (race: Race) => write(race, [newRevision(race)]);
export const large = (race: Race) => write(race, [newRevision(race, " ".repeat(300))]);
export const resave = (race: Race) => write(race, [race.someRevision()]);

export function batch(race: Race) {
  const first = newRevision(race);
  return write(race, [first, freshRevision(race, [first])]);
}

export function saveAbout(race: Race) {
  const who = race.pick(PEOPLE);
  return write(race, [newRevision(race, "", [subject(race, who)])], [who]);
}

/** An attribution that races with the save may count or not, so the model holds a revision for each outcome. */
export async function inherit(race: Race) {
  const { model, world } = race;
  const input = race.someRevision();
  const [id, text, wasGone] = [world.canary("id"), world.canary("payload"), input.goneIn];
  const certain = peopleBehind(
    model.where(({ acknowledged }) => acknowledged),
    [input],
  );
  const [a, b] = peopleBehind(
    [],
    PEOPLE.map((who) => subject(race, who)),
  );
  const outcomes = [[a], [b], [a, b]].filter((people) => certain.every((person) => people.includes(person)));
  const items = outcomes.map((people) => model.add(revisionItem(id, text, people)));
  const save: Save = { outcomes: items, tries: 1, startedAt: model.moment() };
  model.saves.push(save);
  const saving = (ctx) => saveMany(ctx, STORE, [{ id, payload: text, peopleFrom: [referenceOf(input)] }]);
  const [saved] = (await world.call(saving).catch(ignoring("no_people"))) ?? [];
  const wasRemoved = wasGone || model.deletes.hadTaken(input, save.startedAt);
  check(!wasRemoved, "Permanent", `${text} inherited from ${input.text} after that was removed`);
  if (!saved) return check(certain.length === 0, "Honest", `${input.text} was said to be about nobody`);
  const item = items.find(({ digest }) => digest === saved.revision);
  check(item, "Exact", `${text} lacks a person of ${input.text}`);
  const possible = peopleBehind(
    model.where(({ target }) => target),
    [input],
  );
  check(
    item.needs.every((person) => possible.includes(person)),
    "Exact",
    `${text} is about a stranger`,
  );
  check(!item.goneIn || item.tombstoned, "Nothing lost", `${text} was acknowledged, and no Forget saw it`);
  for (const each of [item, ...item.needs]) each.acknowledged = true;
  Object.assign(save, { item, acknowledgedAt: model.moment() });
  world.count("acknowledged writes that inherit people");
}

export function alias(race: Race) {
  const who = race.pick(PEOPLE);
  const item = subject(race, aliasOf(who), subject(race, who));
  return acknowledging(race, [item], async () => {
    await race.world.call((ctx) => addAliases(ctx, STORE, who, [aliasOf(who)]));
    return [item.digest];
  });
}

export async function decide(race: Race) {
  const { model, world } = race;
  const stream = `stream-${race.pick([0, 1])};`;
  const records = await history(race, stream);
  const root = race.someRevision();
  const expected = records.at(-1)?.id ?? null;
  const reason = world.canary("reason");
  const input = { stream, expected, key: reason, actor: "a", reason, purpose: "p" };
  const needs = expected ? [root, model.items.get(expected)] : [root];
  const item = model.add(decisionItem(input, records.length + 1, selectionItem(root), needs));
  await acknowledging(race, [item], async () => [
    (await world.call((ctx) => accept(ctx, STORE, { ...input, roots: [referenceOf(root)] }))).id,
  ]);
}
