import type { Reference, StoreClient } from "../lib/index.ts";
import { at } from "../lib/kernel/common/collections.ts";
import { draw, noise } from "./noise.ts";
import { type Home, STORE, withClient } from "./rig.ts";

export const SHAPES = ["people", "chains", "fan-out", "streams", "mixed"] as const;
export type Shape = (typeof SHAPES)[number];

const PER_PERSON = 50;
const BATCH_BYTES = 3.5 * 2 ** 20;
const STREAMS = 1000;

/** A store that is filled in one go: seeded people with 50 revisions each, all derived from the person's first. */
export class Workload {
  readonly revisions: number;
  readonly shape: Shape;
  readonly seed: string;
  readonly #references: Reference[] = [];

  constructor(revisions: number, shape: Shape, seed: string) {
    this.revisions = revisions;
    this.shape = shape;
    this.seed = seed;
  }

  reference(index: number): Reference {
    return at(this.#references, index);
  }

  #needs(index: number): number[] {
    const step = index % PER_PERSON;
    if (step === 0) return this.shape === "fan-out" && index > 0 ? [0] : [];
    return [this.shape === "chains" ? index - 1 : index - step];
  }

  #size(index: number): number {
    if (this.shape !== "mixed") return 4096;
    return index % 5000 === 7 ? 2 * 2 ** 20 : Math.ceil(2 ** (5 + 9.3 * draw(`${this.seed}/size/${index}`)));
  }

  async #saveRange(store: StoreClient, from: number, to: number): Promise<void> {
    const items = Array.from({ length: to - from }, (_, offset) => from + offset).map((index) => ({
      id: `person-${Math.floor(index / PER_PERSON)}/note-${index % PER_PERSON}`,
      content: noise(`${this.seed}/${index}`, this.#size(index)),
      dependencies: this.#needs(index).map((need) => (need >= from ? need - from : this.reference(need))),
    }));
    this.#references.push(...(await store.saveMany(items)));
  }

  /** Saves everything and packs it. */
  fill(home: Home): Promise<Home> {
    return withClient(home, async (client) => {
      const store = client.store(STORE);
      for (let from = 0, to = 0; from < this.revisions; from = to) {
        for (let bytes = 0; to < this.revisions && bytes + this.#size(to) + 400 < BATCH_BYTES; to++)
          bytes += this.#size(to) + 400;
        await this.#saveRange(store, from, to);
      }
      const streams = this.shape === "streams" ? Math.min(STREAMS, this.revisions / PER_PERSON) : 0;
      for (let stream = 0; stream < streams; stream++) {
        const decision = { expected: null, key: "1", actor: "bench", reason: "Synthetic", purpose: "bench" };
        await store.accept(`review/${stream}`, { ...decision, roots: [this.reference(stream * PER_PERSON + 1)] });
      }
      await store.cleanup();
      return home;
    });
  }
}
