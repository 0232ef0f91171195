import type { HoldTarget } from "../../../../lib/client/methods/holds.ts";
import { checkHoldsKeeping, checkRelease } from "../checks/holds.ts";
import type { Hold } from "../model/facts.ts";
import { spell } from "../spellings.ts";
import type { Operation, Story } from "../story.ts";
import { thoseWhoAre } from "./people.ts";
import { isData } from "./saving.ts";

/** A target, and what a hold on it is bound to. */
function someTarget(story: Story): [HoldTarget, Pick<Hold, "name" | "people">?] {
  const subject = story.pick(thoseWhoAre(story, "present"));
  if (subject && story.oneIn(2)) return [{ subject: spell(story, subject) }, { people: story.model.people(subject) }];
  const id = story.pick(story.model.live(isData))?.name;
  return !id || story.oneIn(8) ? [{ everything: true }] : [{ id }, { name: id }];
}

export const holds: Record<string, Operation> = {
  hold: {
    weight: 2.5,
    runsDespite: "damage",
    async run(story) {
      const [target, kept] = someTarget(story);
      story.note(JSON.stringify(target));
      const reference = story.model.holds.length === 1 ? story.world.canary("case") : undefined;
      const { id, scope } = await story.store.hold(target, { reference });
      story.model.holds.push({ id, scope, reference, ...kept });
      for (const who of thoseWhoAre(story, "present")) await checkHoldsKeeping(story, who);
    },
  },

  release: {
    weight: 2,
    when: ({ model }) => model.holds.length > 0,
    async run(story) {
      const { model, store } = story;
      const hold = story.pick(model.holds);
      story.note(`${hold.scope} ${hold.name}`);
      await checkRelease(story, hold);
      model.holds = model.holds.filter((each) => each !== hold);
      if (hold.reference) model.releasedReferences.push(hold.reference);
      await store.releaseHold(hold.id);
    },
  },
};
