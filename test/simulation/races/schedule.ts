import fc from "fast-check";
import { type Conditions, conditions } from "../world/conditions.ts";
import { ACTIONS, type ActionName } from "./actions.ts";

export interface Action {
  readonly name: ActionName;
  /** Milliseconds to wait first. */
  readonly pause: number;
}

/** Users side by side, among faults. The model knows what may have happened, and what must have. */
export interface RaceSchedule extends Conditions {
  /** In an everyday race, the users mostly get, update and delete the same two ids. */
  readonly kind: "race" | "everyday";
  /** What a large store has been through. A cleanup ends each round. */
  readonly past: readonly (readonly ActionName[])[];
  /** Runs alone and without faults. */
  readonly setup: readonly ActionName[];
  /** Run side by side. Unless the race is an everyday one, the first starts with a Forget. */
  readonly actors: readonly (readonly Action[])[];
}

const namesBy = (weightOf: (action: (typeof ACTIONS)[ActionName]) => number) =>
  fc.constantFrom(...Object.entries(ACTIONS).flatMap(([name, action]) => Array(weightOf(action)).fill(name)));

const action = fc.record({ name: namesBy(([, during]) => during), pause: fc.nat(300) });

const writes = (minLength: number, maxLength: number) =>
  fc.array(fc.constantFrom("save", "batch", "large", "saveAbout", "decide", "attribute"), { minLength, maxLength });

export const raceSchedules = fc.record({
  ...conditions,
  kind: fc.constant("race"),
  // A cleanup leaves the earlier run apart only if that is much larger.
  past: fc.oneof(fc.tuple(writes(3, 6)), fc.tuple(writes(5, 7), writes(1, 2))),
  setup: fc.array(
    namesBy(([, , before]) => before),
    { maxLength: 5 },
  ),
  actors: fc.array(fc.array(action, { minLength: 1, maxLength: 8 }), { minLength: 2, maxLength: 4 }),
}) as fc.Arbitrary<RaceSchedule>;

const everydayAction = fc.record({
  name: namesBy(([, , , everyday]) => everyday),
  pause: fc.oneof(fc.nat(20), fc.nat(200)),
});

/** A write that stalls between its checks and its put is overtaken by whole calls of others. */
const slowWrites = fc.array(
  fc.record({
    kind: fc.constantFrom("stall", "stall", "slow-call", "slow-reply", "lost-reply"),
    among: fc.constant("saves"),
    number: fc.nat(30),
  }),
  { minLength: 4, maxLength: 15 },
);

export const everydaySchedules = fc.record({
  ...conditions,
  kind: fc.constant("everyday"),
  // Its calls are repeated under idempotency keys, which are kept only in the tables.
  faults: fc.oneof(
    conditions.faults.map((faults) => faults.filter(({ kind }) => kind !== "lose-tables")),
    slowWrites,
  ),
  past: fc.tuple(fc.array(fc.constantFrom("save", "saveAbout", "put", "update"), { minLength: 2, maxLength: 5 })),
  setup: fc.array(fc.constantFrom("put", "put", "update", "deleteKey", "backup", "bundle", "addDestination"), {
    maxLength: 4,
  }),
  actors: fc.array(fc.array(everydayAction, { minLength: 3, maxLength: 10 }), { minLength: 3, maxLength: 4 }),
}) as fc.Arbitrary<RaceSchedule>;
