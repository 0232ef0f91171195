import { describe, revisionItem } from "../../items.ts";
import { checkRefused } from "../../violation.ts";
import type { Operation, Story } from "../story.ts";
import { file } from "./forgetting.ts";
import { saveCall, someContent, someSources } from "./saving.ts";

/** No identifier is ever stored, so each is a canary from the start. */
export const IDENTIFIERS = ["who-a;", "who-b;", "who-c;", "who-d;"];

export const somePeople = (story: Story): string[] => [
  ...new Set(Array.from({ length: story.pick([1, 1, 1, 2]) }, () => story.pick(IDENTIFIERS))),
];

export const thoseWhoAre = ({ model }: Story, standing: string, among = IDENTIFIERS): string[] =>
  among.filter((who) => model.standing(who) === standing);

export const people: Record<string, Operation> = {
  saveAbout: {
    weight: 4,
    async run(story) {
      const { model, world } = story;
      const { id } = someContent(story);
      const text = `${world.canary("payload")}.`;
      const [about, sources] = [somePeople(story), someSources(story)];
      story.note(`${id} about ${about} from ${sources.map(describe)}`);
      const saving = saveCall(story, id, text, sources, about);
      if (thoseWhoAre(story, "erased", about).length > 0) {
        return checkRefused(saving, "subject_erased", "Permanent", "a save about someone erased");
      }
      await saving;
      const records = about.map((who) => model.admit(who));
      model.store(model.fact(revisionItem(id, text, [...new Set([...records, ...sources])])));
    },
  },

  alias: {
    weight: 2,
    when: (story) => thoseWhoAre(story, "present").length > 0,
    async run(story) {
      const { model, store } = story;
      const [who, alias] = [story.pick(thoseWhoAre(story, "present")), story.pick(IDENTIFIERS)];
      const readmit = story.oneIn(2);
      story.note(`${alias} for ${who}, readmit: ${readmit}`);
      const adding = store.alias(who, [alias], { readmit });
      const person = model.person(who);
      if ((model.person(alias) ?? person) !== person) return checkRefused(adding, "alias_taken", "Exact", "an alias");
      if (model.standing(alias) === "erased" && !readmit) {
        return checkRefused(adding, "subject_erased", "Permanent", "an alias that was erased");
      }
      await adding;
      model.admit(alias, person);
    },
  },

  erase: {
    weight: 2,
    runsDespite: "damage",
    run(story) {
      const subjects = somePeople(story);
      return file(story, { subjects }, { names: () => false, people: subjects });
    },
  },

  readmit: {
    weight: 1,
    when: (story) => thoseWhoAre(story, "erased").length > 0,
    async run(story) {
      const who = story.pick(thoseWhoAre(story, "erased"));
      story.note(who);
      await story.store.readmit(who);
      story.model.admit(who);
    },
  },
};
