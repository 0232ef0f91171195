import { placeHold, releaseHold } from "../../../../lib/features/holds/holds.ts";
import { fileRequest } from "../../../../lib/features/register/file-request.ts";
import * as decisions from "../../../../lib/forget/control/decisions.ts";
import { hasEnded } from "../../../../lib/forget/requests/request.ts";
import type { Roots } from "../../../../lib/forget/requests/roots.ts";
import { HandleSet } from "../../../../lib/storage/journal/handles.ts";
import { referenceOf } from "../../items.ts";
import { check } from "../../violation.ts";
import { STORE } from "../../world/world.ts";
import { type Item, labelOf } from "../model.ts";
import { aliasOf, PEOPLE, subject } from "../people.ts";
import type { Race } from "../race.ts";

function file({ model, world, filed }: Race, roots: Roots, names: (item: Item) => boolean) {
  const by = world.canary("requester");
  filed.set(by, { names, owed: model.where((item) => item.acknowledged && names(item)), approvals: [] });
  return world.call((ctx) => fileRequest(ctx, STORE, roots, by));
}

export function forget(race: Race) {
  const root = race.pick(race.model.where(({ acknowledged, isSubject }) => acknowledged && !isSubject));
  const isRevision = root.kind === "revision";
  if (isRevision && race.oneIn(2)) return file(race, { revisions: [referenceOf(root)] }, (item) => item === root);
  return file(race, { [isRevision ? "ids" : "streams"]: [root.name] }, ({ name }) => name === root.name);
}

export function forgetPrefix(race: Race) {
  const isData = ({ kind, isSubject }: Item) => kind === "revision" && !isSubject;
  const { name } = race.pick(race.model.where((item) => item.acknowledged && isData(item)));
  const prefix = race.pick([name, name.slice(0, -1)]);
  return file(race, { prefix }, (item) => isData(item) && item.name.startsWith(prefix));
}

export async function erase(race: Race) {
  const who = race.pick(PEOPLE);
  const person = subject(race, who);
  const alias = subject(race, aliasOf(who), person);
  if (person.acknowledged)
    await file(race, { subject: alias.acknowledged ? aliasOf(who) : who }, (item) => item === person);
}

export async function approve(race: Race, id: string) {
  const { model, world } = race;
  const { effect } = world.requests.get(id).preview;
  const seen = new HandleSet(world.pinned(effect));
  const isShown = ({ kind, name, digest }: Item) =>
    seen.has(kind === "decision" ? world.handles("stream", name) : world.handles("object", digest));
  const scope = race.pick(["exact", "cascade"] as const);
  model.forgets.get(id).approvals.push({ scope, shown: new Set(model.where(isShown).map(labelOf)) });
  await world.call((ctx) => decisions.approve(ctx, id, { by: "approver", effect, scope, secondPerson: true }));
}

export async function cancel(race: Race) {
  const { model, world } = race;
  const request = race.pick([...world.requests.values()].filter((each) => !hasEnded(each)));
  if (!request) return;
  const { id, results } = await world.call((ctx) => decisions.cancel(ctx, request.id, "operator"));
  const cancelled = model.forgets.get(id);
  if (!cancelled) return;
  cancelled.cancelled = true;
  const wasHeld = results.at(-1)?.counts.held > 0;
  check(!cancelled.firstRoots || wasHeld, "Honest", `${id} was reported cancelled after its retire`);
}

export function hold(race: Race) {
  const { world, placed } = race;
  const [by, who, id] = [world.canary("counsel"), race.pick(PEOPLE), race.someRevision().name];
  const [target, kept] = race.pick([
    [{ id }, { name: id }],
    [{ id }, { name: id }],
    [{ subject: who }, { name: subject(race, who).name, isOnPerson: true }],
    [{ everything: true }, {}],
  ] as const);
  placed.set(by, kept);
  return world.call((ctx) => placeHold(ctx, STORE, target, by));
}

export async function release(race: Race, id = race.pick([...race.model.holds.keys()])) {
  if (id) await race.world.call((ctx) => releaseHold(ctx, STORE, id, "counsel"));
}
