// Whom an identifier stands for, and what becomes of it, as docs/people.md tells it.
import { cascade, closureAmong } from "../../items.ts";
import { type Effect, type Fact, type Forget, isBookkeeping, isRevision, type Pass, type Roots } from "./facts.ts";
import type { Model } from "./model.ts";

export const isPerson = ({ role, needs }: Fact): boolean => role === "subject" && needs.length === 0;

export const isIdentifier = ({ role, isUnaliased }: Fact): boolean => role === "subject" && !isUnaliased;

/** All the records among `facts` of the people whose records these are, or were. */
export function recordsOf(facts: readonly Fact[], records: readonly Fact[]): Fact[] {
  const stored = records.flatMap((record) => record.merged ?? record).filter((record) => facts.includes(record));
  return [...cascade(facts, closureAmong(facts, stored))].filter(({ role }) => role === "subject");
}

/** The records that an erasure by this identifier starts from: those that its approver saw, or else today's. */
export function recordsNamed(model: Model, facts: readonly Fact[], who: string, bound?: ReadonlySet<Fact>): Fact[] {
  // A merge leads to a person even after the store has lost their own record.
  const records = model.facts.filter((fact) => fact.who === who && (facts.includes(fact) || fact.merged));
  const seen = records.filter((record) => bound?.has(record));
  return seen.length > 0 ? seen : records.filter(isIdentifier);
}

/** The data that is about these people, or derives from that. */
export const dataOf = (model: Model, records: readonly Fact[]): Fact[] =>
  [...cascade(model.live(), recordsOf(model.live(), records))].filter(
    (fact) => isRevision(fact) && !isBookkeeping(fact),
  );

export const dataAbout = (model: Model, who: string): Fact[] => dataOf(model, recordsNamed(model, model.live(), who));

export function peopleOf(model: Model, { people = [] }: Roots, effect: Effect): Pass["people"] {
  const { reach, removed } = effect;
  // A later pass does not reach someone who has been readmitted.
  const all = effect.people.map((records) => records.filter((record) => reach.has(record)));
  return all.map((records, position) => {
    const data = dataOf(model, records);
    const gone = data.filter((fact) => removed.has(fact)).length;
    const first = all.findIndex(
      (other) => other.length === records.length && other.every((one) => records.includes(one)),
    );
    const isAbsent = records.length === 0;
    return {
      removed: gone,
      held: data.length - gone + Number(effect.heldOutside.includes(position)),
      record: isAbsent ? "absent" : records.every((fact) => removed.has(fact)) ? "removed" : "held",
      wasErased: isAbsent && model.bars.get(people[position]) === "erased",
      sameAs: isAbsent || first === position ? undefined : first,
    };
  });
}

/** One person's outcome, from what each pass did to them. */
export function outcomeOf(passes: Pass["people"]) {
  const removed = passes.reduce((total, pass) => total + pass.removed, 0);
  const { record, held } = passes.at(-1);
  const { wasErased, sameAs } = passes[0];
  if (record === "held" || held > 0) return { outcome: removed > 0 ? "partly" : "held", removed, held, sameAs };
  const ifAbsent = wasErased ? "already-erased" : "nothing-found";
  return { outcome: passes.every((pass) => pass.record === "absent") ? ifAbsent : "erased", removed, held: 0, sameAs };
}

/** Those who were merged with a person who goes, and whom only a copy still has. */
export const lostPartners = ({ removed }: Effect): Fact[] =>
  [...removed].flatMap(({ merged = [] }) => merged).filter(({ state }) => state !== "live");

/** The identifiers of people whom the last pass held back, and whom a Forget that named nobody has taken since. */
export function overtaken(model: Model, passes: readonly Pass[]): string[] {
  const hasChangedHands = (who: string) => model.facts.some((fact) => fact.who === who && fact.isUnaliased);
  const { effect } = passes.at(-1) ?? {};
  const taken = effect?.people.flat().filter((record) => !effect.removed.has(record) && record.state === "forgotten");
  return (taken ?? [])
    .map(({ who }) => who)
    .filter((who) => model.standing(who) === "unknown" && !hasChangedHands(who));
}

/** Only naming a person bars them. Call it before the pass's removals. */
export function endIdentifiers(model: Model, passes: readonly (readonly [Forget, Effect])[]): void {
  const [erased, released, notFound] = [new Set<string>(), new Set<string>(), new Set<string>()];
  for (const [{ roots, passes: earlier }, effect] of passes) {
    const named = effect.people.flat().flatMap((record) => record.merged ?? record);
    for (const record of [...effect.removed, ...lostPartners(effect)].filter(isIdentifier)) {
      (named.includes(record) ? erased : released).add(record.who);
    }
    for (const who of overtaken(model, earlier)) erased.add(who);
    for (const [position, who] of (roots.people ?? []).entries()) {
      const isNobody = !model.person(who) && !effect.people[position].some((record) => effect.reach.has(record));
      if (!isNobody || earlier.length > 0 || model.standing(who) !== "unknown") continue;
      notFound.add(who);
      const isLost = ({ state, isUnaliased }: Fact) => state === "missing" && !isUnaliased;
      const lost = model.facts.filter((fact) => fact.who === who && isLost(fact));
      for (const partner of lost.flatMap(({ merged = [] }) => merged).filter(isLost)) {
        if (model.standing(partner.who) === "unknown") notFound.add(partner.who);
      }
    }
  }
  for (const who of released) model.bars.set(who, "unknown");
  for (const who of notFound) model.bars.set(who, "not-found");
  for (const who of erased) model.bars.set(who, "erased");
}

/** The erasure that found nobody by this identifier, if one of these people was in the store by then. */
export function missedBy(model: Model, who: string, people: readonly Fact[]): Forget | undefined {
  if (model.bar(who) !== "not-found") return undefined;
  const foundNobody = ({ roots, passes, follows }: Forget): boolean => {
    const position = roots.people?.indexOf(who) ?? -1;
    if (position < 0 || passes.length === 0 || follows) return false;
    return outcomeOf(passes.map((pass) => pass.people[position])).outcome === "nothing-found";
  };
  const [erasure] = model.forgets.filter(foundNobody).sort((a, b) => (a.id < b.id ? 1 : -1));
  const stored = people.flatMap((person) => person.merged ?? person).filter(({ state }) => state === "live");
  return stored.some(({ save }) => save.savedAt <= erasure?.tookEffectAt) ? erasure : undefined;
}

/** Whether a hold keeps an erasure of this person from reaching other systems. */
export const isHeldOutside = (model: Model, who: string): boolean =>
  model.forgets.some(
    ({ endedAs, passes, roots }) =>
      !endedAs && passes.at(-1)?.effect.heldOutside?.some((position) => roots.people[position] === who),
  );
