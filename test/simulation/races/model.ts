import {
  type Item as BareItem,
  canariesOf,
  cascade,
  closureAmong,
  describe,
  revisionItem,
  withBookkeeping,
} from "../items.ts";
import { check } from "../violation.ts";
import { Deletes } from "./deletes.ts";

/** A revision or decision that someone has tried to write. Until it is acknowledged, it may or may not be stored. */
export interface Item extends BareItem {
  /** A person's record, an alias or an attribution. */
  readonly isSubject?: boolean;
  acknowledged?: boolean;
  /** The number of the journal entry that removed it, or something that it needs. */
  goneIn?: number;
  tombstoned?: boolean;
  /** When a Forget took it. What only a deletion pass took has none. */
  forgottenAt?: number;
}

export interface Forget {
  /** Whether the roots name an item. */
  readonly names: (item: Item) => boolean;
  /** What a pass may hold back, if that is more than an approver has seen so far. */
  readonly mayName?: (item: Item) => boolean;
  /** The roots that had been acknowledged when it was requested. */
  readonly owed: readonly Item[];
  /** Set before the call to approve, which may take effect though it fails. */
  readonly approvals: { scope: "exact" | "cascade"; shown: ReadonlySet<string> }[];
  /** Set once it has made a pass: what its roots may have named by then. A later pass must not go beyond these. */
  firstRoots?: readonly Item[];
  cancelled?: boolean;
}

/** With no `name`, it keeps the whole store. */
export interface Hold {
  readonly name?: string;
  readonly isOnPerson?: boolean;
}

/** One call that saves a revision, with all the tries that were sent for it. The times are moments. */
export interface Save {
  /** What it may store. */
  readonly outcomes: readonly Item[];
  /** What it has stored, once it is acknowledged. */
  item?: Item;
  readonly ifLatest?: Item | null;
  readonly evenIfForgotten?: boolean;
  tries: number;
  readonly startedAt: number;
  acknowledgedAt?: number;
  /** When the last of its tries ended that had started before the answer. One that failed may yet land, and never ends. */
  quietAt?: number;
  /** When it was told `not_latest`, with no other try under way. */
  refusedAt?: number;
}

/** The value that a call gave for an id. */
export interface Read {
  readonly name: string;
  readonly value: Item | undefined;
  readonly startedAt: number;
  readonly endedAt: number;
}

const isPerson = ({ isSubject, needs }: Item): boolean => isSubject && needs.length === 0;

/** How a preview names it. */
export const labelOf = ({ kind, name, digest }: Item): string => (kind === "decision" ? name : digest);

/** The least and the most that the store can hold. */
export class Model {
  generation = 1;
  /** The number of the last `retire`, that of each request's last, and that of the one which began each generation. */
  readonly retires = { last: 0, ofRequest: new Map<string, number>(), ofGeneration: new Map<number, number>() };
  readonly items = new Map<string, Item>();
  readonly saves: Save[] = [];
  readonly reads: Read[] = [];
  readonly deletes = new Deletes(this);
  readonly forgets = new Map<string, Forget>();
  /** The ids of the deletion passes. */
  readonly passes = new Set<string>();
  /** Those in force, by id. The journal orders them with each `retire`, so these are known exactly. */
  readonly holds = new Map<string, Hold>();
  hasHadHolds = false;
  readonly #lives = new Map<string, Item[]>();
  #moments = 0;

  /** Orders the starts and ends of calls, whatever the clocks say. */
  moment(): number {
    return ++this.#moments;
  }

  where(matches: (item: Item) => unknown): Item[] {
    return [...this.items.values()].filter(matches);
  }

  add(item: Item): Item {
    if (!this.items.has(item.digest)) this.items.set(item.digest, item);
    this.#inheritLoss(item);
    return this.items.get(item.digest);
  }

  /** The revisions that this content may have become. The list grows by one with each try at saving it. */
  livesAfterTry({ name, text, needs }: Item): Item[] {
    const { digest } = revisionItem(name, text, needs);
    const lives = this.#lives.get(digest) ?? [];
    this.#lives.set(digest, lives);
    lives.push(this.add(revisionItem(name, text, needs, lives.length)));
    return lives;
  }

  /** The saves that made it, or may have. */
  savesOf(item: Item): Save[] {
    return this.saves.filter(
      (save) => save.item === item || ((!save.item || save.tries > 1) && save.outcomes.includes(item)),
    );
  }

  /** False for a later life that no save can have begun. */
  mayExist(item: Item): boolean {
    if (!item.life) return true;
    const before = this.items.get(revisionItem(item.name, item.text, item.needs, item.life - 1).digest);
    const insists = this.saves.some(({ outcomes, evenIfForgotten }) => evenIfForgotten && outcomes.includes(item));
    return this.mayExist(before) && (this.deletes.mayHaveTaken(before) || (insists && before.tombstoned));
  }

  /** The journal has replaced the image for these requests. What it tombstoned must lie between two bounds. */
  retire(
    { seq, generation }: { seq: number; generation: number },
    results: Record<string, { counts; announced? }>,
    isTombstoned: (item: Item) => boolean,
  ): void {
    const possible = this.where((item) => !item.tombstoned);
    const removed = possible.filter(isTombstoned);
    const certain = possible.filter(({ acknowledged }) => acknowledged);
    for (const item of this.held(certain)) check(!isTombstoned(item), "Exact", `${item.text} was removed under a hold`);
    const mayBeHeld = this.held(possible);
    const stored = possible.filter((item) => item.kind === "revision" || removed.includes(item));
    // An attribution that was never acknowledged may lead to nothing.
    const linked = stored.filter((item) => !item.target || item.acknowledged || removed.includes(item));
    const authorized = new Set<Item>();
    for (const [id, { counts }] of Object.entries(results)) {
      this.retires.ofRequest.set(id, seq);
      const forget = this.forgets.get(id);
      if (!forget) continue;
      check(!forget.cancelled, "Exact", `${id} retired a generation after it was cancelled`);
      const { names, owed, firstRoots, approvals } = forget;
      const sure = cascade(certain, certain.filter(firstRoots ? (item) => owed.includes(item) : names));
      const free = [...sure].filter((item) => !mayBeHeld.has(item) && (item.kind === "revision" || names(item)));
      const due = cascade(certain, free);
      for (const item of due)
        check(isTombstoned(item), "Exact", `${id} left ${item.text}, which derives from its roots`);
      const effect = [...cascade(stored, firstRoots ?? stored.filter(names))].filter((item) => removed.includes(item));
      const covers = ({ scope, shown }, item: Item) =>
        shown.has(labelOf(item)) || (scope === "cascade" && item.kind === "revision" && !isPerson(item));
      // A stream that it reaches only through something held may have gone for another request's sake.
      const starts = [...cascade(linked, linked.filter(names))].filter(
        (item) => removed.includes(item) && (item.kind === "revision" || names(item)),
      );
      // A later pass may share a replacement with a request that takes more, so only the first is known exactly.
      const own = firstRoots ? [...due] : [...cascade(linked, starts)].filter((item) => removed.includes(item));
      const isApproved = approvals.some((approval) => own.every((item) => covers(approval, item)));
      check(isApproved, "Exact", `${id} removed more than was approved, among ${own.map(describe)}`);
      const [least, most] = [own, effect].map((items) => items.filter(({ kind }) => kind === "revision").length);
      const isCounted = counts.revisions >= least && counts.revisions <= most;
      check(isCounted, "Honest", `${id} counts ${counts.revisions} revisions for ${most}`);
      for (const item of effect) if (approvals.some((approval) => covers(approval, item))) authorized.add(item);
      this.notePass(id);
    }
    const hasPass = Object.keys(results).some((id) => this.passes.has(id));
    const purged = removed.filter((item) => !authorized.has(item));
    for (const item of purged) {
      check(hasPass, "Exact", `${item.text} was removed, and no request reaches it`);
      const wasDeleted = removed.includes(item.target) || this.deletes.mayHaveTaken(item);
      check(wasDeleted, "Exact", `a pass removed ${item.text}, which nobody deleted`);
      const dependent = certain.find((other) => other.needs.includes(item) && !removed.includes(other));
      check(!dependent, "Exact", `a pass removed ${item.text}, on which ${dependent?.text} depends`);
    }
    for (const item of removed) {
      item.tombstoned = true;
      item.goneIn ??= seq;
      if (authorized.has(item)) item.forgottenAt = this.moment();
    }
    const expected =
      this.generation + (authorized.size > 0 || Object.values(results).some(({ announced }) => announced) ? 1 : 0);
    check(generation === expected, "Permanent", `generation ${generation} follows ${this.generation}`);
    if (generation > this.generation) this.retires.ofGeneration.set(generation, seq);
    this.generation = generation;
    this.retires.last = seq;
    for (const item of this.items.values()) this.#inheritLoss(item);
  }

  notePass(id: string): void {
    const forget = this.forgets.get(id);
    forget.firstRoots ??= this.where(forget.mayName ?? forget.names);
  }

  /** Whether a save of another revision began after each save of this one had been acknowledged, and ended by `time`. */
  isSuperseded(item: Item, time: number): boolean {
    const own = this.savesOf(item);
    const isLater = ({ item: other, startedAt, acknowledgedAt }: Save) =>
      other?.name === item.name &&
      acknowledgedAt < time &&
      own.every((save) => (save.tries > 1 ? save.quietAt : save.acknowledgedAt) < startedAt);
    return this.saves.some(isLater);
  }

  /** The texts that only items removed by this entry or an earlier one have. */
  canaries(seq: number): string[] {
    return canariesOf(
      this.where((item) => this.mayExist(item)),
      ({ goneIn }) => goneIn <= seq,
    );
  }

  /** What these holds keep among the items. */
  held(items: Item[], holds = [...this.holds.keys()]): Set<Item> {
    const covered = holds.flatMap((id) => {
      const { name, isOnPerson } = this.holds.get(id);
      const named = items.filter((item) => name === undefined || item.name === name);
      return isOnPerson ? [...cascade(items, named)] : named;
    });
    return withBookkeeping(items, closureAmong(items, covered));
  }

  #inheritLoss(item: Item): void {
    if (item.needs.some(({ goneIn }) => goneIn)) item.goneIn ??= this.retires.last;
  }
}
