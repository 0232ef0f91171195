import { type Item as BareItem, canariesOf, cascade, closureAmong, withBookkeeping } from "../items.ts";
import { check } from "../violation.ts";

/** A revision or decision that someone has tried to write. Until it is acknowledged, it may or may not be stored. */
export interface Item extends BareItem {
  /** A person's record, an alias or an attribution. */
  readonly isSubject?: boolean;
  acknowledged?: boolean;
  /** The generation that came of forgetting it, or something that it needs. */
  goneIn?: number;
  tombstoned?: boolean;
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

/** One try at saving a revision. The times count events. */
export interface Save {
  readonly item: Item;
  readonly startedAt: number;
  acknowledgedAt?: number;
}

const isPerson = ({ isSubject, needs }: Item): boolean => isSubject && needs.length === 0;

/** How a preview names it. */
export const labelOf = ({ kind, name, digest }: Item): string => (kind === "decision" ? name : digest);

/** The least and the most that the store can hold. */
export class Model {
  generation = 1;
  readonly items = new Map<string, Item>();
  readonly saves: Save[] = [];
  readonly forgets = new Map<string, Forget>();
  /** Those in force, by id. The journal orders them with each `retire`, so these are known exactly. */
  readonly holds = new Map<string, Hold>();

  where(matches: (item: Item) => unknown): Item[] {
    return [...this.items.values()].filter(matches);
  }

  add(item: Item): Item {
    if (!this.items.has(item.digest)) this.items.set(item.digest, item);
    this.#inheritLoss(item);
    return this.items.get(item.digest);
  }

  /** The journal has retired a generation for these requests. What it tombstoned must lie between two bounds. */
  retire(generation: number, results: Record<string, { counts }>, isTombstoned: (item: Item) => boolean): void {
    const possible = this.where((item) => !item.tombstoned);
    const removed = possible.filter(isTombstoned);
    const certain = possible.filter(({ acknowledged }) => acknowledged);
    for (const item of this.#held(certain))
      check(!isTombstoned(item), "Exact", `${item.text} was removed under a hold`);
    const mayBeHeld = this.#held(possible);
    const stored = possible.filter((item) => item.kind === "revision" || removed.includes(item));
    // An attribution that was never acknowledged may lead to nothing.
    const linked = stored.filter((item) => !item.target || item.acknowledged || removed.includes(item));
    const authorized = new Set<Item>();
    for (const [id, { counts }] of Object.entries(results)) {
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
      // A later pass may share a replacement with a request that takes more, so only the first is known exactly.
      const own = firstRoots
        ? [...due]
        : [...cascade(linked, linked.filter(names))].filter((item) => removed.includes(item));
      const isApproved = approvals.some((approval) => own.every((item) => covers(approval, item)));
      check(isApproved, "Exact", `${id} removed more than was approved`);
      const [least, most] = [own, effect].map((items) => items.filter(({ kind }) => kind === "revision").length);
      const isCounted = counts.revisions >= least && counts.revisions <= most;
      check(isCounted, "Honest", `${id} counts ${counts.revisions} revisions for ${most}`);
      for (const item of effect) if (approvals.some((approval) => covers(approval, item))) authorized.add(item);
      this.notePass(id);
    }
    for (const item of removed) {
      check(authorized.has(item), "Exact", `${item.text} was removed, and no request reaches it`);
      item.tombstoned = true;
      item.goneIn ??= generation;
    }
    const expected = this.generation + (removed.length > 0 ? 1 : 0);
    check(generation === expected, "Permanent", `generation ${generation} follows ${this.generation}`);
    this.generation = generation;
    for (const item of this.items.values()) this.#inheritLoss(item);
  }

  notePass(id: string): void {
    const forget = this.forgets.get(id);
    forget.firstRoots ??= this.where(forget.mayName ?? forget.names);
  }

  /** Whether a save of another revision began after each save of this one had been acknowledged, and ended by `time`. */
  isSuperseded(item: Item, time: number): boolean {
    const own = this.saves.filter((save) => save.item === item);
    const isLater = ({ item: other, startedAt, acknowledgedAt }: Save) =>
      other.name === item.name && acknowledgedAt < time && own.every((save) => save.acknowledgedAt < startedAt);
    return this.saves.some(isLater);
  }

  /** The texts that only items forgotten by this generation have. */
  canaries(generation: number): string[] {
    return canariesOf([...this.items.values()], ({ goneIn }) => goneIn <= generation);
  }

  #held(items: Item[]): Set<Item> {
    const covered = [...this.holds.values()].flatMap(({ name, isOnPerson }) => {
      const named = items.filter((item) => name === undefined || item.name === name);
      return isOnPerson ? [...cascade(items, named)] : named;
    });
    return withBookkeeping(items, closureAmong(items, covered));
  }

  #inheritLoss(item: Item): void {
    if (item.needs.some(({ goneIn }) => goneIn)) item.goneIn ??= this.generation;
  }
}
