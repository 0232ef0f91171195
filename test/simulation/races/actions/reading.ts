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

export async function read(race: Race, item = race.someRevision()) {
  const { acknowledged, goneIn } = item;
  const reference = { ...referenceOf(item), generation: 1 };
  try {
    const [{ bytes }] = await race.world.call((ctx) => readMany(ctx, STORE, [reference], { rebind: true }));
    check(!goneIn, "Permanent", `${item.text} was read after it was forgotten`);
    check(bytes.toString() === item.text, "Exact", `${item.text} came back changed`);
  } catch (error) {
    if (!hasCode(error, "missing_object", "forgotten")) throw error;
    check(!acknowledged || item.goneIn, "Nothing lost", `${item.text} was acknowledged, and is ${error.code}`);
  }
}

export async function latest(race: Race, id = race.someRevision().name) {
  const { model, world } = race;
  const startedAt = world.scheduler.events;
  const revisions = () => model.where(({ name }) => name === id);
  const hadValue = revisions().some(({ acknowledged }) => acknowledged);
  const value = await world.call((ctx) => lists.latest(ctx, STORE, id));
  const mayHaveNone = !hadValue || revisions().some(({ goneIn }) => goneIn);
  if (!value) return check(mayHaveNone, "Nothing lost", `${id} has no value`);
  const item = model.items.get(value.revision);
  check(!model.isSuperseded(item, startedAt), "Exact", `${id} has the value ${item.text}, which a later save replaced`);
}

async function listing({ model, world }: Race, isWanted: (item: Item) => boolean, list: (ctx) => Promise<{ id }[]>) {
  const owed = model.where((item) => isWanted(item) && item.acknowledged);
  const gone = model.where(({ goneIn }) => goneIn);
  const records = await world.call(list);
  const listed = records.map(({ id }) => model.items.get(id));
  check(listed.every(Boolean), "Exact", "a listing holds something that nobody wrote");
  for (const item of gone) check(!listed.includes(item), "Permanent", `${item.text} is listed after its Forget`);
  for (const item of owed) check(listed.includes(item) || item.goneIn, "Nothing lost", `${item.text} is not listed`);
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
  const startedAt = world.scheduler.events;
  const prefix = race.someRevision().name.slice(0, -2);
  const owed = model.where(
    ({ kind, name, acknowledged }) => kind === "revision" && name.startsWith(prefix) && acknowledged,
  );
  const gone = model.where(({ goneIn }) => goneIn);
  const query = { prefix, latest: true, reverse: true, limit: 1 };
  const [last] = (await world.call((ctx) => lists.listRevisions(ctx, STORE, query))).items;
  for (const { name } of owed.filter((item) => !last || item.name > last.id)) {
    const mayHaveNone = model.where((item) => item.name === name && item.goneIn).length > 0;
    check(mayHaveNone, "Nothing lost", `${name} has a value, and the listing skipped it`);
  }
  if (!last) return;
  const item = model.items.get(last.revision);
  check(!gone.includes(item), "Permanent", `${item.text} is listed after its Forget`);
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
