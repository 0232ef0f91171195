import { hasEnded, type Request } from "../../../lib/forget/requests/request.ts";
import { DAY, HOUR } from "../../../lib/kernel/common/time.ts";
import { handlesFor } from "../../../lib/storage/journal/handles.ts";
import { imagesRoot } from "../../../lib/storage/layout.ts";
import { manifest } from "../../../lib/store/reads/manifest.ts";
import { check } from "../violation.ts";
import { type Settings, STORE, type World } from "../world/world.ts";
import { approve, release } from "./actions/forgetting.ts";
import { addDestination, cleanup } from "./actions/operating.ts";
import { history, latest, list, read } from "./actions/reading.ts";
import { saveFresh } from "./actions/writing.ts";
import { type ActionName, attempt } from "./actions.ts";
import { checkOrders } from "./orders.ts";
import { Race } from "./race.ts";
import type { Action, RaceSchedule } from "./schedule.ts";

const TICK_MILLISECONDS = 130_000;
const MAX_TICKS = 12;

/** Short deadlines, so that a slow call often outlasts one. */
export const RACE_SETTINGS: Settings = {
  tuning: { fenceMilliseconds: 800, attemptMilliseconds: 20_000 },
  skew: ({ isLocal, scheduler }) => (isLocal ? 0 : scheduler.below(200)),
};

const openRequests = (world: World): Request[] => [...world.requests.values()].filter((one) => !hasEnded(one));

const approving = (race: Race, id: string) => attempt(race, "approve", () => approve(race, id));

/** Holds are released, and then only the schedule and approvers act: no operator repairs anything. */
async function letRequestsEnd(race: Race): Promise<void> {
  const { world } = race;
  for (let ticks = 0; ; ticks++) {
    for (const id of [...race.model.holds.keys()]) await attempt(race, "release", () => release(race, id));
    await world.scheduler.sleep(TICK_MILLISECONDS);
    const open = openRequests(world);
    if (open.length === 0) return;
    check(ticks < MAX_TICKS, "Never stuck", open.map(({ id, kind, status }) => `${kind} ${id} stays ${status}`).join());
    // Tables that are lost while they are being compared with the witness are put right by the daily pass.
    if (ticks === MAX_TICKS / 2 && world.counts["fault: lose-tables"]) await world.scheduler.sleep(DAY);
    await attempt(race, "tick");
    for (const { id, status } of open) if (status === "awaiting") await approving(race, id);
  }
}

/** With no faults left, every call must work, so nothing here tolerates an error. */
async function checkEnd(race: Race): Promise<void> {
  const { model, world } = race;
  const { requests } = world;
  await list(race);
  for (const item of model.where(({ kind }) => kind === "revision")) await read(race, item);
  const namesOf = (wanted: string) => new Set(model.where(({ kind }) => kind === wanted).map(({ name }) => name));
  for (const id of namesOf("revision")) await latest(race, id);
  for (const stream of namesOf("decision")) await history(race, stream);
  await world.call((ctx) => manifest(ctx, STORE));
  await saveFresh(race);
  for (const { id, kind, status, blocker } of requests.values()) {
    check(status !== "failed" || (kind !== "forget" && blocker), "Never stuck", `${kind} ${id} failed`);
  }
  world.checkGone(model.canaries(model.retires.last));
  checkOrders(model);
}

/** A crash during a cancellation can leave a candidate, which holds only survivors. The next request takes it away. */
async function checkTidy(race: Race): Promise<void> {
  const { world } = race;
  const { content, backups } = world.storage;
  const isTidy = async (): Promise<boolean> =>
    !world.head.attempt &&
    world.head.dead.length === 0 &&
    (await content.folders(imagesRoot(STORE))).length === 1 &&
    world.layout.strays().length === 0 &&
    (await backups.folders(imagesRoot(STORE))).length === world.head.backups.length;
  if (await isTidy()) return;
  world.count("candidates left for the next request");
  await cleanup(race);
  await letRequestsEnd(race);
  check(await isTidy(), "Never stuck", "a cleanup left an attempt or a dead image or pack behind");
}

/** The schedule removes them within the hour, unless it has lost its notes or someone has cancelled its pass. */
async function letDeletedBytesGo(race: Race): Promise<void> {
  const { model, world } = race;
  const deleted = model.deletes.taken();
  if (deleted.every(({ tombstoned }) => tombstoned)) return;
  const wasCancelled = [...model.passes].some((id) => world.requests.get(id).status === "cancelled");
  if (world.counts["fault: lose-tables"] || wasCancelled) await cleanup(race);
  else {
    await world.scheduler.sleep(HOUR);
    await attempt(race, "tick");
  }
  await letRequestsEnd(race);
  // A selection can outlast the stream that accepted it.
  const stored = model.where(({ kind, forgottenAt }) => kind === "decision" || !forgottenAt);
  race.checkPurged("the hour after a delete", deleted, stored);
}

/** Does these, and packs what they wrote into a run. */
async function packAfter(race: Race, actions: readonly ActionName[]): Promise<void> {
  for (const name of actions) await attempt(race, name);
  await cleanup(race);
  await race.world.scheduler.idle(TICK_MILLISECONDS);
}

export async function playRace(world: World, { kind, past, setup, actors }: RaceSchedule): Promise<void> {
  const { scheduler } = world;
  const race = new Race(world, kind === "everyday");
  race.onAwaiting = (id) => scheduler.after(scheduler.below(150), () => approving(race, id));
  world.handles = await world.call((ctx) => handlesFor(ctx, STORE));
  await saveFresh(race);
  for (const round of world.isLarge ? past : []) await packAfter(race, round);
  for (const name of setup) await attempt(race, name);
  if (setup.includes("backup")) await scheduler.sleep(scheduler.pick([0, 5000]));

  world.hasFaults = true;
  const perform = async (actions: readonly Action[], index: number): Promise<void> => {
    if (index === 0 && !race.isEveryday) await attempt(race, "forget");
    for (const { name, pause } of actions) {
      await scheduler.sleep(pause);
      await attempt(race, name);
    }
  };
  const performed = Promise.all(actors.map(perform)).then(() => true);
  // An actor can wait for a request whose execution has died, and only the schedule revives that.
  while (!(await Promise.race([performed, scheduler.sleep(TICK_MILLISECONDS)]))) await attempt(race, "tick");
  // Faults go on through the wait for the write deadline, and the disposal that follows it.
  await scheduler.sleep(TICK_MILLISECONDS);
  world.hasFaults = false;

  // A destination's URL goes with the tables, and its owner gives it again.
  if (world.receivers.size > 0) await addDestination(race);
  await letRequestsEnd(race);
  await letDeletedBytesGo(race);
  await checkTidy(race);
  await checkEnd(race);
}
