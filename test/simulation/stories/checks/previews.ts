import type { Explanation } from "../../../../lib/client/calls/follow.ts";
import { checkSays } from "../../violation.ts";
import { countsOf, effectOf, evidenceOf, namesOf, whatStays } from "../model/effects.ts";
import { type Effect, type Fact, isRevision, type Roots } from "../model/facts.ts";
import { outcomeOf, peopleOf } from "../model/people.ts";
import type { Story } from "../story.ts";

export const digestsOf = (facts: Iterable<Fact>): string[] =>
  [...facts]
    .filter(isRevision)
    .map(({ digest }) => digest)
    .sort();

export const revisionsIn = (references: readonly { revision?: string }[]): string[] =>
  references.map(({ revision }) => revision).sort();

/** A preview of some roots, or the explanation of a request. */
export function checkPreview({ model, world }: Story, shown: Explanation, roots: Roots, effect: Effect): void {
  world.count("compared: preview");
  const { reach, removed } = effect;
  const held = new Set([...reach].filter((fact) => !removed.has(fact)));
  const label = (fact: Fact) =>
    `${isRevision(fact) ? fact.digest : fact.name} ${removed.has(fact) ? "goes" : "is held"}`;
  const said = {
    ...shown,
    ...shown.removed,
    artifacts: revisionsIn(shown.removed.artifacts),
    items: shown.items.map(({ name, revision, held }) => `${revision ?? name} ${held ? "is held" : "goes"}`).sort(),
    siblings: revisionsIn(shown.stays.siblings),
    shared: shown.stays.shared.map(({ revision }) => model.live(({ digest }) => digest === revision)[0]?.text).sort(),
    destinations: shown.outside.destinations.map(({ name }) => name).sort(),
    copies: shown.outside.copies.count,
  };
  const { sharedTexts, siblings } = whatStays(model, effect);
  const backup = model.backups.at(-1)?.saves ?? new Map();
  const { seeds } = effectOf(model, roots, { facts: [...backup.keys()], saveOf: (fact) => backup.get(fact) });
  const isOnlyInBackups = reach.size === 0 && [...seeds].some(({ state }) => state !== "forgotten");
  checkSays("a preview", said, {
    generation: model.generation,
    artifacts: digestsOf(removed),
    selections: namesOf(removed, "selection"),
    streams: namesOf(removed, "decision"),
    items: [...new Set([...reach].map(label))].sort(),
    siblings: digestsOf(siblings),
    shared: sharedTexts.sort(),
    evidence: evidenceOf(effect),
    heldRedacts: evidenceOf({ ...effect, removed: held })?.redacts || undefined,
    people: roots.people && peopleOf(model, roots, effect).map((person) => outcomeOf([person])),
    backups: removed.size > 0 || isOnlyInBackups || shown.announced ? model.backups.map(({ name }) => name) : [],
    destinations: model.destinations.map(({ name }) => name).sort(),
    copies: model.outsideCopies.length,
  });
  if (model.hasOutside) checkSays("a preview", shown, { announced: effect.announced?.length || undefined });
  checkSays("a preview", shown.counts, countsOf(model, effect));
}
