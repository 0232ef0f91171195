import { passCount } from "../../../lib/forget/requests/passes.ts";
import { hasEnded, isDeletionPass, type Request, type Result } from "../../../lib/forget/requests/request.ts";
import type { JournalEntry } from "../../../lib/storage/journal/entry.ts";
import { canariesOf, describe } from "../items.ts";
import { check, checkSays } from "../violation.ts";
import type { Observer } from "../world/world.ts";
import { journalDeletes, mayReturnOnceRemoved } from "./model/deletes.ts";
import { barredForGood, countsOf, erasedBy, evidenceOf, heldAmong, isCovered, nextEffect } from "./model/effects.ts";
import type { Effect, Fact, Forget } from "./model/facts.ts";
import { backUp, takeIn } from "./model/intake.ts";
import { endIdentifiers, lostPartners, overtaken, peopleOf } from "./model/people.ts";
import { dueNow } from "./model/retention.ts";
import { IDENTIFIERS } from "./spellings.ts";
import type { Story } from "./story.ts";

/** Moves the model on when the product acts by itself, and so in whichever order its requests take their turns. */
export class Watcher implements Observer {
  readonly #story: Story;

  constructor(story: Story) {
    this.#story = story;
  }

  onEntry({ kind, outcome, generation, backups }: JournalEntry): void {
    const { model, world } = this.#story;
    if (kind === "backup" || kind === "retire") journalDeletes(model);
    if (kind === "backup") {
      model.areBackupsLost = false;
      const names = backups.map(({ image }) => image.name);
      model.backups = [...model.backups, backUp(model, names.at(-1))].filter(({ name }) => names.includes(name));
    }
    if (kind !== "retire") return;
    const results: Record<string, Result> = world.pinnedJson(outcome);
    const kinds = Object.keys(results).map((id) => world.requests.get(id).kind);
    if (kinds.includes("restore") || kinds.includes("import")) {
      check(this.#story.intake, "Permanent", "a copy that had to be refused was taken in");
      takeIn(model, this.#story.intake);
    } else this.#pass(results, true);
    check(generation === model.generation, "Permanent", `generation ${generation} should be ${model.generation}`);
  }

  onStatus(request: Request, before: Request | undefined): void {
    const { model, world } = this.#story;
    const { id, kind, status, results } = request;
    if (kind !== "forget") return;
    const forget = model.forgets.find((each) => each.id === id) ?? this.#adopt(request);
    if (passCount(request) > forget.passes.length) this.#pass({ [id]: results.at(-1) }, false);
    if (status === "awaiting" && before?.status === "running") {
      check(!isCovered(nextEffect(model, forget), forget), "Never stuck", `${id} asks again for no reason`);
    }
    forget.tookEffectAt = results[0]?.at;
    if (request.blocker?.code === "damaged" && before.status === "running" && !forget.wasBlocked) {
      check(this.#mayHaveMetDamage(), "Never stuck", `${id} is blocked by a large payload that it need not read`);
    }
    forget.wasBlocked ||= status === "blocked";
    if (request.blocker?.code === "damaged" && !model.isContentLost) {
      const held = heldAmong(model, model.live());
      const blocks = model.live((fact) => fact.damage && fact.damage !== "stub" && !held.has(fact));
      check(blocks.length > 0, "Never stuck", `${id} is blocked by damage, and all damage is under a hold`);
    }
    if (status === "complete" || status === "held") forget.passes.at(-1).copiesAtEnd ??= model.outsideCopies.length;
    if (status !== "complete") return;
    const removed = new Set(forget.passes.flatMap(({ effect }) => [...effect.removed]));
    const canaries = canariesOf(model.facts, (fact) => removed.has(fact) && fact.state === "forgotten");
    world.checkGone(forget.reason ? [...canaries, forget.reason] : canaries);
  }

  /** A new request is the one that is being filed, a deletion pass, a follow-up that is owed, or the sweep's for what is due. */
  #adopt(request: Request): Forget {
    const { id, requestedBy, roots } = request;
    const { model, world, now } = this.#story;
    if (isDeletionPass(request)) {
      const deleted = model.facts.filter((fact) => fact.deleted);
      const approval = { scope: "cascade", shown: new Set() } as const;
      model.forgets.push({
        id,
        roots: { names: (fact) => deleted.includes(fact), isDeletion: true },
        filedAt: now,
        approval,
        passes: [],
      });
      return model.forgets.at(-1);
    }
    if (!requestedBy.startsWith("policy:")) return Object.assign(model.forgets.at(-1), { id });
    const { objects, names, reasons, subjects } = world.pinnedJson(roots);
    const nameOf = (who: string) => world.handles("id", model.subject(who).name);
    const people = subjects?.map((name: string) => IDENTIFIERS.find((who) => nameOf(who) === name));
    if (requestedBy === "policy:follow-up") {
      const owed = this.#story.followUps.find((each) => String(each.roots.people) === String(people) && !each.id);
      check(owed, "Exact", `${id} follows up an erasure of ${people} that missed nobody`);
      model.forgets.push(Object.assign(owed, { id }));
      return owed;
    }
    const isNamed = ({ name, digest }: Fact) =>
      objects.includes(world.handles("object", digest)) || names.includes(world.handles("id", name));
    const named = model.live(isNamed);
    if (requestedBy === "policy:restore") {
      const lingering = this.#story.intake?.lingering.map(describe).sort();
      checkSays("a restore's follow-up", { roots: named.map(describe).sort() }, { roots: lingering });
      const erased = this.#story.intake.named.filter((record) => named.includes(record)).map(({ who }) => who);
      checkSays("a restore's follow-up", { people: people?.toSorted() ?? [] }, { people: [...new Set(erased)].sort() });
      model.forgets.push({
        id,
        roots: { names: (fact) => named.includes(fact), people, isOfRestore: true },
        filedAt: now,
        passes: [],
      });
      return model.forgets.at(-1);
    }
    const due = dueNow(model, now).filter(({ standing }) => standing !== "skipped");
    for (const fact of named) {
      check(
        due.find(({ root }) => root === fact),
        "Exact",
        `the sweep asks for ${describe(fact)}, which must stay`,
      );
    }
    model.forgets.push({
      id,
      roots: { names: (fact) => named.includes(fact), dueDocuments: Object.keys(reasons) },
      filedAt: now,
      approval: { scope: "cascade", shown: new Set() },
      passes: [],
    });
    return model.forgets.at(-1);
  }

  /** The Forgets among these have made a pass together, with a new image or without. */
  #pass(results: Record<string, Result>, hasImage: boolean): void {
    const { model } = this.#story;
    const forgets = model.forgets.filter(({ id }) => id in results);
    const effects = forgets.map((forget) => nextEffect(model, forget));
    const going = new Set(effects.flatMap(({ removed }) => [...removed]));
    const barred = effects.flatMap((effect) => [...barredForGood(model, effect), ...lostPartners(effect)]);
    const retires = forgets.some(({ roots }, index) => !roots.isDeletion && effects[index].removed.size > 0);
    const announces = hasImage && effects.some(({ announced }) => announced?.length);
    const generation = model.generation + (retires || announces ? 1 : 0);
    this.#noteCauses(forgets, effects);
    this.#checkTombstones(new Set([...going, ...barred]));
    const stubbed = hasImage ? this.#damageMet(going) : [];
    const passes = forgets.map((forget, index) => [{ ...forget, passes: [...forget.passes] }, effects[index]] as const);
    for (const [index, forget] of forgets.entries()) {
      const effect = effects[index];
      const counts = countsOf(model, effect, going, stubbed);
      this.#checkPass(forget, effect, counts);
      checkSays(`the result of ${forget.id}`, results[forget.id].counts, counts);
      checkSays(`the result of ${forget.id}`, results[forget.id], { generation, evidence: evidenceOf(effect) });
      const people = peopleOf(model, forget.roots, effect);
      forget.passes.push({
        moment: model.moment(),
        seq: this.#story.world.head.seq,
        effect,
        counts,
        people,
        erased: erasedBy(model, forget.roots, effect),
        hasPurged: model.hasPurged,
        generationBefore: model.generation,
        generation,
        hasImage,
      });
    }
    this.#story.note(`${forgets.map(({ id }) => id)} removed: ${[...going].map(describe).join(", ")}`);
    endIdentifiers(model, passes);
    for (const { who } of going) if (who) model.usedUp.add(who);
    for (const fact of [...going, ...barred]) {
      // A selection is only a list of revisions, and can be made again.
      Object.assign(fact, {
        state: fact.kind === "selection" ? "missing" : "forgotten",
        damage: undefined,
        deleted: undefined,
      });
      if (fact.role === "personal") model.store(model.piece(fact.document, "evidence", "redaction"));
    }
    for (const fact of stubbed) fact.damage = "stub";
    model.generation = generation;
  }

  /** What was deleted or has expired may be saved again, until a Forget takes it or names it. */
  #noteCauses(forgets: readonly Forget[], effects: readonly Effect[]): void {
    const { model } = this.#story;
    const isHousekeeping = ({ roots }: Forget) => roots.isDeletion || roots.dueDocuments;
    for (const [index, forget] of forgets.entries()) {
      if (!isHousekeeping(forget)) continue;
      const taken = [...effects[index].removed, ...barredForGood(model, effects[index])];
      for (const fact of taken.filter(mayReturnOnceRemoved)) fact.mayReturn = true;
      model.hasPurged ||= forget.roots.isDeletion && taken.length > 0;
    }
    for (const [index, { roots, passes }] of forgets.entries()) {
      if (isHousekeeping(forgets[index])) continue;
      const isNamed = (fact: Fact) => roots.isByName && passes.length === 0 && roots.names(fact, fact.save);
      for (const fact of model.facts) if (isNamed(fact) || effects[index].removed.has(fact)) fact.mayReturn = false;
    }
  }

  /** The damage that a new image keeps as stubs. A large store's image takes over, unread, what it does not touch. */
  #damageMet(going: ReadonlySet<Fact>): Fact[] {
    const { model, world } = this.#story;
    const staying = model.live((fact) => fact.damage && !going.has(fact));
    const unread = staying.filter(({ damage, harmedKeys }) => damage !== "stub" && harmedKeys?.some(this.#isLive));
    if (unread.length > 0) world.count("layout: replacements that passed unread damage");
    const met = staying.filter((fact) => !unread.includes(fact));
    const held = heldAmong(model, model.live());
    for (const fact of met.filter(({ damage }) => damage !== "stub")) {
      check(held.has(fact), "Exact", `${describe(fact)} was given up, and nobody approved that`);
    }
    return met;
  }

  /** Whether a pack is rewritten depends on its neighbours. But a sealed large payload is read only on request. */
  #mayHaveMetDamage(): boolean {
    const { model, world } = this.#story;
    const open = [...world.requests.values()].filter((request) => !hasEnded(request));
    const readsAll = !world.isLarge || [world.head, ...open].some(({ verify }) => verify === "all");
    const isApart = ({ harmedKeys }: Fact) => harmedKeys.every((key) => key.includes("/payload-"));
    return readsAll || model.hasLoss || !model.live(({ damage }) => damage && damage !== "stub").every(isApart);
  }

  readonly #isLive = (key: string): boolean => this.#story.world.layout.isLive(key);

  #checkPass(forget: Forget, effect: Effect, counts): void {
    const { id, endedAs, passes } = forget;
    const { removed } = effect;
    check(!endedAs, "Exact", `${id} made a pass after it was ${endedAs}`);
    check(removed.size === 0 || isCovered(effect, forget), "Exact", `${id} removed more than was approved`);
    const announces = this.#story.model.hasOutside && effect.announced?.length > 0;
    check(!announces || forget.approval, "Exact", `${id} had other systems erase someone, and nobody approved that`);
    const { model } = this.#story;
    const barsSome =
      announces ||
      overtaken(model, passes).length > 0 ||
      barredForGood(model, effect).some(({ state }) => state !== "forgotten");
    const changesNothing = passes.length > 0 && removed.size === 0 && !barsSome && counts.held > 0;
    check(!changesNothing, "Honest", `${id} recorded a later pass that changed nothing`);
  }

  #checkTombstones(going: ReadonlySet<Fact>): void {
    const { model, world } = this.#story;
    const has = world.tombstones();
    const isTombstoned = ({ digest, name }: Fact) =>
      has(digest ? world.handles("object", digest) : world.handles("id", name));
    for (const fact of model.live((each) => each.digest && !going.has(each))) {
      check(!isTombstoned(fact), "Exact", `${describe(fact)} was removed, though it is held or no approval reaches it`);
    }
    for (const fact of going) {
      check(
        fact.kind === "selection" || isTombstoned(fact),
        "Exact",
        `${describe(fact)} was reached, and is not barred`,
      );
    }
  }
}
