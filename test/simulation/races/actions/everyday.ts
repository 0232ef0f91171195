import { cascade, referenceOf, revisionItem } from "../../items.ts";
import { check } from "../../violation.ts";
import { STORE } from "../../world/world.ts";
import { type Delete, isData } from "../deletes.ts";
import type { Item } from "../model.ts";
import type { Race } from "../race.ts";
import { sendRepeatedly } from "../repeats.ts";
import { readingValues } from "./reading.ts";
import { acknowledgingSaves, freshRevision, startSave, write } from "./writing.ts";

/** The ids that everyone works on. */
const KEYS = ["key-a;", "key-b;"];

const someKey = (race: Race): string => KEYS[race.oneIn(4) ? 1 : 0];

/** One in three is a value that the id has had, or that someone else is saving. */
function someValue(race: Race, id: string): Item {
  const { model, world } = race;
  const earlier = model.where(({ name, life, needs }) => name === id && !life && needs.length === 0);
  if (earlier.length > 0 && race.oneIn(3)) return race.pick(earlier.slice(-3));
  return model.add(revisionItem(id, world.canary("payload") + (race.oneIn(8) ? " ".repeat(300) : ""), []));
}

async function saveValue(race: Race, item: Item, ifLatest?: Item | null) {
  const { model, world } = race;
  const evenIfForgotten = race.oneIn(4);
  const save = startSave(race, item, { ifLatest, evenIfForgotten });
  const fields = {
    id: item.name,
    payload: { text: item.text },
    ifLatest: ifLatest && referenceOf(ifLatest),
    evenIfForgotten,
  };
  race.note(
    `save ${item.text} as ${item.name} ${ifLatest === undefined ? "in any case" : `if it is ${ifLatest?.text ?? "absent"}`}`,
  );
  await acknowledgingSaves(race, [save], async () => {
    const { references } = await sendRepeatedly(race, {
      send: (options) => world.client.call("save", { store: STORE, items: [fields] }, options),
      onRetry() {
        save.tries++;
        model.livesAfterTry(item);
      },
      onQuiet() {
        save.quietAt = model.moment();
      },
      onRefusal(code) {
        world.count(`saves refused with ${code}`);
        if (code === "not_latest") save.refusedAt = model.moment();
        if (code !== "forgotten") return;
        // Once its revision has been removed, the repeat of a conditional save cannot tell who saved that.
        if (ifLatest !== undefined && save.outcomes.some(({ tombstoned }) => tombstoned)) return;
        const wasNamed = (life: Item) => life.forgottenAt || [...race.filed.values()].some(({ names }) => names(life));
        check(save.outcomes.some(wasNamed), "Honest", `${item.text} is said to be forgotten, and no Forget names it`);
      },
    });
    return [references[0].revision];
  });
}

export const put = (race: Race) => saveValue(race, someValue(race, someKey(race)));

export const putBoth = (race: Race) =>
  write(
    race,
    KEYS.map((id) => someValue(race, id)),
  );

function getValues(race: Race, ids: string[]) {
  return readingValues(race, ids, async () => {
    const artifacts = await race.world.client.store(STORE).getMany(ids);
    for (const artifact of artifacts.filter(Boolean)) {
      const { text } = race.model.items.get(artifact.reference.revision) ?? {};
      check(artifact.text() === text, "Exact", `${text} came back changed`);
    }
    return artifacts.map((artifact) => artifact?.reference.revision);
  });
}

export const get = (race: Race) => getValues(race, race.oneIn(3) ? KEYS : [someKey(race)]);

/** Reads an id, and saves on the condition that it has not changed. */
export async function update(race: Race) {
  const id = someKey(race);
  const [current = null] = await getValues(race, [id]);
  await saveValue(race, someValue(race, id), current);
  race.world.count("acknowledged conditional writes");
}

export async function deriveFromKey(race: Race) {
  const [source] = await getValues(race, [someKey(race)]);
  if (source) await write(race, [freshRevision(race, [source])]);
}

/** What the store is certain to have held throughout the call, were it not for the call. */
function standingBeside({ model }: Race, call: Delete, known: Item[]): Item[] {
  const others = model.deletes.calls.filter((other) => other !== call);
  return known.filter((item) => !item.goneIn && !item.target && !model.deletes.mayHaveTaken(item, others));
}

async function deleteItems(race: Race, target: { ids: string[] } | { prefix: string }) {
  const { model, world } = race;
  const names = (id: string) => ("ids" in target ? target.ids.includes(id) : id.startsWith(target.prefix));
  const isRoot = (item: Item) => isData(item) && names(item.name);
  const call: Delete = { names, cascade: race.oneIn(2), tries: 1, startedAt: model.moment() };
  const [known, holds] = [model.where(({ acknowledged }) => acknowledged), [...model.holds.keys()]];
  model.deletes.calls.push(call);
  race.note(`delete ${JSON.stringify(target)}${call.cascade ? " with cascade" : ""}`);
  const { deleted } = await sendRepeatedly(race, {
    send: (options) => world.client.call("deleteItems", { store: STORE, ...target, cascade: call.cascade }, options),
    onRetry: () => call.tries++,
    onRefusal(code) {
      world.count(`deletes refused with ${code}`);
      call.isRefused = call.tries === 1;
      const derived = [
        ...cascade(
          model.where(({ target }) => !target),
          model.where(isRoot),
        ),
      ].filter((item) => !isRoot(item));
      const hasStream = derived.some(({ kind }) => kind === "decision");
      const hasReason = code === "needs_request" ? hasStream || model.hasHadHolds : derived.length > 0 && !call.cascade;
      check(hasReason, "Never stuck", `a delete was refused with ${code} for no reason`);
    },
  });
  race.note(`the delete of moment ${call.startedAt} took ${deleted}`);
  const standing = standingBeside(race, call, known);
  const reached = [...cascade(standing, standing.filter(isRoot))];
  const held = holds.length > 0 && holds.every((id) => model.holds.has(id)) ? model.held(standing, holds) : new Set();
  for (const item of reached) {
    check(!held.has(item), "Exact", `${item.text} was deleted under a hold`);
    check(
      isRoot(item) || (call.cascade && isData(item)),
      "Exact",
      `a delete went ahead, though ${item.text} derives from it`,
    );
  }
  const most = model.where((item) => isData(item) && model.deletes.mayHaveTaken(item, [call])).length;
  const least = call.tries === 1 ? reached.length : 0;
  check(deleted >= least && deleted <= most, "Honest", `a delete counts ${deleted} revisions for ${least} to ${most}`);
  Object.assign(call, { acknowledgedAt: model.moment(), took: new Set([...known.filter(isRoot), ...reached]) });
  if (deleted > 0) world.count(reached.every(isRoot) ? "acknowledged deletes" : "acknowledged deletes that cascade");
}

export const deleteKey = (race: Race) =>
  deleteItems(race, race.oneIn(4) ? { prefix: "key-" } : { ids: [someKey(race)] });

export function deleteAny(race: Race) {
  const { name } = race.someRevision();
  return deleteItems(race, race.oneIn(4) ? { prefix: name.slice(0, -1) } : { ids: [name] });
}
