import { cascade, describe } from "../../items.ts";
import { checkRefused } from "../../violation.ts";
import { checkDamageReport, checkDoctor, checkScrub } from "../checks/health.ts";
import { type Fact, isRevision } from "../model/facts.ts";
import type { Operation, Story } from "../story.ts";
import { ownCopies } from "./copies.ts";
import { file } from "./forgetting.ts";
import { isData } from "./saving.ts";

/** Only a restore ends damage, so there must be something to restore. */
const hasCopy = ({ model }: Story): boolean => ownCopies(model).length > 0;

/** Damage to a payload that no other revision has touches one revision alone. */
const withOwnPayload = ({ model }: Story): Fact[] =>
  model.shown((fact) => isData(fact) && !fact.damage && model.live(({ text }) => text === fact.text).length === 1);

const lostToCopies = ({ model }: Story): Fact[] =>
  ownCopies(model)
    .flatMap(({ saves }) => [...saves.keys()])
    .filter((fact) => fact.state === "missing" && (isData(fact) || fact.who));

const placesOf = ({ world }: Story, { text }: Fact): Buffer[] =>
  [...world.storage.content.objects.values()].filter((body) => body.includes(text));

/** The tail objects that hold a revision alone. */
function tailKeysOf({ world }: Story, { digest }: Fact): string[] {
  const handle = world.handles("object", digest);
  return [...world.storage.content.objects.keys()].filter(
    (key) => key.includes("/tail/revisions/") && key.includes(handle),
  );
}

/** Saved once since the last replacement, under an id of its own, and in all copies or in none. */
function recentWrites(story: Story): Fact[] {
  const { model } = story;
  return withOwnPayload(story).filter(
    (fact) =>
      tailKeysOf(story, fact).length === 1 &&
      placesOf(story, fact).length === 1 &&
      model.facts.every((other) => other === fact || other.name !== fact.name) &&
      [...cascade(model.live(), [fact])].every(isRevision) &&
      new Set(ownCopies(model).map(({ saves }) => saves.has(fact))).size === 1,
  );
}

async function examine(story: Story): Promise<void> {
  const { seq } = story.world.head;
  story.world.restart();
  await story.settle();
  // A cleanup that fell due meanwhile may have met the damage, or not.
  if (story.world.head.seq === seq) await checkDoctor(story, { isAfterDeepCheck: false });
  if (!story.model.hasLoss && story.oneIn(2)) await checkScrub(story);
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
      const isApart = placesOf(story, fact).some((body) => body.toString() === fact.text);
      fact.damage = isApart && story.oneIn(2) ? "deleted" : "changed";
      story.note(`${describe(fact)} is ${fact.damage}`);
      fact.wasScrubbed = false;
      fact.harmedKeys = [...objects.keys()].filter((key) => objects.get(key).includes(fact.text));
      for (const key of fact.harmedKeys) {
        const body = objects.get(key);
        story.world.layout.harmed.add(key);
        const changed = body.toString("latin1").replaceAll(fact.text, fact.text.replace(".", "!"));
        if (fact.damage === "deleted") objects.delete(key);
        else objects.set(key, Buffer.from(changed, "latin1"));
      }
      return examine(story);
    },
  },

  /** A hold changes what becomes of such an object, which tests of their own cover. */
  damageRecentWrite: {
    weight: 2,
    when: (story) => story.model.holds.length === 0 && !story.model.hasLostTables && recentWrites(story).length > 0,
    run(story) {
      const fact = story.pick(recentWrites(story));
      const { objects } = story.world.storage.content;
      const [key] = tailKeysOf(story, fact);
      fact.damage = story.pick(["vanished", "garbled"] as const);
      if (fact.damage === "vanished") objects.delete(key);
      else objects.set(key, Buffer.alloc(objects.get(key).length, "?"));
      fact.leavesBytes = fact.damage === "garbled" || placesOf(story, fact).length > 0;
      story.note(`${describe(fact)} is ${fact.damage}`);
      return examine(story);
    },
  },

  /** No lost backup may be restored, and a new one takes their place. */
  loseBackups: {
    weight: 0.5,
    when: ({ model }) => model.backups.length > 0,
    async run(story) {
      const { model, store, world } = story;
      const { name } = story.pick(model.backups);
      world.storage.backups.objects.clear();
      Object.assign(model, { backups: [], areBackupsLost: true });
      world.restart();
      await story.settle();
      await checkDoctor(story);
      const restoring = store.restore(name, { salvage: true, dryRun: story.oneIn(2) });
      await checkRefused(restoring, "damaged_source", "Fail closed", "a restore of a lost backup");
      await store.backup();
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
      return file(story, { ids: [name] }, { names: (fact) => fact.name === name, isByName: true });
    },
  },

  loseContent: {
    weight: 3,
    when: (story) => hasCopy(story) && (ownCopies(story.model).length > 1 || story.oneIn(4)),
    run(story) {
      const { model, world } = story;
      world.storage.content.objects.clear();
      for (const fact of model.live()) Object.assign(fact, { state: "missing", damage: undefined });
      for (const fact of model.facts) if (fact.deleted === "marked") fact.deleted = undefined;
      // A repeat of a delete whose marker is lost deletes again.
      story.repeats.length = 0;
      model.staff.clear();
      // A ticket that no pattern has kept lies in the content too.
      for (const forget of model.forgets) if (!forget.isTicketKept) forget.isTicketLost = true;
      model.isContentLost = true;
      return examine(story);
    },
  },
};
