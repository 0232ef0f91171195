import { closure, describe, peopleBehind, referenceOf, revisionItem } from "../../items.ts";
import { check, checkRefused, checkSays } from "../../violation.ts";
import { STORE } from "../../world/world.ts";
import type { Fact, Forget } from "../model/facts.ts";
import { isHeldOutside, missedBy } from "../model/people.ts";
import { IDENTIFIERS, spell, spellAll } from "../spellings.ts";
import type { Operation, Story } from "../story.ts";
import { file } from "./forgetting.ts";
import { saveCall, someContent, someSources } from "./saving.ts";

export const somePeople = (story: Story): string[] => [
  ...new Set(Array.from({ length: story.pick([1, 1, 1, 2]) }, () => story.pick(IDENTIFIERS))),
];

export const thoseWhoAre = ({ model }: Story, standing: string, among = IDENTIFIERS): string[] =>
  among.filter((who) => model.standing(who) === standing);

const thoseBarred = (story: Story, among?: string[]): string[] =>
  ["erased", "not-found"].flatMap((standing) => thoseWhoAre(story, standing, among));

export const areBarred = (story: Story, among: string[]): boolean => thoseBarred(story, among).length > 0;

/** `link` joins each identifier to some people. An erasure that missed them must be followed up, and only once. */
export async function expectFollowUps(
  story: Story,
  links: Record<string, Fact[]>,
  link: () => Promise<{ followUps: string[] }>,
): Promise<void> {
  const { model, world } = story;
  story.followUps = Object.entries(links).flatMap(([who, people]): Forget[] => {
    const follows = missedBy(model, who, people);
    if (!follows) return [];
    world.count("follow-ups of a missed person");
    const filed = model.forgets.find((each) => each.follows === follows && each.roots.people.includes(who));
    const kept = follows.isTicketKept && { ticket: follows.ticket, isTicketKept: true };
    return [
      filed ?? { roots: { names: () => false, people: [who] }, filedAt: follows.filedAt, follows, ...kept, passes: [] },
    ];
  });
  checkSays("a link", await link(), { followUps: story.followUps.map(({ id }) => id ?? "a new request") });
  story.followUps = [];
}

async function addAlias(story: Story, who: string, alias: string, readmit: boolean): Promise<void> {
  const { model, store } = story;
  story.note(`${alias} for ${who}, readmit: ${readmit}`);
  const add = () => store.alias(spell(story, who), [spell(story, alias)], { readmit });
  if (areBarred(story, [who])) return checkRefused(add(), "subject_erased", "Permanent", "an alias for someone barred");
  if (who === alias) return add().then(() => void model.admit(who));
  const expected = model.person(who) ?? model.nextRecord(who);
  if (model.people(alias).some((other) => other !== expected && !other.merged?.includes(expected))) {
    return checkRefused(add(), "alias_taken", "Exact", "someone else's alias");
  }
  const links = { [alias]: [expected] };
  if (areBarred(story, [alias]) && !readmit && !missedBy(model, alias, links[alias])) {
    return checkRefused(add(), "subject_erased", "Permanent", "an alias that is barred");
  }
  if (areBarred(story, [alias]) && isHeldOutside(model, alias) && !missedBy(model, alias, links[alias])) {
    return checkRefused(add(), "erasure_waits", "Exact", "an alias whose erasure waits");
  }
  // The model goes first, because a follow-up is previewed before the call returns.
  model.admit(alias, model.admit(who));
  await expectFollowUps(story, links, add);
}

export const people: Record<string, Operation> = {
  saveAbout: {
    weight: 4,
    async run(story) {
      const { model, world } = story;
      const { id } = someContent(story);
      const text = `${world.canary("payload")}.`;
      const [about, sources] = [somePeople(story), someSources(story)];
      story.note(`${id} about ${about} from ${sources.map(describe)}`);
      const saving = saveCall(story, id, text, sources, { about: spellAll(story, about) });
      if (areBarred(story, about)) {
        return checkRefused(saving, "subject_erased", "Permanent", "a save about someone erased");
      }
      await saving;
      const records = about.map((who) => model.admit(who));
      model.store(model.fact(revisionItem(id, text, [...new Set([...records, ...sources])])));
    },
  },

  inherit: {
    weight: 1.5,
    async run(story) {
      const { model, world, client } = story;
      const [{ id }, text] = [someContent(story), `${world.canary("payload")}.`];
      const inputs = [...someSources(story), ...someSources(story)];
      story.note(`${id} about the people of ${inputs.map(describe)}`);
      const items = [{ id, payload: { text }, peopleFrom: inputs.map(referenceOf) }];
      const saving = client.call("save", { store: STORE, items });
      if ([...closure(inputs)].some(({ role, hasLostEdges }) => hasLostEdges && role !== "subject")) {
        return checkRefused(saving, "lost", "Fail closed", "a save that inherits from a lost record");
      }
      const records = peopleBehind(model.live(), inputs);
      if (records.length === 0) return checkRefused(saving, "no_people", "Honest", "a save that inherits nobody");
      const fact = model.fact(revisionItem(id, text, records));
      const [{ revision }] = (await saving).references;
      check(revision === fact.digest, "Exact", `${describe(fact)} has other people than its inputs`);
      model.store(fact);
    },
  },

  alias: {
    weight: 2,
    when: (story) => thoseWhoAre(story, "present").length > 0,
    run: (story) => addAlias(story, story.pick(thoseWhoAre(story, "present")), story.pick(IDENTIFIERS), story.oneIn(2)),
  },

  /** The link that an erasure lacked, or a newcomer's claim to the identifier. */
  linkNotFound: {
    weight: 2,
    when: (story) => thoseWhoAre(story, "not-found").length > 0 && thoseWhoAre(story, "present").length > 0,
    run: (story) =>
      addAlias(
        story,
        story.pick(thoseWhoAre(story, "present")),
        story.pick(thoseWhoAre(story, "not-found")),
        story.oneIn(4),
      ),
  },

  signUpAgain: {
    weight: 1.5,
    when: (story) => areBarred(story, IDENTIFIERS),
    run(story) {
      const newId = story.pick(thoseWhoAre(story, "unknown")) ?? story.pick(IDENTIFIERS);
      return addAlias(story, newId, story.pick(thoseBarred(story)), true);
    },
  },

  erase: {
    weight: 2,
    runsDespite: "damage",
    run(story) {
      const subjects = somePeople(story);
      return file(story, { subjects: spellAll(story, subjects) }, { names: () => false, people: subjects });
    },
  },

  readmit: {
    weight: 1,
    when: (story) => areBarred(story, IDENTIFIERS),
    async run(story) {
      const who = story.pick(thoseBarred(story));
      story.note(who);
      const readmitting = story.store.readmit(spell(story, who), { ownPerson: true });
      if (isHeldOutside(story.model, who)) {
        return checkRefused(readmitting, "erasure_waits", "Exact", "readmitting someone whose erasure waits");
      }
      await readmitting;
      story.model.admit(who);
    },
  },
};
