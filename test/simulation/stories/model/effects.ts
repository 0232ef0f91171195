// What a Forget does, as docs/concepts.md, holds.md, people.md and evidence.md tell it.
import { cascade, closure } from "../../items.ts";
import { type Effect, type Fact, type Forget, isRevision, type Pass, type Roots, type Save } from "./facts.ts";
import type { Model } from "./model.ts";

const withAliases = (facts: readonly Fact[], held: Set<Fact>): Set<Fact> =>
  new Set([...held, ...facts.filter(({ role, needs }) => role === "subject" && held.has(needs[0]))]);

/** What the legal holds keep among `facts`. */
export function heldAmong({ holds }: Model, facts: readonly Fact[]): Set<Fact> {
  const covered = holds.flatMap(({ scope, name }) => {
    const named = facts.filter((fact) => scope === "store" || fact.name === name);
    return scope === "subject" ? [...cascade(facts, closure(named))] : named;
  });
  return withAliases(facts, closure(covered));
}

/** A held item that the store has lost, and that its newest backup has, still keeps what it depends on. */
function heldInStore(model: Model): Set<Fact> {
  const lost = [...(model.backups.at(-1)?.saves.keys() ?? [])].filter(({ state }) => state === "missing");
  return heldAmong(model, [...model.live(), ...lost]);
}

/** A personal part stays whole while its document can be signed, or while any piece of it is held. */
function keptFrom(facts: readonly Fact[], held: Set<Fact>, reach: Set<Fact>, { dueDocuments }: Roots): Set<Fact> {
  const mustStay = ({ document }: Fact) =>
    !facts.some(({ name }) => name.endsWith(`${document.id}/certificate`)) ||
    dueDocuments?.includes(document.id) === false;
  const pieces = [...reach].filter(({ role }) => role === "personal");
  let kept = held;
  for (let before = -1; kept.size > before; ) {
    before = kept.size;
    const documents = pieces.filter((piece) => mustStay(piece) || kept.has(piece)).map(({ document }) => document);
    const parts = pieces.filter(({ document }) => documents.includes(document));
    kept = withAliases(facts, new Set([...kept, ...closure(parts)]));
  }
  return kept;
}

/** Where a Forget is worked out, if not in the store as it is. */
interface Among {
  readonly facts?: readonly Fact[];
  readonly saveOf?: (fact: Fact) => Save | undefined;
  /** What stays there though no hold says so. */
  readonly kept?: Iterable<Fact>;
}

/** The roots and all that follows from them. */
export function effectOf(model: Model, roots: Roots, among: Among = {}): Effect {
  const { facts = model.live(), saveOf = (fact: Fact) => fact.save } = among;
  const { names, people = [] } = roots;
  const records = closure(facts.filter(({ who }) => people.includes(who)));
  const named = facts.filter((fact) => records.has(fact) || names(fact, saveOf(fact)));
  const taken = named.filter(({ role }) => role !== "evidence");
  const openings = taken.filter(({ role }) => role === "personal").map(({ document }) => model.opening(document));
  const seeds = new Set([...taken, ...openings]);
  const reach = cascade(facts, seeds);
  const kept = keptFrom(
    facts,
    new Set([...heldAmong(model, facts), ...(among.kept ?? heldInStore(model))]),
    reach,
    roots,
  );
  // A selection or stream goes for its own sake, or for the sake of a revision that goes.
  const going = [...reach].filter((fact) => !kept.has(fact) && (isRevision(fact) || seeds.has(fact)));
  const barred = people.map((who) => model.subject(who)).filter((record) => !facts.includes(record));
  return { seeds, reach, removed: cascade(facts, going), barred, spared: named.length - taken.length };
}

export const heldBackBy = ({ reach, removed }: Effect): Fact[] => [...reach].filter((fact) => !removed.has(fact));

export const heldRootsOf = (effect: Effect): Fact[] => heldBackBy(effect).filter((fact) => effect.seeds.has(fact));

/** A later pass starts from what the last one held back, and not from the request's roots. */
export function nextEffect(model: Model, { roots, passes }: Forget, among?: Among): Effect {
  const last = passes.at(-1)?.effect;
  if (!last) return effectOf(model, roots, among);
  const heldBack = heldRootsOf(last);
  const later = effectOf(model, { names: (fact) => heldBack.includes(fact), dueDocuments: roots.dueDocuments }, among);
  return { ...later, barred: effectOf(model, roots, among).barred };
}

/** A stream, and a document's personal part, is shown and approved as one. */
export const unitOf = (fact: Fact): unknown =>
  fact.kind === "decision" ? fact.name : fact.role === "personal" ? fact.document : fact;

/** After a request has been blocked, a person's cascade approval covers no root that they did not see. */
export function isCovered({ reach, removed }: Effect, { approval, wasBlocked }: Forget): boolean {
  if (!approval) return false;
  const { scope, shown } = approval;
  const isShown = (fact: Fact) => shown.has(unitOf(fact));
  const lineage = wasBlocked && shown.size > 0 ? cascade([...reach], [...reach].filter(isShown)) : reach;
  const cascades = (fact: Fact) => scope === "cascade" && fact.kind !== "decision" && lineage.has(fact);
  return [...removed].every((fact) => isShown(fact) || cascades(fact));
}

export const namesOf = (facts: Iterable<Fact>, kind: Fact["kind"]): string[] =>
  [...new Set([...facts].filter((fact) => fact.kind === kind).map(({ name }) => name))].sort();

const countItems = (facts: Iterable<Fact>): number =>
  new Set([...facts].map((fact) => (fact.kind === "decision" ? fact.name : fact))).size;

/** `going` is all that the same replacement removes. */
export function whatStays(model: Model, { removed }: Effect, going = removed) {
  const revisions = [...removed].filter(isRevision);
  const survivors = model.live((fact) => isRevision(fact) && !going.has(fact));
  const texts = new Set(revisions.filter(({ role }) => role === "data").map(({ text }) => text));
  return {
    sharedTexts: [...texts].filter((text) => survivors.some((survivor) => survivor.text === text)),
    siblings: survivors.filter(({ name }) => revisions.some((revision) => revision.name === name)),
  };
}

/** Intact revisions that derive from a stub of unknown ancestry. */
export function unattributedOf(model: Model): Fact[] {
  const derived = cascade(
    model.live(),
    model.live(({ hasLostEdges }) => hasLostEdges),
  );
  return [...derived].filter((fact) => isRevision(fact) && fact.damage !== "stub");
}

/** It leaves `bytes` out if a piece goes before any listing has shown its size. */
export function countsOf(model: Model, effect: Effect, going = effect.removed): Record<string, number> {
  const { reach, removed } = effect;
  const { sharedTexts, siblings } = whatStays(model, effect, going);
  const bytes = [...removed].reduce((total, { size }) => total + size, 0);
  return {
    revisions: [...removed].filter(isRevision).length,
    selections: namesOf(removed, "selection").length,
    streams: namesOf(removed, "decision").length,
    ...(!Number.isNaN(bytes) && { bytes }),
    held: countItems(reach) - countItems(removed),
    sharedPayloads: sharedTexts.length,
    siblings: siblings.length,
    unattributed: unattributedOf(model).filter((fact) => !going.has(fact)).length || undefined,
  };
}

export function evidenceOf({ removed, spared }: Effect): { redacts: number; spared: number } | undefined {
  const redacts = new Set([...removed].filter(({ role }) => role === "personal").map(unitOf)).size;
  return redacts + spared > 0 ? { redacts, spared } : undefined;
}

/** A person's records, and all that derives from them. */
export function factsAbout(model: Model, who: string): Fact[] {
  return [...cascade(model.live(), closure(model.live((fact) => fact.who === who)))].filter(isRevision);
}

export function peopleOf(model: Model, { people = [] }: Roots, { reach, removed }: Effect): Pass["people"] {
  return people.map((who) => {
    // A later pass does not reach someone who has been readmitted.
    const all = reach.has(model.person(who)) ? factsAbout(model, who) : [];
    const [records, data] = [true, false].map((isOwn) => all.filter(({ role }) => (role === "subject") === isOwn));
    const gone = data.filter((fact) => removed.has(fact)).length;
    const record = records.length === 0 ? "absent" : records.every((fact) => removed.has(fact)) ? "removed" : "held";
    return { removed: gone, held: data.length - gone, record };
  });
}

/** One person's outcome, from what each pass did to them. */
export function outcomeOf(passes: Pass["people"]) {
  const removed = passes.reduce((total, pass) => total + pass.removed, 0);
  const { record, held } = passes.at(-1);
  if (record === "held") return { outcome: removed > 0 ? "partly" : "held", removed, held };
  return { outcome: passes.every((pass) => pass.record === "absent") ? "nothing-found" : "erased", removed, held: 0 };
}
