// What a Forget does, as docs/concepts.md, holds.md, people.md and evidence.md tell it.
import { cascade, closureAmong, withBookkeeping } from "../../items.ts";
import { dispensable } from "./deletes.ts";
import {
  type Effect,
  type Fact,
  type Forget,
  isBookkeeping,
  isRecordGone,
  isRevision,
  type Pass,
  type Roots,
  type Save,
} from "./facts.ts";
import type { Model } from "./model.ts";
import { isIdentifier, isPerson, recordsNamed, recordsOf } from "./people.ts";

/** What the legal holds keep among `facts`. */
export function heldAmong({ holds }: Model, facts: readonly Fact[]): Set<Fact> {
  const covered = holds.flatMap(({ scope, name, people }) =>
    people
      ? [...cascade(facts, recordsOf(facts, people))]
      : facts.filter((fact) => scope === "store" || fact.name === name),
  );
  return withBookkeeping(facts, closureAmong(facts, covered));
}

/** A held item that the store has lost, and that its newest backup has, still keeps what it depends on. */
function heldInStore(model: Model): Set<Fact> {
  const lost = [...(model.backups.at(-1)?.saves.keys() ?? [])].filter(({ state }) => state === "missing");
  return heldAmong(model, [...model.live(), ...lost]);
}

/** A lost person whom a hold may cover stays as they are, so that a restore can bring back what is held. */
export function barredForGood(model: Model, effect: Effect): Fact[] {
  const { barred } = effect;
  const isLost = (id: string) => model.live((fact) => fact.name === id && !isRecordGone(fact)).length === 0;
  const mayCoverAnyone = ({ scope, name }) => scope === "store" || (scope === "id" && isLost(name));
  if (barred.length === 0 || model.holds.some(mayCoverAnyone)) return [];
  const held = new Set([
    ...heldInStore(model),
    ...heldBackBy(effect),
    ...model.holds.flatMap(({ people = [] }) => people),
  ]);
  return barred.filter((record) => !(record.merged ?? [record]).some((each) => held.has(each)));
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
    kept = withBookkeeping(facts, new Set([...kept, ...closureAmong(facts, parts)]));
  }
  return kept;
}

/** Where a Forget is worked out, if not in the store as it is. */
interface Among {
  readonly facts?: readonly Fact[];
  readonly saveOf?: (fact: Fact) => Save | undefined;
  /** What stays there though no hold says so. */
  readonly kept?: Iterable<Fact>;
  /** The records that an approver has seen its identifiers stand for. */
  readonly bound?: ReadonlySet<Fact>;
}

/** The roots and all that follows from them. */
export function effectOf(model: Model, roots: Roots, among: Among = {}): Effect {
  const { facts = model.live(), saveOf = (fact: Fact) => fact.save } = among;
  const { names, people = [] } = roots;
  const direct = people.map((who) => recordsNamed(model, facts, who, among.bound));
  const records = direct.map((each) => recordsOf(facts, each));
  // Whoever is about to be saved under one of the identifiers would get this record.
  const firsts = roots.isOfRestore ? [] : people.map((who) => model.subject(who)).filter((first) => !first.isUnaliased);
  const starts = closureAmong(
    facts,
    [...direct.flat().flatMap((record) => record.merged ?? record), ...firsts].filter((fact) => facts.includes(fact)),
  );
  const named = facts.filter((fact) => starts.has(fact) || names(fact, saveOf(fact)));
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
  const barred = firsts.filter((record) => !facts.includes(record));
  const removed = cascade(facts, going);
  const spared = named.length - taken.length;
  return announcing(model, roots, { seeds, reach, removed, named: direct.flat(), people: records, barred, spared });
}

/** Other systems hear of each named person once: when they are erased, or if the store lacks them, when no hold may cover them. */
function announcing(model: Model, { people = [] }: Roots, effect: Effect, last?: Pass): Effect {
  const [announced, heldOutside] = [[], []];
  const isCovered = (first: Fact) => effect.barred.includes(first) && !barredForGood(model, effect).includes(first);
  for (const [position, who] of people.entries()) {
    if (last && last.people[position].record !== "held" && !last.effect.heldOutside.includes(position)) continue;
    const records = effect.people[position].filter((record) => effect.reach.has(record));
    if (records.length > 0) {
      if (records.every((record) => effect.removed.has(record))) announced.push(position);
    } else if (!model.person(who)) {
      const isHeld = model.holds.some(({ scope }) => scope === "store") || isCovered(model.subject(who));
      (model.hasOutside && isHeld ? heldOutside : announced).push(position);
    }
  }
  return { ...effect, announced, heldOutside };
}

/** The identifiers that a pass names to other systems. */
export function erasedBy(model: Model, { people = [] }: Roots, effect: Effect): string[] {
  return (effect.announced ?? []).flatMap((position) => {
    const records = effect.people[position].filter((record) => effect.reach.has(record));
    const given = people[position];
    const isLost = (fact: Fact) => fact.state === "missing" && isIdentifier(fact) && !model.person(fact.who);
    const own = records.length > 0 ? records : model.facts.filter((fact) => fact.who === given && isLost(fact));
    const partners = own.flatMap(({ merged = [] }) => merged).filter(isLost);
    const hasLeft = records.some(({ who, isUnaliased }) => who === given && isUnaliased);
    const names = [...records.filter(isIdentifier), ...partners].map(({ who }) => who);
    return hasLeft || model.person(given) ? names : [given, ...names];
  });
}

/** What a deletion pass does with the deleted items that it names. It bars those that the store has lost. */
export function deletionEffect(model: Model, names: Roots["names"]): Effect {
  const named = model.facts.filter((fact) => fact.deleted && names(fact, fact.save));
  const stored = named.filter(({ state }) => state === "live");
  const removed = dispensable(model, stored, heldInStore(model));
  const kept = stored.filter((fact) => !removed.has(fact) && fact.role !== "attribution").length;
  const barred = named.filter(({ state }) => state === "missing");
  return { seeds: removed, reach: removed, removed, named: [], people: [], barred, spared: 0, kept };
}

export const heldBackBy = ({ reach, removed }: Effect): Fact[] => [...reach].filter((fact) => !removed.has(fact));

export const heldRootsOf = (effect: Effect): Fact[] => heldBackBy(effect).filter((fact) => effect.seeds.has(fact));

/** A later pass starts from what the last one held back, and not from the request's roots. */
export function nextEffect(model: Model, { roots, passes, approval }: Forget, among?: Among): Effect {
  if (roots.isDeletion) return deletionEffect(model, roots.names);
  const whole = effectOf(model, roots, { ...among, bound: approval?.named });
  const last = passes.at(-1)?.effect;
  if (!last) return whole;
  const heldBack = heldRootsOf(last);
  const later = effectOf(model, { names: (fact) => heldBack.includes(fact), dueDocuments: roots.dueDocuments }, among);
  return announcing(
    model,
    roots,
    { ...later, named: whole.named, people: whole.people, barred: whole.barred },
    passes.at(-1),
  );
}

/** A stream, and a document's personal part, is shown and approved as one. */
export const unitOf = (fact: Fact): unknown =>
  fact.kind === "decision" ? fact.name : fact.role === "personal" ? fact.document : fact;

/**
 * After a request has been blocked, a person's cascade approval covers no root that they did not see.
 * It never covers a person whom they did not see, unless it is for the whole store.
 */
export function isCovered({ seeds, reach, removed }: Effect, { roots, approval, wasBlocked }: Forget): boolean {
  if (!approval) return false;
  const { scope, shown } = approval;
  const isShown = (fact: Fact) => shown.has(unitOf(fact));
  const lineage = wasBlocked && shown.size > 0 ? cascade([...reach], [...reach].filter(isShown)) : reach;
  const isStranger = (fact: Fact) => isPerson(fact) && (roots.people || fact.merged || !seeds.has(fact));
  const cascades = (fact: Fact) =>
    scope === "cascade" && fact.kind !== "decision" && lineage.has(fact) && !isStranger(fact);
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
  // A stub no longer has its text.
  const textOf = ({ text, damage }: Fact) => (damage === "stub" ? [] : [text]);
  const texts = new Set(revisions.filter((fact) => fact.role === "data" || isBookkeeping(fact)).flatMap(textOf));
  const surviving = new Set(survivors.flatMap(textOf));
  return {
    sharedTexts: [...texts].filter((text) => surviving.has(text)),
    siblings: survivors.filter(({ name }) => revisions.some((revision) => revision.name === name)),
  };
}

/** Intact revisions that derive from a stub of unknown ancestry. */
export function unattributedOf(model: Model): Fact[] {
  const derived = cascade(
    model.live(),
    model.live(({ hasLostEdges }) => hasLostEdges),
  );
  return [...derived].filter((fact) => isRevision(fact) && fact.damage !== "stub" && !isBookkeeping(fact));
}

/** `stubbed` is the damage that the new image keeps as stubs. `bytes` is left out until a listing has shown each size. */
export function countsOf(
  model: Model,
  effect: Effect,
  going = effect.removed,
  stubbed: readonly Fact[] = [],
): Record<string, number> {
  const { reach, removed } = effect;
  const { sharedTexts, siblings } = whatStays(model, effect, going);
  const bytes = [...removed].reduce((total, { size }) => total + size, 0);
  return {
    revisions: [...removed].filter(isRevision).length,
    selections: namesOf(removed, "selection").length,
    streams: namesOf(removed, "decision").length,
    ...(!Number.isNaN(bytes) && { bytes }),
    held: countItems(reach) - countItems(removed) + (effect.heldOutside?.length ?? 0),
    kept: effect.kept || undefined,
    sharedPayloads: sharedTexts.length,
    siblings: siblings.length,
    unattributed:
      unattributedOf(model).filter((fact) => !going.has(fact) && !stubbed.includes(fact)).length || undefined,
  };
}

export function evidenceOf({ removed, spared }: Effect): { redacts: number; spared: number } | undefined {
  const redacts = new Set([...removed].filter(({ role }) => role === "personal").map(unitOf)).size;
  return redacts + spared > 0 ? { redacts, spared } : undefined;
}
