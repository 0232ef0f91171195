import { DELETION_POLICY, type Request } from "../../../lib/forget/requests/request.ts";
import type { JournalEntry } from "../../../lib/storage/journal/entry.ts";
import { check } from "../violation.ts";
import type { Observer, World } from "../world/world.ts";
import { type Forget, type Hold, type Item, Model } from "./model.ts";
import { erasureByNumber, PEOPLE, subject } from "./people.ts";

/** What an action works with. It moves the model on as the journal and the requests change. */
export class Race implements Observer {
  readonly world: World;
  readonly isEveryday: boolean;
  readonly model = new Model();
  /** Both by the name of who asked, because either can exist though its caller never learned its id. */
  readonly filed = new Map<string, Forget>();
  readonly placed = new Map<string, Hold>();
  /** For each cleanup that someone has asked for, what had been deleted by then. */
  readonly cleanups = new Map<string, Item[]>();
  readonly bundles: string[] = [];
  /** How many people the number has been offered to. */
  numberTurns = 0;
  onAwaiting: (id: string) => void;

  constructor(world: World, isEveryday: boolean) {
    this.world = world;
    this.isEveryday = isEveryday;
    world.observer = this;
  }

  pick<T>(items: readonly T[]): T {
    return this.world.scheduler.pick(items);
  }

  oneIn(count: number): boolean {
    return this.world.scheduler.below(count) === 0;
  }

  /** Explains a call in a replay. */
  note(text: string): void {
    const moment = this.model.moment();
    this.world.trace?.(`--- at moment ${moment}: ${text}`);
  }

  someRevision(): Item {
    const isKnown = ({ life, acknowledged }: Item) => !life || acknowledged;
    return this.pick(this.model.where((item) => item.kind === "revision" && !item.isSubject && isKnown(item)));
  }

  onEntry({ kind, seq, generation, outcome, holds, released, merges, unaliases }: JournalEntry): void {
    const { model, world } = this;
    if (released) model.holds.delete(released.hold);
    else if (kind === "holds") {
      const { id, by } = world.pinnedJson(holds).at(-1);
      const owner = () => ({ name: subject(this, PEOPLE[unaliases ? 1 : 0]).name, isOnPerson: true });
      model.holds.set(id, by === "by-number" ? owner() : this.placed.get(by));
      model.hasHadHolds = true;
    }
    if (kind === "people" && merges) {
      const merged = PEOPLE.map((who) => subject(this, who));
      for (const person of merged) Object.assign(person, { merged, acknowledged: true });
    }
    if (kind !== "retire") return;
    const has = world.tombstones();
    model.retire({ seq, generation }, world.pinnedJson(outcome), ({ digest }) => has(world.handles("object", digest)));
  }

  onStatus({ id, kind, status, requestedBy, results, deletionPass }: Request): void {
    const { model } = this;
    if (requestedBy === DELETION_POLICY) {
      model.passes.add(id);
      if (status === "complete") this.#checkGone(id, model.retires.ofRequest.get(id) ?? 0);
      return;
    }
    // A cleanup does not wait for a pass that is cancelled or has met an obstacle. Its caller is told which pass to ask.
    const pass = this.world.requests.get(deletionPass);
    const isPassStopped = pass !== undefined && pass.status !== "complete";
    if (status === "complete" && this.cleanups.has(requestedBy) && !isPassStopped && !model.hasHadHolds) {
      this.checkPurged(
        `the cleanup ${id}`,
        this.cleanups.get(requestedBy),
        model.where(() => true),
      );
    }
    if (kind !== "forget") return;
    // Only the number can be not found, and so be followed up.
    const isByNumber = ["by-number", "policy:follow-up"].includes(requestedBy);
    if (!model.forgets.has(id))
      model.forgets.set(id, isByNumber ? erasureByNumber(this, id) : this.filed.get(requestedBy));
    if (status === "awaiting") this.onAwaiting(id);
    if (status === "disposing") model.notePass(id);
    if (status !== "complete") return;
    const { owed } = model.forgets.get(id);
    for (const item of owed)
      check(item.goneIn, "Gone", `${id} is complete, and its root ${item.text} was never forgotten`);
    const { ofGeneration, ofRequest } = model.retires;
    const entries = [
      ofGeneration.get(results.at(-1).generation),
      ofRequest.get(id),
      ...owed.map(({ goneIn }) => goneIn),
    ];
    this.#checkGone(id, Math.max(0, ...entries.filter(Boolean)));
  }

  /** The bytes of these deleted items are gone, unless one of `stored` may need them, or a Forget answers for them. */
  checkPurged(after: string, deleted: readonly Item[], stored: readonly Item[]): void {
    const due = deleted.filter((item) => !item.forgottenAt && !this.model.deletes.mayBeNeeded(item, stored));
    for (const item of due) check(item.tombstoned, "Gone", `${after} is over, and no pass has taken ${item.text}`);
    if (due.length === 0) return;
    this.#checkGone(after, Math.max(...due.map(({ goneIn }) => goneIn)));
    this.world.count("compared: bytes of deleted items");
  }

  /** Nothing is left of what this journal entry, or an earlier one, removed. */
  #checkGone(after: string, seq: number): void {
    const { model, world } = this;
    world.checkGone(model.canaries(seq));
    const told = model.where(({ kind, tombstoned, goneIn }) => kind === "revision" && tombstoned && goneIn <= seq);
    for (const { keys } of world.receivers.values()) {
      for (const { digest, text } of told) {
        check(keys.has(world.handles("object", digest)), "Gone", `${after} is complete, and a destination has ${text}`);
      }
    }
  }
}
