import { attributionItem, describe, referenceOf } from "../../items.ts";
import { checkRefused } from "../../violation.ts";
import { isIdentifier, recordsOf } from "../model/people.ts";
import { IDENTIFIERS, spell, spellAll } from "../spellings.ts";
import type { Operation, Story } from "../story.ts";
import { areBarred, expectFollowUps, somePeople, thoseWhoAre } from "./people.ts";
import { isData } from "./saving.ts";

/** A change matters most to an identifier that an open erasure or a hold names. */
function mostlyNamed(story: Story, among: string[]): string | undefined {
  const named = [
    ...story.forgetsThatAre("awaiting", "held").flatMap(({ roots }) => roots.people ?? []),
    ...story.model.holds.flatMap(({ people = [] }) => people.map(({ who }) => who)),
  ];
  return story.pick([...among, ...named.flatMap((who) => (among.includes(who) ? [who, who, who] : []))]);
}

/** Mostly someone who is present. */
const someone = (story: Story, among = IDENTIFIERS): string =>
  mostlyNamed(story, story.oneIn(8) ? among : thoseWhoAre(story, "present", among)) ?? among[0];

const intactData = ({ model }: Story) => model.shown((fact) => isData(fact) && !fact.damage);

/** Whether each person behind an identifier has another. */
function hasOthers({ model }: Story, who: string): boolean {
  const isOther = (record) => isIdentifier(record) && record.who !== who;
  return model.records(who).every((record) => recordsOf(model.live(), [record]).some(isOther));
}

const spare = (story: Story): string[] => thoseWhoAre(story, "present").filter((who) => hasOthers(story, who));

async function unalias(story: Story, who: string): Promise<void> {
  const { model, store } = story;
  story.note(who);
  const freeing = store.unalias(spell(story, who));
  const isRepeat = model.facts.some((fact) => fact.who === who && fact.isUnaliased);
  if (!model.person(who)) return isRepeat ? freeing : checkRefused(freeing, "unknown_subject", "Honest", "an unalias");
  if (!hasOthers(story, who)) return checkRefused(freeing, "last_identifier", "Exact", "a last identifier's unalias");
  await freeing;
  for (const record of model.records(who)) record.isUnaliased = true;
  model.bars.set(who, "unknown");
  model.usedUp.add(who);
}

export const changes: Record<string, Operation> = {
  merge: {
    weight: 2.5,
    when: (story) => thoseWhoAre(story, "present").length > 1,
    async run(story) {
      const { model, store } = story;
      const a = someone(story);
      const b = someone(
        story,
        IDENTIFIERS.filter((who) => who !== a),
      );
      story.note(`${a} and ${b}`);
      const merge = () => store.merge(spell(story, a), spell(story, b));
      if (!model.person(a) || !model.person(b)) return checkRefused(merge(), "unknown_subject", "Exact", "a merge");
      const [first, second] = [model.people(a), model.people(b)];
      const merged = [...new Set([...first, ...second].flatMap((person) => person.merged ?? person))];
      if (merged.length > 1) for (const person of merged) person.merged = merged;
      await expectFollowUps(story, { [a]: second, [b]: first }, merge);
    },
  },

  unalias: {
    weight: 0.7,
    run: (story) => unalias(story, someone(story)),
  },

  /** An identifier leaves its person, and data about its next owner follows at once. */
  passOn: {
    weight: 3,
    when: (story) => spare(story).length > 0,
    async run(story) {
      const who = mostlyNamed(story, spare(story));
      await unalias(story, who);
      await attribute(story, [who]);
    },
  },

  attribute: {
    weight: 1.5,
    run: (story) => attribute(story, somePeople(story)),
  },
};

async function attribute(story: Story, about: string[]): Promise<void> {
  const { model, store, world } = story;
  const target = story.pick(intactData(story));
  if (!target) return;
  story.note(`${describe(target)} is about ${about}`);
  const linking = store.attribute(referenceOf(target), spellAll(story, about));
  if (areBarred(story, about)) return checkRefused(linking, "subject_erased", "Permanent", "a barred attribution");
  await linking;
  const people = [...new Set(about.map((who) => model.admit(who)))];
  model.store(model.fact({ ...attributionItem(world.handles, target, people), role: "attribution" }));
}
