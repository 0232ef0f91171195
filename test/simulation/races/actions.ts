import { hasCode } from "../../../lib/kernel/errors/errors.ts";
import { Violation } from "../violation.ts";
import * as changing from "./actions/changing.ts";
import * as forgetting from "./actions/forgetting.ts";
import * as operating from "./actions/operating.ts";
import * as reading from "./actions/reading.ts";
import * as writing from "./actions/writing.ts";
import type { Race } from "./race.ts";

type Perform = (race: Race) => Promise<unknown>;

/** What people and applications do, with how often each is drawn: during the race, and in the setup before it. */
export const ACTIONS = {
  save: [writing.save, 12, 6],
  batch: [writing.batch, 4, 2],
  large: [writing.large, 4, 2],
  resave: [writing.resave, 6, 0],
  saveAbout: [writing.saveAbout, 4, 4],
  inherit: [writing.inherit, 4, 1],
  alias: [writing.alias, 1, 1],
  meetPeople: [changing.meetPeople, 1, 8],
  merge: [changing.merge, 3, 1],
  passNumberOn: [changing.passNumberOn, 4, 0],
  attribute: [changing.attribute, 2, 2],
  eraseByNumber: [changing.eraseByNumber, 3, 0],
  holdByNumber: [changing.holdByNumber, 1, 1],
  decide: [writing.decide, 6, 4],
  read: [reading.read, 8, 0],
  latest: [reading.latest, 3, 0],
  list: [reading.list, 2, 0],
  listLast: [reading.listLast, 2, 0],
  admit: [reading.admit, 2, 0],
  forget: [forgetting.forget, 2, 0],
  forgetPrefix: [forgetting.forgetPrefix, 1, 0],
  erase: [forgetting.erase, 2, 0],
  cancel: [forgetting.cancel, 2, 0],
  hold: [forgetting.hold, 2, 2],
  release: [forgetting.release, 2, 0],
  cleanup: [operating.cleanup, 1, 0],
  backup: [operating.backup, 1, 2],
  restore: [operating.restore, 2, 0],
  bundle: [operating.bundle, 1, 2],
  salvage: [operating.salvage, 2, 0],
  import: [operating.importFolder, 1, 0],
  addDestination: [operating.addDestination, 0, 1],
  scrub: [operating.scrub, 2, 0],
  tick: [operating.tick, 1, 0],
} satisfies Record<string, [Perform, during: number, before: number]>;

export type ActionName = keyof typeof ACTIONS;

/** A call may fail, but never by reporting damage where there is none. */
export async function attempt(race: Race, name: string, perform: Perform = ACTIONS[name][0]): Promise<void> {
  const { world } = race;
  world.trace?.(`--- ${name}`);
  try {
    await perform(race);
  } catch (error) {
    if (error instanceof Violation || error instanceof TypeError) world.fail(error);
    if (hasCode(error, "damaged", "lost", "unknown_store", "witness_missing", "witness_damaged")) {
      world.fail(new Violation("Fail closed", `${name} was told: ${error.message}`));
    }
  }
}
