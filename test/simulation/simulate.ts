import fc from "fast-check";
import { vol } from "memfs";
import { playRace, RACE_SETTINGS } from "./races/play.ts";
import { everydaySchedules, type RaceSchedule, raceSchedules } from "./races/schedule.ts";
import { playStory, STORY_SETTINGS } from "./stories/play.ts";
import { type StorySchedule, storySchedules } from "./stories/schedule.ts";
import { Violation } from "./violation.ts";
import { World } from "./world/world.ts";

export type Schedule = RaceSchedule | StorySchedule;

const MAX_EVENTS = 200_000;

/** Throws the first broken promise, and otherwise counts what happened. */
export async function runSchedule(schedule: Schedule, print?: (line: string) => void): Promise<Record<string, number>> {
  vol.reset();
  const isRace = schedule.kind !== "story";
  const world = new World(schedule, isRace ? RACE_SETTINGS : STORY_SETTINGS, print);
  const { scheduler } = world;
  let isDone = false;
  (isRace ? playRace(world, schedule) : playStory(world, schedule)).then(() => {
    isDone = true;
  }, world.fail);
  await scheduler.runUntil(() => isDone || world.violation !== undefined || scheduler.events > MAX_EVENTS);
  if (world.violation) throw world.violation;
  if (!isDone) throw new Violation("Never stuck", "the schedule did not come to an end");
  world.layout.checkWhole();
  world.layout.checkNoStrays();
  return { ...world.counts, [`schedule: ${schedule.kind}, ${schedule.size} store`]: 1, events: scheduler.events };
}

const parameters = (seed: number) => ({ seed, numRuns: 1, unbiased: true });

const SCHEDULES: Record<Schedule["kind"], fc.Arbitrary<Schedule>> = {
  race: raceSchedules,
  everyday: everydaySchedules,
  story: storySchedules,
};

const kindOf = (seed: number): Schedule["kind"] => (seed % 2 === 0 ? "story" : seed % 6 === 3 ? "everyday" : "race");

export function scheduleOf(seed: number, kind = kindOf(seed)): Schedule {
  return fc.sample(SCHEDULES[kind], parameters(seed))[0];
}

/** The smallest schedule found that fails as well as the seed's own. */
export async function shrink(seed: number): Promise<Schedule | undefined> {
  const property = fc.asyncProperty(SCHEDULES[kindOf(seed)], async (schedule) => void (await runSchedule(schedule)));
  return (await fc.check(property, parameters(seed))).counterexample?.[0];
}
