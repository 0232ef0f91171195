import { collect } from "../../../../lib/client/calls/pages.ts";
import { describe } from "../../items.ts";
import { check, checkSays } from "../../violation.ts";
import { Receiver } from "../../world/receiver.ts";
import { isRevision, type Pass } from "../model/facts.ts";
import { IDENTIFIERS, spell } from "../spellings.ts";
import type { Operation, Story } from "../story.ts";

const removedRevisions = ({ effect }: Pass) => [...effect.removed].filter((fact) => isRevision(fact) && fact.digest);

const callsDestinations = (pass: Pass): boolean =>
  [...pass.effect.removed].some(isRevision) || (pass.hasImage && pass.effect.announced?.length > 0);

/** The passes that a copy with this mark may lack. */
const passesSince = ({ model }: Story, { seq }: { seq: number }): Pass[] =>
  model.forgets.flatMap(({ passes }) => passes).filter((pass) => pass.hasImage && pass.seq > seq);

/** A system that has carried out these calls has lost all that those passes removed, and nobody else. */
function checkPurged(story: Story, what: string, { keys, people }: Receiver, passes: readonly Pass[]): void {
  const { model, world } = story;
  for (const fact of passes.flatMap(removedRevisions)) {
    check(keys.has(world.handles("object", fact.digest)), "Gone", `${what} still has ${describe(fact)}`);
  }
  const erased = IDENTIFIERS.filter((who) => people.has(world.handles("id", model.subject(who).name)));
  checkSays(
    what,
    { erased },
    { erased: IDENTIFIERS.filter((who) => passes.some((pass) => pass.erased.includes(who))) },
  );
}

export const restoreJobs: Record<string, Operation> = {
  recordCopy: {
    weight: 2,
    async run(story) {
      const { model, world } = story;
      const { mark, generation } = await story.store.recordCopy();
      const underWay = model.destinations.length > 0 ? story.forgetsThatAre("disposing") : [];
      const lacking = underWay.map(({ passes }) => passes.at(-1)).filter(callsDestinations);
      const expected = Math.min(model.generation, ...lacking.map(({ generationBefore }) => generationBefore));
      checkSays("a recorded copy", { generation }, { generation: expected });
      model.outsideCopies.push(generation);
      model.marks.push({ mark, seq: Math.min(world.head.seq, ...lacking.map(({ seq }) => seq - 1)) });
    },
  },

  reconcile: {
    weight: 2,
    runsDespite: "damage",
    when: ({ model }) => model.marks.length > 0,
    async run(story) {
      const { store } = story;
      const copy = story.pick(story.model.marks);
      const passes = passesSince(story, copy);
      const { allow, mark: through } = await store.admit({ purpose: "restore", mark: copy.mark });
      check(!allow || !passes.some(callsDestinations), "Permanent", "the gate admits a copy from before a removal");
      check(allow || passes.length > 0, "Honest", "the gate denies a copy though nothing was removed");

      const typed = IDENTIFIERS.map((who) => spell(story, who));
      const erased = typed.filter((_, index) => passes.some((pass) => pass.erased.includes(IDENTIFIERS[index])));
      checkSays("erasedAmong", { erased: await store.erasedAmong(typed, { since: copy.mark }) }, { erased });
      const restored = new Receiver();
      for (const purge of await collect(store.purgesSince(copy.mark))) restored.receive(purge);
      checkPurged(story, "a restored copy", restored, passes);
      checkSays("a statement", await store.recordRestore({ since: copy.mark, through }), { isCurrent: true });
    },
  },

  replay: {
    weight: 1,
    when: ({ model }) => model.marks.length > 0 && model.destinations.some(({ receiver }) => !receiver.isBehind),
    async run(story) {
      const { model, world } = story;
      const copy = story.pick(model.marks);
      const { name, url, receiver } = story.pick(model.destinations.filter((each) => !each.receiver.isBehind));
      const restored = new Receiver();
      world.receivers.set(url, restored);
      const { id } = await story.store.replayPurges(name, { since: copy.mark });
      for (const ticket of [...restored.taken.keys()]) {
        restored.carryOut(ticket);
        await story.store.acknowledgePurge({ ticket }, { count: 1 });
      }
      checkSays("a replay", await story.store.waitFor(id), { status: "complete" });
      world.receivers.set(url, receiver);
      checkPurged(story, `${name}, after a replay,`, restored, passesSince(story, copy));
    },
  },
};
