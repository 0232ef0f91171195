import { HOUR } from "../../../lib/kernel/common/time.ts";
import { handlesFor } from "../../../lib/storage/journal/handles.ts";
import { canariesOf } from "../items.ts";
import { Violation } from "../violation.ts";
import { type Settings, STORE, type World } from "../world/world.ts";
import { checkBytes, checkDocuments, checkLatest, checkRevisions, checkStreams } from "./checks/contents.ts";
import { checkEvents } from "./checks/events.ts";
import { checkDamageReport, checkDoctor, checkScrub } from "./checks/health.ts";
import { checkListings } from "./checks/listings.ts";
import { checkReceipts } from "./checks/receipts.ts";
import { checkAtRest, checkRegister } from "./checks/requests.ts";
import { checkStandings } from "./checks/standings.ts";
import type { Fact } from "./model/facts.ts";
import { PLOTS, type Plot } from "./plots.ts";
import type { StorySchedule } from "./schedule.ts";
import { ALL_SPELLINGS } from "./spellings.ts";
import { type Operation, Story } from "./story.ts";
import { BASICS, THEMES } from "./themes.ts";
import { Watcher } from "./watcher.ts";

export const STORY_SETTINGS: Settings = {
  tuning: {},
  skew: ({ scheduler }) => scheduler.pick([0, 0, 60_000, -60_000]),
};

/** One of these follows each step, and all of them the last. */
const SPOT_CHECKS = [
  checkLatest,
  checkListings,
  checkBytes,
  checkStreams,
  checkDocuments,
  checkStandings,
  checkRegister,
  checkReceipts,
  checkEvents,
  checkDoctor,
  checkDamageReport,
  checkScrub,
];

function canRun(story: Story, { runsDespite, when }: Operation): boolean {
  const { hasLoss, isDamaged } = story.model;
  if ((hasLoss && runsDespite !== "loss") || (isDamaged && !runsDespite)) return false;
  return !when || Boolean(when(story));
}

function draw(story: Story, operations: Record<string, Operation>): string {
  const possible = Object.entries(operations).filter(([, operation]) => canRun(story, operation));
  return story.pick(possible.flatMap(([name, { weight }]) => Array(Math.round(10 * weight)).fill(name)));
}

async function step(story: Story, name: string, operation: Operation): Promise<void> {
  story.note(`${name}`.toUpperCase());
  story.world.count(`operation: ${name}`);
  const wasDamaged = story.model.isDamaged;
  await operation.run(story).catch((error) => {
    throw error.code ? new Violation("Never stuck", `${name} was told ${error.code}: ${error.message}`) : error;
  });
  await story.settle();
  // The schedule takes up what was blocked, if another request has removed the damage.
  if (story.forgetsThatAre("blocked").length > 0) await story.tickAfter(0);
  // In a large store, damage that a Forget did not meet can stop the backup that follows it.
  if (wasDamaged && !story.model.isDamaged && story.forgetsThatAre("disposing").length > 0) await story.tickAfter(HOUR);
  checkAtRest(story);
  if (story.model.isDamaged) return;
  await checkRevisions(story);
  await story.pick(SPOT_CHECKS)(story);
}

/** A store with no run is loaded whole at any size. */
async function giveStoreARun(story: Story, operations: Record<string, Operation>): Promise<void> {
  for (const name of ["save", "save", "save"]) await operations[name].run(story);
  await step(story, "cleanUp", operations.cleanUp);
}

/** A crash after an abort can leave a candidate, which holds only survivors. The daily pass takes it away. */
async function takeLeftCandidateAway(story: Story): Promise<void> {
  const { world } = story;
  if (world.disturbances === 0 || world.layout.strays().length === 0) return;
  world.count("candidates left for the daily pass");
  await story.runDailyPass();
}

export async function playStory(world: World, { themes, plot, steps }: StorySchedule): Promise<void> {
  world.handles = await world.call((ctx) => handlesFor(ctx, STORE));
  const story = new Story(world);
  const { model } = story;
  world.observer = new Watcher(story);
  const opening: Plot = PLOTS[plot];
  const drawn = [...themes, ...opening.themes].map((theme) => THEMES[theme]);
  const operations: Record<string, Operation> = Object.assign({}, BASICS, ...drawn);
  await step(story, "save", operations.save);
  if (world.isLarge) await giveStoreARun(story, operations);
  for (const name of opening.operations) if (canRun(story, operations[name])) await step(story, name, operations[name]);
  for (let count = opening.operations.length; count < steps || model.isDamaged; count++) {
    const name = draw(story, operations);
    await step(story, name, operations[name]);
  }
  // Lets what waits go on.
  for (const name of ["release", "startDestinations", "acknowledge"]) {
    while (operations[name] && canRun(story, operations[name])) await step(story, name, operations[name]);
  }
  for (const checkOne of SPOT_CHECKS) await checkOne(story);
  await takeLeftCandidateAway(story);
  const isStored = (fact: Fact) =>
    fact.state === "live" || (fact.state === "missing" && model.backups.some(({ saves }) => saves.has(fact)));
  const reasons = story.forgetsThatAre("complete", "rejected", "cancelled").flatMap(({ reason }) => reason ?? []);
  world.checkGone([
    ...canariesOf(model.facts, (fact) => !isStored(fact)),
    ...ALL_SPELLINGS,
    ...reasons,
    ...model.releasedReferences,
  ]);
}
