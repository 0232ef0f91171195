import type { Request } from "../../../lib/forget/requests/request.ts";
import type { JournalEntry } from "../../../lib/storage/journal/entry.ts";
import { check } from "../violation.ts";
import type { Observer, World } from "../world/world.ts";
import { type Forget, type Hold, type Item, Model } from "./model.ts";
import { erasureByNumber, PEOPLE, subject } from "./people.ts";

/** What an action works with. It moves the model on as the journal and the requests change. */
export class Race implements Observer {
  readonly world: World;
  readonly model = new Model();
  /** Both by the name of who asked, because either can exist though its caller never learned its id. */
  readonly filed = new Map<string, Forget>();
  readonly placed = new Map<string, Hold>();
  readonly bundles: string[] = [];
  /** How many people the number has been offered to. */
  numberTurns = 0;
  onAwaiting: (id: string) => void;

  constructor(world: World) {
    this.world = world;
    world.observer = this;
  }

  pick<T>(items: readonly T[]): T {
    return this.world.scheduler.pick(items);
  }

  oneIn(count: number): boolean {
    return this.world.scheduler.below(count) === 0;
  }

  someRevision(): Item {
    return this.pick(this.model.where(({ kind, isSubject }) => kind === "revision" && !isSubject));
  }

  onEntry({ kind, generation, outcome, holds, released, merges, unaliases }: JournalEntry): void {
    const { model, world } = this;
    if (released) model.holds.delete(released.hold);
    else if (kind === "holds") {
      const { id, by } = world.pinnedJson(holds).at(-1);
      const owner = () => ({ name: subject(this, PEOPLE[unaliases ? 1 : 0]).name, isOnPerson: true });
      model.holds.set(id, by === "by-number" ? owner() : this.placed.get(by));
    }
    if (kind === "people" && merges) {
      const merged = PEOPLE.map((who) => subject(this, who));
      for (const person of merged) Object.assign(person, { merged, acknowledged: true });
    }
    if (kind !== "retire") return;
    const has = world.tombstones();
    model.retire(generation, world.pinnedJson(outcome), ({ digest }) => has(world.handles("object", digest)));
  }

  onStatus({ id, kind, status, requestedBy, results }: Request): void {
    const { model, world } = this;
    if (kind !== "forget") return;
    // Only the number can be not found, and so be followed up.
    const isByNumber = ["by-number", "policy:follow-up"].includes(requestedBy);
    if (!model.forgets.has(id))
      model.forgets.set(id, isByNumber ? erasureByNumber(this, id) : this.filed.get(requestedBy));
    if (status === "awaiting") this.onAwaiting(id);
    if (status === "disposing") model.notePass(id);
    if (status !== "complete") return;
    const { generation } = results.at(-1);
    for (const item of model.forgets.get(id).owed) {
      check(item.goneIn, "Gone", `${id} is complete, and its root ${item.text} was never forgotten`);
    }
    world.checkGone(model.canaries(generation));
    const told = model.where(
      ({ kind, tombstoned, goneIn }) => kind === "revision" && tombstoned && goneIn <= generation,
    );
    for (const { keys } of world.receivers.values()) {
      for (const { digest, text } of told) {
        check(keys.has(world.handles("object", digest)), "Gone", `${id} is complete, and a destination has ${text}`);
      }
    }
  }
}
