import { deepStrictEqual, strictEqual } from "node:assert";
import type { Reference } from "../../../lib/index.ts";
import { at, sum } from "../../../lib/kernel/common/collections.ts";
import { bucketOf } from "../../buckets.ts";
import { type Measurement, probe, type Sample, type Trial } from "../../probe.ts";
import { cli, type Home, quietSeconds, type Rig, STORE, withClient } from "../../rig.ts";
import type { Life } from "./life.ts";

type Conditions = Omit<Trial, "roots">;

/** A copy of an aged store at one size, from which people are erased. A quick wrong answer must not pass for a result. */
export class TrialStore {
  readonly home: Home;
  readonly #rig: Rig;
  readonly #life: Life;
  readonly #present: number[];
  readonly #erased: number[] = [];

  constructor(rig: Rig, home: Home, life: Life, stage: number) {
    this.#rig = rig;
    this.home = home;
    this.#life = life;
    this.#present = life.longLived(stage).slice(1);
  }

  #nextPerson(): number {
    this.#erased.push(at(this.#present.splice(0, 1), 0));
    return at(this.#erased, this.#erased.length - 1);
  }

  /** The person's own record goes too. */
  #assertRemoved(person: number, removed: number | undefined): void {
    strictEqual(removed, this.#life.savesOf(person).length + 1, "The wrong number of revisions went.");
  }

  /** Erases one person under each of the conditions, in one process. An erasure before those warms it up. */
  async erase(conditions: readonly Conditions[]): Promise<Measurement> {
    const people = [{}, ...conditions].map((each) => ({ each, person: this.#nextPerson() }));
    const trials = people.map(({ each, person }) => ({ ...each, roots: { subject: this.#life.identifier(person) } }));
    const { samples, peakMiB } = await probe(this.#rig, this.home, { kind: "forgets", trials });
    for (const [index, { person }] of people.entries()) this.#assertRemoved(person, at(samples, index).removed);
    return { samples: samples.slice(1), peakMiB };
  }

  /** The seconds that a whole CLI process takes. */
  eraseByCommand(): Promise<number> {
    const person = this.#nextPerson();
    return quietSeconds(async () => {
      const printed = await cli(
        this.home,
        "forget",
        STORE,
        "--subject",
        this.#life.identifier(person),
        "--yes",
        "--json",
      );
      this.#assertRemoved(person, JSON.parse(printed).results.at(-1).counts.revisions);
    });
  }

  async forgetRevisions(references: readonly Reference[], conditions: Conditions = {}): Promise<Sample> {
    const revisions = references.map(({ id, revision }) => ({ id, revision }));
    const { samples } = await probe(this.#rig, this.home, {
      kind: "forgets",
      trials: [{ ...conditions, roots: { revisions } }],
    });
    strictEqual(at(samples, 0).removed, revisions.length, "The wrong number of revisions went.");
    return at(samples, 0);
  }

  async witnessBytes(): Promise<number> {
    const witness = bucketOf(this.#rig, this.home, "witness");
    const listings = await Promise.all((await witness.folders("")).map((folder) => witness.list(`${folder}/`)));
    return sum(listings.flat(), ({ size }) => size);
  }

  /** Checks that the erased people's first and last saves are gone, and that someone else's are all intact. */
  assertExact(): Promise<void> {
    const life = this.#life;
    return withClient(this.home, async (client) => {
      const store = client.store(STORE);
      for (const saves of this.#erased.map((person) => life.savesOf(person))) {
        for (const save of [at(saves, 0), at(saves, saves.length - 1)])
          strictEqual(await store.latest(life.id(save)), undefined, "An erased revision is left.");
      }
      for (const save of life.savesOf(at(this.#present, 0))) {
        const latest = await store.latest(life.id(save));
        deepStrictEqual(
          latest && Buffer.from((await store.read(latest)).bytes),
          life.payload(save),
          "A survivor has changed.",
        );
      }
    });
  }
}
