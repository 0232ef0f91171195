// What an import, a restore or a new backup takes from a copy, as docs/recovery.md tells it.
import { cascade, closureAmong } from "../../items.ts";
import { effectOf, heldAmong, heldBackBy, heldRootsOf } from "./effects.ts";
import { type Copy, type Fact, type Forget, isRecordGone, isRevision, type Pass } from "./facts.ts";
import type { Model } from "./model.ts";
import { isIdentifier, isPerson } from "./people.ts";

export interface Intake {
  readonly copy: Copy;
  readonly added: readonly Fact[];
  readonly repaired: readonly Fact[];
  /** Among those repaired: the store had nothing left of them, so it counts them as added. */
  readonly found: readonly Fact[];
  readonly leftOut: readonly Fact[];
  /** Damage that the copy cannot repair. */
  readonly lost: readonly Fact[];
  /** Among those added: a Forget reaches them, but something keeps them. */
  readonly held: readonly Fact[];
  /** A Forget reaches them, they stay, and so a new request must ask about them. */
  readonly lingering: readonly Fact[];
  /** The copy's records of people whom an erasure named. */
  readonly named: readonly Fact[];
  readonly divergedStreams: readonly string[];
  /** Objects whose records cannot be told, which go only if the caller names them. */
  readonly givenUp: number;
  /** Records that are gone and that nothing needs, which the store can count but not name. */
  readonly nameless: number;
  readonly followsTotalLoss: boolean;
}

const isLive = ({ state }: Fact): boolean => state === "live";

const isNeeded = (model: Model, fact: Fact): boolean => model.live(({ needs }) => needs.includes(fact)).length > 0;

/** With no journal entry between them, a pass has seen all that the copy holds, and has nothing more to say of it. */
const isAfter = (pass: Pass, copy: Copy): boolean => pass.moment > copy.moment && pass.seq !== copy.seq;

/** What a Forget that came after a copy makes of it. It removes nothing unapproved, and holds prevail. */
function applyToCopy(model: Model, { roots, passes, approval }: Forget, copy: Copy) {
  const incoming = [...copy.saves.keys()];
  const [first, last] = [passes[0], passes.at(-1)];
  const isFirstPassLater = isAfter(first, copy);
  const start = isFirstPassLater ? roots : { names: (fact: Fact) => heldRootsOf(first.effect).includes(fact) };
  const inCopy = (facts: Iterable<Fact>) => [...facts].filter((fact) => copy.saves.has(fact));
  const kept = approval
    ? closureAmong(incoming, inCopy([...heldAmong(model, model.live()), ...heldBackBy(last.effect)]))
    : incoming;
  const among = { facts: incoming, saveOf: (fact: Fact) => copy.saves.get(fact), kept, bound: approval?.named };
  const { reach, removed } = effectOf(model, { ...start, dueDocuments: roots.dueDocuments }, among);
  const awaited = cascade(incoming, inCopy(heldRootsOf(last.effect)));
  // A person is the same whenever their record was made.
  const isSavedSince = (fact: Fact) => fact.save.moment > first.moment && !(roots.people && fact.role === "subject");
  const stays = (fact: Fact) => (isLive(fact) ? !isSavedSince(fact) : !removed.has(fact));
  return {
    named: effectOf(model, roots, among)
      .people.flat()
      .filter((record) => reach.has(record)),
    removed: [...removed].filter((fact) => !isLive(fact)),
    held: [...reach].filter((fact) => !isLive(fact) && !removed.has(fact)),
    lingering: [...reach].filter((fact) => stays(fact) && !awaited.has(fact)),
  };
}

function pastEffects(model: Model, copy: Copy): ReturnType<typeof applyToCopy>[] {
  const later = model.forgets.filter(
    ({ roots, passes }) => !roots.isDeletion && passes.length > 0 && isAfter(passes.at(-1), copy),
  );
  const effects = later.map((forget) => applyToCopy(model, forget, copy));
  for (const { fact, moment, seq } of copy.inherited ?? []) {
    const only = (some: Fact[]) => some.filter((each) => each === fact);
    for (const { named, removed, held, lingering } of pastEffects(model, { ...copy, moment, seq, inherited: [] })) {
      effects.push({ named: only(named), removed: only(removed), held: only(held), lingering: only(lingering) });
    }
  }
  return effects;
}

export function intakeOf(model: Model, copy: Copy): Intake {
  const incoming = [...copy.saves.keys()];
  const buried = cascade(
    incoming,
    incoming.filter(({ state }) => state === "forgotten"),
  );
  const bringsMore = incoming.some((fact) => !isLive(fact) && !buried.has(fact));
  const effects = bringsMore ? pastEffects(model, copy) : [];
  const excluded = cascade(incoming, [...buried, ...effects.flatMap(({ removed }) => removed)]);
  const leftOut = incoming.filter((fact) => excluded.has(fact) && !isLive(fact));
  const usable = incoming.filter((fact) => !leftOut.includes(fact) && !buried.has(fact));
  const isRival = (fact: Fact) =>
    model.live((own) => own !== fact && own.name === fact.name && own.sequence === fact.sequence).length > 0;
  const divergedStreams = [...new Set(usable.filter((fact) => fact.sequence && isRival(fact)).map(({ name }) => name))];
  const added = usable.filter((fact) => !isLive(fact) && !divergedStreams.includes(fact.name));
  const isIntact = (fact: Fact) => usable.includes(fact) && !copy.stubs.includes(fact);
  const derivesFromForgotten = (fact: Fact) => buried.has(fact) && isRevision(fact);
  const erased = incoming.filter(
    (fact) => isIdentifier(fact) && fact.state === "forgotten" && (model.bars.get(fact.who) ?? "unknown") !== "unknown",
  );
  return {
    copy,
    named: [...cascade(incoming, [...erased, ...effects.flatMap(({ named }) => named)])].filter(isIdentifier),
    added,
    repaired: model.live((fact) => fact.damage && isIntact(fact)),
    found: model.live((fact) => isRecordGone(fact) && isIntact(fact)),
    leftOut,
    lost: [...model.live((fact) => fact.damage), ...added].filter((fact) => !isIntact(fact)),
    held: added.filter((fact) => effects.some(({ held }) => held.includes(fact))),
    lingering: [...model.live(), ...added].filter(
      (fact) =>
        derivesFromForgotten(fact) || (!buried.has(fact) && effects.some(({ lingering }) => lingering.includes(fact))),
    ),
    divergedStreams,
    givenUp: model.live((fact) => isRecordGone(fact) && fact.leavesBytes && !isIntact(fact)).length,
    nameless: model.live((fact) => fact.damage === "vanished" && !isIntact(fact) && !isNeeded(model, fact)).length,
    followsTotalLoss: model.isContentLost,
  };
}

export function takeIn(model: Model, { copy, added, repaired, lost, leftOut, named }: Intake): void {
  // The earlier part of a stream is not barred if a managed backup can still give it back.
  const isBackedUp = (fact: Fact) =>
    model.backups.some((backup) => backup.saves.has(fact) && !intakeOf(model, backup).leftOut.includes(fact));
  const barred = leftOut.filter((fact) => fact.kind !== "decision" || !isBackedUp(fact));
  for (const fact of added) {
    model.store(fact);
    fact.save = copy.saves.get(fact) ?? fact.save;
  }
  for (const [fact, save] of copy.saves) {
    if (fact.state === "missing") continue;
    // A person who is made again after a loss is dated by a clock that can be behind the copy's.
    const order = isIdentifier(fact) && save?.savedAt && fact.save?.savedAt ? "savedAt" : "moment";
    if (save?.[order] > fact.save?.[order]) fact.save = save;
  }
  for (const fact of barred.filter(({ state, kind }) => state === "missing" && kind !== "selection")) {
    Object.assign(fact, { state: "forgotten", save: copy.saves.get(fact) });
    if (fact.who) model.usedUp.add(fact.who);
    // An identifier that is in use again is not barred. Only a tombstone on its first record as a person still shows.
    const isInUse = isIdentifier(fact) && model.person(fact.who) !== undefined;
    if (!isIdentifier(fact) || (isInUse && isPerson(fact))) continue;
    model.bars.set(fact.who, named.includes(fact) && !isInUse ? "erased" : (model.bars.get(fact.who) ?? "unknown"));
  }
  for (const fact of repaired) fact.damage = undefined;
  for (const fact of lost) {
    if (!isRecordGone(fact)) fact.damage = "stub";
    else if (!isNeeded(model, fact)) Object.assign(fact, { state: "missing", damage: undefined });
    else Object.assign(fact, { damage: "stub", hasLostEdges: true, needs: [], save: { moment: fact.save.moment } });
  }
  model.isContentLost = false;
  // A redaction record comes back with any of its document's evidence.
  for (const document of new Set(model.live(({ role }) => role === "evidence").map((fact) => fact.document))) {
    const { state } = model.opening(document);
    if (state !== "forgotten" && !(state === "missing" && document.isRedactedInBackups)) continue;
    const record = model.piece(document, "evidence", "redaction");
    if (record.state === "missing") model.store(Object.assign(record, { digest: undefined }));
  }
}

/** A new backup holds the live store, and what only older backups still have. */
export function backUp(model: Model, name: string): Copy {
  const copy = model.copy(name);
  const saves = new Map(copy.saves);
  let { stubs } = copy;
  const inherited = [];
  for (const older of model.backups.toReversed()) {
    const { added, repaired, leftOut, held } = intakeOf(model, older);
    const fresh = added.filter((fact) => !saves.has(fact));
    for (const fact of fresh.filter((each) => held.includes(each))) {
      const { moment, seq } = older.inherited?.find((each) => each.fact === fact) ?? older;
      inherited.push({ fact, moment, seq });
    }
    for (const [fact, save] of older.saves) {
      if (fresh.includes(fact) || save.moment > saves.get(fact)?.moment) saves.set(fact, save);
    }
    for (const { role, document } of leftOut) if (role === "personal") document.isRedactedInBackups = true;
    const isIntact = (fact: Fact) => [...added, ...repaired].includes(fact) && !older.stubs.includes(fact);
    stubs = [...stubs, ...fresh].filter((fact) => !isIntact(fact));
  }
  return { ...copy, saves, stubs, inherited };
}
