import type { IntakeReport } from "../../../../lib/client/transfer/intake-report.ts";
import type { IntakeOptions } from "../../../../lib/client/transfer/send-copy.ts";
import { cascade, closure, describe, revisionItem, writeGraftFolder } from "../../items.ts";
import { checkRefused, checkSays } from "../../violation.ts";
import { checkLatest, checkRevisions, checkStreams } from "../checks/contents.ts";
import { checkIntake } from "../checks/intake.ts";
import { copiedFacts } from "../model/deletes.ts";
import type { Copy } from "../model/facts.ts";
import { intakeOf } from "../model/intake.ts";
import type { Model } from "../model/model.ts";
import type { Operation, Story } from "../story.ts";
import { isData } from "./saving.ts";

type Send = (options: IntakeOptions) => Promise<IntakeReport>;

/** Takes a copy in, after a dry run. Both must say what the model does, and so must the receipt. */
async function takeIn(story: Story, copy: Copy, send: Send): Promise<void> {
  const { model } = story;
  const intake = intakeOf(model, copy);
  const isRetired = copy.generation < model.generation;
  const refusal = isRetired ? "generation_retired" : intake.leftOut.length > 0 ? "forgotten" : undefined;
  const salvage = !story.oneIn(refusal ? 5 : 2);
  story.note(
    `${copy.name}, salvage: ${salvage}, adds ${intake.added.map(describe)}, leaves ${intake.leftOut.map(describe)}`,
  );
  if (refusal && !salvage) return checkRefused(send({ dryRun: story.oneIn(2) }), refusal, "Permanent", "an old copy");
  let dryRun = await send({ salvage, dryRun: true });
  checkSays("a dry run", { unapproved: dryRun.items.unapproved.length }, { unapproved: intake.givenUp });
  if (intake.givenUp > 0) await checkRefused(send({ salvage }), "would_give_up", "Exact", "a restore that deletes");
  const terms = { salvage, giveUp: [...dryRun.items.unapproved] };
  if (intake.givenUp > 0) dryRun = await send({ ...terms, dryRun: true });
  story.intake = intake;
  const report = await send(terms);
  await story.settle();
  story.intake = undefined;
  // What the store holds comes first, since harm there matters more than a wrong figure.
  for (const checkOne of [checkRevisions, checkStreams, checkLatest]) await checkOne(story);
  await checkIntake(story, intake, { dryRun, report });
}

function restore(story: Story, copy: Copy): Promise<void> {
  const { model, store } = story;
  const isBundle = model.bundles.includes(copy);
  return takeIn(story, copy, (options) => (isBundle ? store.restoreFrom : store.restore)(copy.name, options));
}

/** Oldest first. */
export const ownCopies = ({ backups, bundles }: Model): Copy[] =>
  [...backups, ...bundles].sort((a, b) => a.moment - b.moment);

const copiesPastForgets = (model: Model): Copy[] =>
  ownCopies(model).filter(
    ({ saves, moment }) =>
      [...saves.keys()].some((fact) => fact.state === "missing" && isData(fact)) &&
      model.forgets.some(({ passes }) => passes.at(-1)?.moment > moment),
  );

const retiredBundles = ({ bundles, generation }: Model): Copy[] =>
  bundles.filter((bundle) => bundle.generation < generation && bundle.saves.size > 0);

export const copies: Record<string, Operation> = {
  backUp: {
    weight: 1.5,
    run: (story) => story.store.backup({ verify: story.someVerify() }),
  },

  bundle: {
    weight: 2,
    async run({ model, store, world }) {
      const facts = copiedFacts(model);
      const omitted = cascade(
        facts,
        facts.filter(({ damage }) => damage),
      );
      const copy = model.copy(
        `/bundle-${model.bundles.length}`,
        facts.filter((fact) => !omitted.has(fact)),
      );
      const omitLost = omitted.size > 0;
      if (omitLost)
        await checkRefused(store.backupTo(copy.name), "lost", "Honest", "a bundle that would lack something");
      await store.backupTo(copy.name, { omitLost });
      // Two bundles with the same bytes cannot be told apart, and the store still held all of it the second time.
      const isSame = ({ generation, saves }: Copy) =>
        generation === copy.generation &&
        saves.size === copy.saves.size &&
        [...saves].every(([fact, save]) => copy.saves.get(fact) === save);
      for (const twin of model.bundles.filter(isSame))
        Object.assign(twin, { moment: copy.moment, seq: world.head.seq });
      model.bundles.push({ ...copy, seq: world.head.seq });
      model.outsideCopies.push(model.generation);
    },
  },

  restore: {
    weight: 2,
    runsDespite: "loss",
    when: ({ model }) => ownCopies(model).length > 0,
    run(story) {
      // An old copy leaves something lost, for a Forget to miss.
      const copies = ownCopies(story.model);
      return restore(story, story.oneIn(2) ? copies[0] : story.pick(copies));
    },
  },

  /** A copy that holds something which the store had lost when a Forget came. */
  salvage: {
    weight: 8,
    when: ({ model }) => copiesPastForgets(model).length > 0,
    run: (story) => restore(story, story.pick(copiesPastForgets(story.model))),
  },

  /** A Graft folder with one new revision, which may derive from something that the store has, or has forgotten. */
  import: {
    weight: 0.7,
    async run(story) {
      const { model, world } = story;
      const sources = model.facts.filter((fact) =>
        [...closure([fact])].every((each) => isData(each) && each.state !== "missing" && !each.damage),
      );
      const needs = sources.length > 0 && story.oneIn(2) ? [story.pick(sources)] : [];
      const facts = [...closure([model.fact(revisionItem(world.canary("id"), `${world.canary("payload")}.`, needs))])];
      const copy = {
        name: `/${world.canary("folder")}`,
        saves: new Map(facts.map((fact) => [fact, undefined])),
        stubs: [],
      };
      await writeGraftFolder(copy.name, facts);
      await takeIn(story, copy, (options) => story.store.import(copy.name, options));
    },
  },

  importUnderAnotherName: {
    weight: 0.5,
    when: ({ model }) => retiredBundles(model).length > 0,
    async run(story) {
      const { model, client } = story;
      const { name } = story.pick(retiredBundles(model));
      await checkRefused(client.store("other").import(name), "generation_retired", "Permanent", "a retired bundle");
    },
  },
};
