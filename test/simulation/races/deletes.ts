import { cascade, closure } from "../items.ts";
import type { Item, Model, Save } from "./model.ts";

/** One call to delete, with all the tries that were sent for it. The times are the model's moments. */
export interface Delete {
  readonly names: (id: string) => boolean;
  readonly cascade: boolean;
  tries: number;
  readonly startedAt: number;
  acknowledgedAt?: number;
  /** Its only try was refused, so it has taken nothing. */
  isRefused?: boolean;
  /** What it must have taken, once it is acknowledged. */
  took?: ReadonlySet<Item>;
}

export const isData = ({ kind, isSubject }: Item): boolean => kind === "revision" && !isSubject;

/** The least and the most that the deletes have taken. */
export class Deletes {
  readonly calls: Delete[] = [];
  readonly #model: Model;

  constructor(model: Model) {
    this.#model = model;
  }

  /** Whether the call names it, or cascades from something that it needs. */
  reaches({ names, cascade }: Delete, item: Item): boolean {
    return [...(cascade ? closure([item]) : [item])].some((each) => isData(each) && names(each.name));
  }

  mayHaveTaken(item: Item, calls = this.calls): boolean {
    if (item.target) return this.mayHaveTaken(item.target, calls);
    if (calls.length === 0 || !isData(item)) return false;
    const saves = this.#model.savesOf(item);
    // A delete cannot take what is first saved after it. And content that it has taken is saved as another revision.
    const isInTime = ({ acknowledgedAt = Infinity }: Delete): boolean =>
      saves.some(({ startedAt }) => startedAt < acknowledgedAt) &&
      !saves.some((save) => save.item === item && save.startedAt > acknowledgedAt);
    return calls.some((call) => !call.isRefused && this.reaches(call, item) && isInTime(call));
  }

  /** Whether it is certain to have been deleted by `time`. */
  hadTaken(item: Item, time: number): boolean {
    const isFinal = (call: Delete): boolean => {
      const saves = this.#model.savesOf(item);
      const isBefore = (save: Save) => save.acknowledgedAt < call.startedAt;
      // What another delete has only overtaken is not named by this one, and a later save can bring it back.
      const overlaps = (other: Delete) =>
        other !== call &&
        other.startedAt < call.acknowledgedAt &&
        !saves.some((save) => save.acknowledgedAt < other.startedAt);
      return saves.every(isBefore) || !this.calls.some((other) => overlaps(other) && this.reaches(other, item));
    };
    return this.calls.some((call) => call.acknowledgedAt < time && call.took.has(item) && isFinal(call));
  }

  /** All that is certain to be deleted by now. */
  taken(): Item[] {
    return this.#model.where((item) => this.hadTaken(item, Infinity));
  }

  /** Whether a pass may have to keep it for one of `stored` that its delete did not take. */
  mayBeNeeded(item: Item, stored: readonly Item[]): boolean {
    const deletedAt = Math.min(
      ...this.calls.flatMap(({ took, acknowledgedAt }) => (took?.has(item) ? acknowledgedAt : [])),
    );
    const derived = cascade(
      stored.filter((each) => !each.target && this.#model.mayExist(each)),
      [item],
    );
    return [...derived].some((each) => !this.hadTaken(each, deletedAt + 1));
  }
}
