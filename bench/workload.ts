import { createCipheriv, hash } from "node:crypto";
import { mkdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import type { Reference, StoreClient } from "../lib/index.ts";
import { at } from "../lib/kernel/common/collections.ts";

export const SHAPES = ["people", "interleaved", "chains", "fan-out", "streams", "mixed", "long-tail"] as const;
export type Shape = (typeof SHAPES)[number];

const PER_PERSON = 50;
const BATCH_BYTES = 3.5 * 2 ** 20;
const TAIL_SAVES = 1500;
const STREAMS = 1000;

/** Seeded synthetic people with 50 revisions each, all derived from the person's first. */
export class Workload {
  readonly revisions: number;
  readonly shape: Shape;
  readonly #seed: string;
  readonly #references: Reference[] = [];

  constructor(revisions: number, shape: Shape, seed: string) {
    this.revisions = revisions;
    this.shape = shape;
    this.#seed = seed;
  }

  get people(): number {
    return this.revisions / PER_PERSON;
  }

  /** Which revision is saved in a given position. */
  #place(index: number): { person: number; step: number } {
    if (this.shape === "interleaved") return { person: index % this.people, step: Math.floor(index / this.people) };
    return { person: Math.floor(index / PER_PERSON), step: index % PER_PERSON };
  }

  #indexOf(person: number, step: number): number {
    return this.shape === "interleaved" ? step * this.people + person : person * PER_PERSON + step;
  }

  #draw(label: string): number {
    return hash("sha256", `${this.#seed}/${label}`, "buffer").readUInt32LE() / 2 ** 32;
  }

  #needs(index: number): number[] {
    const { person, step } = this.#place(index);
    if (step === 0) return this.shape === "fan-out" && person > 0 ? [0] : [];
    return [this.#indexOf(person, this.shape === "chains" ? step - 1 : 0)];
  }

  id(index: number): string {
    const { person, step } = this.#place(index);
    return `person-${person}/note-${step}`;
  }

  size(index: number): number {
    if (this.shape !== "mixed") return 4096;
    return index % 5000 === 7 ? 2 * 2 ** 20 : Math.ceil(2 ** (5 + 9.3 * this.#draw(`size/${index}`)));
  }

  /** Incompressible, so that neither side gains by compression or deduplication. */
  payload(index: number): Buffer {
    const key = hash("sha256", `${this.#seed}/${index}`, "buffer");
    return createCipheriv("aes-128-ctr", key.subarray(0, 16), key.subarray(16)).update(Buffer.alloc(this.size(index)));
  }

  reference(index: number): Reference {
    return at(this.#references, index);
  }

  /** One person's revisions, the root first. It is always someone of odd number. */
  person(round: number): number[] {
    const pair = (Math.floor(this.#draw("person") * this.people) + round) % (this.people / 2);
    return Array.from({ length: PER_PERSON }, (_, step) => this.#indexOf(2 * pair + 1, step));
  }

  /** One revision in a hundred, evenly spread over the others. Nothing derives from them once earlier rounds are done. */
  scattered(round: number): number[] {
    return Array.from({ length: this.people / 2 }, (_, pair) => this.#indexOf(2 * pair, PER_PERSON - 1 - round));
  }

  /** About a hundred revisions, evenly spread, that no round takes. */
  spared(): number[] {
    const pairs = Array.from({ length: 100 }, (_, part) => Math.floor((part * this.people) / 200));
    return [...new Set(pairs)].map((pair) => this.#indexOf(2 * pair, 1 + (pair % 40)));
  }

  async #saveRange(store: StoreClient, from: number, to: number): Promise<void> {
    const items = Array.from({ length: to - from }, (_, offset) => ({
      id: this.id(from + offset),
      content: this.payload(from + offset),
      dependencies: this.#needs(from + offset).map((need) => (need >= from ? need - from : this.reference(need))),
    }));
    this.#references.push(...(await store.saveMany(items)));
  }

  /** Saves everything and packs it, except for the single saves that make a long tail. */
  async fill(store: StoreClient): Promise<void> {
    const packed = this.revisions - (this.shape === "long-tail" ? TAIL_SAVES : 0);
    for (let from = 0, to = 0; from < packed; from = to) {
      for (let bytes = 0; to < packed && bytes + this.size(to) + 400 < BATCH_BYTES; to++) bytes += this.size(to) + 400;
      await this.#saveRange(store, from, to);
    }
    for (let stream = 0; this.shape === "streams" && stream < Math.min(STREAMS, this.people); stream++) {
      const decision = { expected: null, key: "1", actor: "bench", reason: "Synthetic", purpose: "bench" };
      await store.accept(`review/${stream}`, { ...decision, roots: [this.reference(this.#indexOf(stream, 1))] });
    }
    await store.cleanup();
    for (let index = packed; index < this.revisions; index++) await this.#saveRange(store, index, index + 1);
  }

  /** The same payloads as files, named by id. */
  writeFiles(folder: string): void {
    for (let index = 0; index < this.revisions; index++) {
      const path = join(folder, this.id(index));
      if (this.#place(index).step === 0) mkdirSync(dirname(path), { recursive: true });
      writeFileSync(path, this.payload(index));
    }
  }
}
