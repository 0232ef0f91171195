import { hash } from "node:crypto";
import { at } from "../../../lib/kernel/common/collections.ts";
import { draw, noise } from "../../noise.ts";

/** What the records of an aged store are like. */
export interface Variant {
  readonly name: string;
  readonly ids: "prefixed" | "random";
  readonly payloadBytes: number;
  readonly perPerson: readonly [fewest: number, most: number];
  readonly savesPerBatch: number;
}

export interface Save {
  readonly person: number;
  readonly step: number;
}

/** For each size, this many people save throughout the store's life until then. They are the ones who are erased. */
const LONG_LIVED = 24;

/**
 * The seeded history of a store that grows through some sizes. Each stretch of growth brings new people, whose saves are
 * interleaved over all of it. Those to be erased at a size have theirs spread from the store's very start.
 */
export class Life {
  readonly variant: Variant;
  readonly sizes: readonly number[];
  readonly #seed: string;

  constructor(variant: Variant, sizes: readonly number[], seed: string) {
    this.variant = variant;
    this.sizes = sizes;
    this.#seed = seed;
  }

  get name(): string {
    return [this.variant.name, ...this.sizes, "seed", this.#seed].join("-");
  }

  /** The people to erase at the size with this index. */
  longLived(stage: number): number[] {
    return Array.from({ length: LONG_LIVED }, (_, index) => stage * LONG_LIVED + index);
  }

  isLongLived(person: number): boolean {
    return person < this.sizes.length * LONG_LIVED;
  }

  identifier(person: number): string {
    return `person-${person}@example.com`;
  }

  /** Scrambled, so that the people to erase are not neighbours in the catalog. */
  prefix(person: number): string {
    return `person-${hash("sha256", `${this.#seed}/${person}`).slice(0, 12)}`;
  }

  id({ person, step }: Save): string {
    if (this.variant.ids === "prefixed") return `${this.prefix(person)}/note-${step}`;
    return hash("sha256", `${this.#seed}/id/${person}/${step}`).slice(0, 32);
  }

  payload({ person, step }: Save): Buffer {
    return noise(`${this.#seed}/${person}/${step}`, this.variant.payloadBytes);
  }

  savesOf(person: number): Save[] {
    const [fewest, most] = this.variant.perPerson;
    const length = fewest + Math.floor(draw(`${this.#seed}/count/${person}`) * (most - fewest + 1));
    return Array.from({ length }, (_, step) => ({ person, step }));
  }

  /** In order, the saves that take the store from the size before to the one with this index. */
  savesUntil(stage: number): Save[] {
    const [start, end] = [this.sizes[stage - 1] ?? 0, at(this.sizes, stage)];
    const spread = (person: number, from: number, to: number): (Save & { time: number })[] =>
      this.savesOf(person).map(({ step }, _, all) => {
        const share = (step + draw(`${this.#seed}/time/${person}/${step}`)) / all.length;
        return { person, step, time: from + share * (to - from) };
      });
    const saves = this.sizes
      .flatMap((size, index) => this.longLived(index).flatMap((person) => spread(person, 0, size)))
      .filter(({ time }) => time >= start && time < end);
    for (let person = this.sizes.length * LONG_LIVED + start; saves.length < end - start; person++) {
      saves.push(...spread(person, start, end).slice(0, end - start - saves.length));
    }
    return saves.sort((a, b) => a.time - b.time);
  }
}
