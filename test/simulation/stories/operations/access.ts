import type { PersonExport } from "../../../../lib/client/methods/access-requests.ts";
import { checkRefused, checkSays } from "../../violation.ts";
import { digestsOf, revisionsIn } from "../checks/previews.ts";
import type { Access } from "../model/facts.ts";
import { dataOf, isPerson, recordsNamed, recordsOf } from "../model/people.ts";
import { IDENTIFIERS, spell } from "../spellings.ts";
import type { Operation, Story } from "../story.ts";

const open = ({ model }: Story): Access[] => model.accesses.filter(({ answer }) => !answer);

/** An export holds its person's data and nobody else's. What is also about others is in it only if included. */
function checkExport(
  { model, world, now }: Story,
  access: Access,
  exported: PersonExport,
  includeShared: boolean,
): void {
  world.count("compared: export");
  const own = recordsOf(model.live(), access.people);
  const others = dataOf(
    model,
    model.live((fact) => isPerson(fact) && !own.includes(fact)),
  );
  const data = dataOf(model, own).filter(({ deleted }) => !deleted);
  const lost = data.filter(({ damage }) => damage);
  const withheld = data.filter((fact) => !fact.damage && !includeShared && others.includes(fact));
  const revisions = data.filter((fact) => !fact.damage && !withheld.includes(fact));
  for (const [list, facts] of Object.entries({ revisions, withheld, lost })) {
    checkSays(`the export for ${access.who}`, { [list]: revisionsIn(exported[list]) }, { [list]: digestsOf(facts) });
  }
  access.answeredAt = now;
  access.answer = { exported: revisions.length, withheld: withheld.length, lost: lost.length };
  if (revisions.length > 0) model.outsideCopies.push(model.generation);
}

function enter({ model, now }: Story, id: string, who: string): Access {
  model.accesses.push({ id, who, people: model.people(who), filedAt: now });
  return model.accesses.at(-1);
}

export const access: Record<string, Operation> = {
  requestAccess: {
    weight: 1,
    async run(story) {
      const who = story.pick(IDENTIFIERS);
      story.note(who);
      enter(story, (await story.store.requestAccess(spell(story, who))).id, who);
    },
  },

  /** The answer is for the person who asked, whatever has become of their identifier. */
  answerAccess: {
    weight: 0.7,
    when: (story) => open(story).length > 0,
    async run(story) {
      const { model, store } = story;
      const [asked, includeShared] = [story.pick(open(story)), story.oneIn(2)];
      story.note(`${asked.id} of ${asked.who}`);
      const answering = store.answerAccess(asked.id, () => {}, { includeShared });
      const isInUse = recordsOf(model.live(), recordsNamed(model, model.live(), asked.who)).length > 0;
      if (asked.people.length === 0 && isInUse) {
        return checkRefused(answering, "asker_unconfirmed", "Exact", "an answer with a later owner's data");
      }
      checkExport(story, asked, await answering, includeShared);
    },
  },

  /** A list alone gets an entry of its own. */
  exportPerson: {
    weight: 0.4,
    async run(story) {
      const [who, includeShared] = [story.pick(IDENTIFIERS), story.oneIn(2)];
      story.note(who);
      const exported = await story.store.exportPerson(spell(story, who), { includeShared });
      checkExport(story, enter(story, exported.request, who), exported, includeShared);
    },
  },
};
