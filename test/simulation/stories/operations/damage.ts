import { describe } from "../../items.ts";
import { checkDamageReport, checkDoctor } from "../checks/health.ts";
import type { Fact } from "../model/facts.ts";
import type { Operation, Story } from "../story.ts";
import { ownCopies } from "./copies.ts";
import { file } from "./forgetting.ts";
import { isData } from "./saving.ts";

/** Only a restore ends damage, so there must be something to restore. */
const hasCopy = ({ model }: Story): boolean => ownCopies(model).length > 0;

/** Damage to a payload that no other revision has touches one revision alone. */
const withOwnPayload = ({ model }: Story): Fact[] =>
  model.live((fact) => isData(fact) && !fact.damage && model.live(({ text }) => text === fact.text).length === 1);

const lostToCopies = ({ model }: Story): Fact[] =>
  ownCopies(model)
    .flatMap(({ saves }) => [...saves.keys()])
    .filter((fact) => fact.state === "missing" && (isData(fact) || fact.who));

async function examine(story: Story): Promise<void> {
  story.world.restart();
  await story.settle();
  await checkDoctor(story, { isAfterDeepCheck: false });
  await checkDamageReport(story);
  await checkDoctor(story);
}

export const damage: Record<string, Operation> = {
  /** One byte changes, or a payload that is an object of its own is deleted. */
  damagePayload: {
    weight: 2,
    when: (story) => hasCopy(story) && withOwnPayload(story).length > 0,
    run(story) {
      const fact = story.pick(withOwnPayload(story));
      const { objects } = story.world.storage.content;
      const isApart = [...objects.values()].some((body) => body.toString() === fact.text);
      fact.damage = isApart && story.oneIn(2) ? "deleted" : "changed";
      story.note(`${describe(fact)} is ${fact.damage}`);
      for (const [key, body] of objects) {
        if (!body.includes(fact.text)) continue;
        const changed = body.toString("latin1").replaceAll(fact.text, fact.text.replace(".", "!"));
        if (fact.damage === "deleted") objects.delete(key);
        else objects.set(key, Buffer.from(changed, "latin1"));
      }
      return examine(story);
    },
  },

  /** Roots that the store can still resolve, and that cover something which only a copy has. */
  forgetWhatIsLost: {
    weight: 6,
    when: (story) => lostToCopies(story).length > 0 && story.forgetsThatAre("awaiting").length === 0,
    run(story) {
      const { name, who } = story.pick(lostToCopies(story));
      if (who) return file(story, { subject: who }, { names: () => false, people: [who] });
      if (story.model.live((fact) => fact.name === name).length === 0) {
        return file(story, { everything: true }, { names: () => true });
      }
      return file(story, { ids: [name] }, { names: (fact) => fact.name === name });
    },
  },

  loseContent: {
    weight: 3,
    when: (story) => hasCopy(story) && (ownCopies(story.model).length > 1 || story.oneIn(4)),
    run(story) {
      const { model, world } = story;
      world.storage.content.objects.clear();
      for (const fact of model.live()) Object.assign(fact, { state: "missing", damage: undefined });
      model.isContentLost = true;
      return examine(story);
    },
  },
};
