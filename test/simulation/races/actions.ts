import { hasCode } from "../../../lib/kernel/errors/errors.ts";
import { Violation } from "../violation.ts";
import * as changing from "./actions/changing.ts";
import * as everyday from "./actions/everyday.ts";
import * as forgetting from "./actions/forgetting.ts";
import * as operating from "./actions/operating.ts";
import * as reading from "./actions/reading.ts";
import * as writing from "./actions/writing.ts";
import type { Race } from "./race.ts";

type Perform = (race: Race) => Promise<unknown>;

/** What people and applications do, with how often each is drawn: during a race, in the setup before it, and in an everyday race. */
export const ACTIONS = {
  save: [writing.save, 12, 6, 1],
  batch: [writing.batch, 4, 2, 0],
  large: [writing.large, 4, 2, 0],
  resave: [writing.resave, 6, 0, 1],
  saveAbout: [writing.saveAbout, 4, 4, 1],
  inherit: [writing.inherit, 4, 1, 0],
  alias: [writing.alias, 1, 1, 0],
  meetPeople: [changing.meetPeople, 1, 8, 0],
  merge: [changing.merge, 3, 1, 0],
  passNumberOn: [changing.passNumberOn, 4, 0, 0],
  attribute: [changing.attribute, 2, 2, 1],
  eraseByNumber: [changing.eraseByNumber, 3, 0, 0],
  holdByNumber: [changing.holdByNumber, 1, 1, 0],
  decide: [writing.decide, 6, 4, 1],
  put: [everyday.put, 1, 0, 10],
  putBoth: [everyday.putBoth, 0, 0, 3],
  update: [everyday.update, 1, 0, 20],
  deriveFromKey: [everyday.deriveFromKey, 0, 0, 4],
  get: [everyday.get, 1, 0, 12],
  deleteKey: [everyday.deleteKey, 0, 0, 12],
  deleteAny: [everyday.deleteAny, 3, 1, 3],
  read: [reading.read, 8, 0, 4],
  latest: [reading.latest, 3, 0, 2],
  list: [reading.list, 2, 0, 3],
  listLast: [reading.listLast, 2, 0, 1],
  admit: [reading.admit, 2, 0, 0],
  forget: [forgetting.forget, 2, 0, 2],
  forgetPrefix: [forgetting.forgetPrefix, 1, 0, 0],
  erase: [forgetting.erase, 2, 0, 1],
  cancel: [forgetting.cancel, 2, 0, 0],
  hold: [forgetting.hold, 2, 2, 2],
  release: [forgetting.release, 2, 0, 1],
  cleanup: [operating.cleanup, 1, 0, 6],
  backup: [operating.backup, 1, 2, 2],
  restore: [operating.restore, 2, 0, 2],
  bundle: [operating.bundle, 1, 2, 1],
  salvage: [operating.salvage, 2, 0, 1],
  import: [operating.importFolder, 1, 0, 0],
  addDestination: [operating.addDestination, 0, 1, 0],
  scrub: [operating.scrub, 2, 0, 0],
  tick: [operating.tick, 1, 0, 1],
} satisfies Record<string, [Perform, during: number, before: number, everyday: number]>;

export type ActionName = keyof typeof ACTIONS;

/** A call may fail, but never by reporting damage where there is none. */
export async function attempt(race: Race, name: string, perform: Perform = ACTIONS[name][0]): Promise<void> {
  const { world } = race;
  world.trace?.(`--- ${name}`);
  try {
    await perform(race);
  } catch (error) {
    if (error instanceof Violation || error instanceof TypeError) world.fail(error);
    if (hasCode(error, "damaged", "lost", "unknown_store", "witness_missing", "witness_damaged", "invalid_input")) {
      world.fail(new Violation("Fail closed", `${name} was told: ${error.message}`));
    }
  }
}
