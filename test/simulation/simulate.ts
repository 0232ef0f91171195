import fc from "fast-check";
import { imagesRoot, poolRoot } from "../../lib/image/layout.ts";
import { handlesFor } from "../../lib/journal/handles.ts";
import { hasEnded, type Request } from "../../lib/requests/request.ts";
import { manifest } from "../../lib/store/manifest.ts";
import { check, Violation } from "./model.ts";
import { type Action, type Schedule, schedules } from "./schedule.ts";
import { Users } from "./users.ts";
import { STORE, World } from "./world.ts";

const TICK_MILLISECONDS = 130_000;
const MAX_TICKS = 12;
const MAX_EVENTS = 200_000;

const openRequests = (world: World): Request[] => [...world.requests.values()].filter((one) => !hasEnded(one));

/** Only the schedule and approvers act: no operator repairs anything. */
async function letRequestsEnd(world: World, users: Users): Promise<void> {
  for (let ticks = 0; ; ticks++) {
    await world.scheduler.sleep(TICK_MILLISECONDS);
    const open = openRequests(world);
    if (open.length === 0) return;
    check(ticks < MAX_TICKS, "Never stuck", open.map(({ id, kind, status }) => `${kind} ${id} stays ${status}`).join());
    await users.act("tick");
    for (const { id, status } of open) if (status === "awaiting") await users.act("approve", id);
  }
}

/** With no faults left, every call must work, so nothing here tolerates an error. */
async function checkEnd(world: World, users: Users): Promise<void> {
  const { model, requests } = world;
  await users.list();
  for (const item of model.where(({ kind }) => kind === "revision")) await users.readBack(item);
  for (const stream of new Set(model.where(({ kind }) => kind === "decision").map(({ name }) => name))) {
    await users.history(stream);
  }
  await world.call((ctx) => manifest(ctx, STORE));
  await users.saveFresh();
  for (const { id, kind, status, blocker } of requests.values()) {
    check(status !== "failed" || (kind !== "forget" && blocker), "Never stuck", `${kind} ${id} failed`);
  }
  world.checkGone(model.generation);
}

async function holdsOnlyLivePacks({ storage: { content }, head }: World): Promise<boolean> {
  const { packs } = JSON.parse(
    String(await content.get(`${imagesRoot(STORE)}${head.image.name}/base/descriptor.json`)),
  );
  return String(content.keysBelow(poolRoot(STORE))) === String(packs.map(({ key }) => key).sort());
}

/** A crash during a cancellation can leave a candidate, which holds only survivors. The next request takes it away. */
async function checkTidy(world: World, users: Users): Promise<void> {
  const { content, backups } = world.storage;
  const isTidy = async (): Promise<boolean> =>
    !world.head.attempt &&
    world.head.dead.length === 0 &&
    (await content.folders(imagesRoot(STORE))).length === 1 &&
    (await holdsOnlyLivePacks(world)) &&
    (await backups.folders(imagesRoot(STORE))).length === world.head.backups.length;
  if (await isTidy()) return;
  world.count("candidates left for the next request");
  await users.cleanup();
  await letRequestsEnd(world, users);
  check(await isTidy(), "Never stuck", "a cleanup left an attempt or a dead image or pack behind");
}

async function play(world: World, { setup, actors }: Schedule): Promise<void> {
  const { scheduler } = world;
  const users = new Users(world);
  world.handles = await world.call((ctx) => handlesFor(ctx, STORE));
  await users.saveFresh();
  for (const name of setup) await users.act(name);
  if (setup.includes("backup")) await scheduler.sleep(scheduler.pick([0, 5000]));

  world.hasFaults = true;
  const perform = async (actions: readonly Action[], index: number): Promise<void> => {
    if (index === 0) await users.act("forget");
    for (const { name, pause } of actions) {
      await scheduler.sleep(pause);
      await users.act(name);
    }
  };
  await Promise.all(actors.map(perform));
  // Faults go on through the wait for the write deadline, and the disposal that follows it.
  await scheduler.sleep(TICK_MILLISECONDS);
  world.hasFaults = false;

  await letRequestsEnd(world, users);
  await checkTidy(world, users);
  await checkEnd(world, users);
}

/** Throws the first broken promise, and otherwise counts what happened. */
export async function runSchedule(schedule: Schedule, print?: (line: string) => void): Promise<Record<string, number>> {
  const world = new World(schedule, print);
  const { scheduler } = world;
  let isDone = false;
  play(world, schedule).then(() => {
    isDone = true;
  }, world.fail);
  await scheduler.runUntil(() => isDone || world.violation !== undefined || scheduler.events > MAX_EVENTS);
  if (world.violation) throw world.violation;
  if (!isDone) throw new Violation("Never stuck", "the schedule did not come to an end");
  return { ...world.counts, events: scheduler.events };
}

const parameters = (seed: number) => ({ seed, numRuns: 1, unbiased: true });

export function scheduleOf(seed: number): Schedule {
  return fc.sample(schedules, parameters(seed))[0];
}

/** The smallest schedule found that fails as well as the seed's own. */
export async function shrink(seed: number): Promise<Schedule | undefined> {
  const property = fc.asyncProperty(schedules, async (schedule) => void (await runSchedule(schedule)));
  return (await fc.check(property, parameters(seed))).counterexample?.[0];
}
