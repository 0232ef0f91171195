import { hasCode } from "../../../../lib/kernel/errors/errors.ts";
import * as gate from "../../../../lib/storage/journal/gate.ts";
import * as streams from "../../../../lib/store/decisions/streams.ts";
import * as lists from "../../../../lib/store/reads/list.ts";
import { readMany } from "../../../../lib/store/reads/read.ts";
import { referenceOf } from "../../items.ts";
import { check } from "../../violation.ts";
import { STORE } from "../../world/world.ts";
import type { Item } from "../model.ts";
import type { Race } from "../race.ts";

/** Whether a Forget or a delete can explain that it is not there. */
const mayBeRemoved = ({ model }: Race, item: Item): boolean => Boolean(item.goneIn) || model.deletes.mayHaveTaken(item);

/** Call before a read. It gives the check for each item that the read shows. */
export function startRead({ model }: Race): (item: Item) => void {
  const [startedAt, gone] = [model.moment(), model.where(({ goneIn }) => goneIn)];
  return (item) => {
    check(item, "Exact", "a read shows something that nobody wrote");
    check(!gone.includes(item), "Permanent", `${item.text} is shown after its bytes were removed`);
    check(!model.deletes.hadTaken(item, startedAt), "Permanent", `${item.text} is shown after its delete`);
  };
}

export async function read(race: Race, item = race.someRevision()) {
  const { acknowledged } = item;
  const reference = { ...referenceOf(item), generation: 1 };
  const checkShown = startRead(race);
  try {
    const [{ bytes }] = await race.world.call((ctx) => readMany(ctx, STORE, [reference], { rebind: true }));
    checkShown(item);
    check(bytes.toString() === item.text, "Exact", `${item.text} came back changed`);
  } catch (error) {
    if (!hasCode(error, "missing_object", "forgotten")) throw error;
    const isExplained = item.goneIn || (error.code === "forgotten" && mayBeRemoved(race, item));
    check(!acknowledged || isExplained, "Nothing lost", `${item.text} was acknowledged, and is ${error.code}`);
  }
}

/** `ask` gives the digest of each id's value. `checkOrders` compares these with the writes, once the race is over. */
export async function readingValues(race: Race, ids: string[], ask: () => Promise<(string | undefined)[]>) {
  const { model } = race;
  const [checkShown, startedAt] = [startRead(race), model.moment()];
  const values = (await ask()).map((digest) => {
    if (digest) checkShown(model.items.get(digest));
    return model.items.get(digest);
  });
  model.reads.push(...ids.map((name, index) => ({ name, value: values[index], startedAt, endedAt: model.moment() })));
  return values;
}

export function latest(race: Race, id = race.someRevision().name) {
  return readingValues(race, [id], async () => [
    (await race.world.call((ctx) => lists.latest(ctx, STORE, id)))?.revision,
  ]);
}

async function listing(race: Race, isWanted: (item: Item) => boolean, list: (ctx) => Promise<{ id }[]>) {
  const { model, world } = race;
  const owed = model.where((item) => isWanted(item) && item.acknowledged);
  const checkShown = startRead(race);
  const records = await world.call(list);
  const listed = records.map(({ id }) => model.items.get(id));
  for (const item of listed) checkShown(item);
  for (const item of owed)
    check(listed.includes(item) || mayBeRemoved(race, item), "Nothing lost", `${item.text} is not listed`);
  return records;
}

export function list(race: Race) {
  const digests = async (ctx) =>
    (await lists.listRevisions(ctx, STORE)).items.map(({ revision }) => ({ id: revision }));
  return listing(race, ({ kind }) => kind === "revision", digests);
}

/** The last id with a prefix, as a caller that looks for its newest record asks for it. */
export async function listLast(race: Race) {
  const { model, world } = race;
  const [checkShown, startedAt] = [startRead(race), model.moment()];
  const prefix = race.someRevision().name.slice(0, -2);
  const owed = model.where(
    ({ kind, name, acknowledged }) => kind === "revision" && name.startsWith(prefix) && acknowledged,
  );
  const query = { prefix, latest: true, reverse: true, limit: 1 };
  const [last] = (await world.call((ctx) => lists.listRevisions(ctx, STORE, query))).items;
  for (const { name } of owed.filter((item) => !last || item.name > last.id)) {
    const mayHaveNone = model.where((item) => item.name === name && mayBeRemoved(race, item)).length > 0;
    check(mayHaveNone, "Nothing lost", `${name} has a value, and the listing skipped it`);
  }
  if (!last) return;
  const item = model.items.get(last.revision);
  checkShown(item);
  check(
    !model.isSuperseded(item, startedAt),
    "Exact",
    `${item.text} is listed as current, and a later save replaced it`,
  );
}

export function history(race: Race, stream: string) {
  const records = (ctx) => streams.history(ctx, STORE, stream);
  return listing(race, ({ name }) => name === stream, records);
}

export async function admit({ model, world }: Race) {
  const current = model.generation;
  const generation = 1 + world.scheduler.below(current);
  const { allow } = await world.call((ctx) => gate.admit(ctx, { store: STORE, purpose: "cache", generation }));
  check(!allow || generation === current, "Fail closed", `generation ${generation} was admitted at ${current}`);
}
