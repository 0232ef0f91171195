import type { Theme } from "./themes.ts";

export interface Plot {
  readonly themes: readonly Theme[];
  /** One that cannot run is skipped. */
  readonly operations: readonly string[];
}

const MEETING = ["saveAbout", "saveAbout", "alias", "alias"];

/** The first bundle lacks what the backup has, and is the likelier to be restored. */
const LOSS = ["bundle", "save", "save", "backUp", "bundle", "loseContent", "restore"];

/** The store loses its people, an erasure names one of them, and then the copy that has them comes in. */
const afterLoss = (change: string): Plot => ({
  themes: ["changes", "damage"],
  operations: ["bundle", ...MEETING, "bundle", change, "loseContent", "restore", "forgetWhatIsLost", "salvage"],
});

/** Openings that chance would rarely draw. What each of their operations acts on is still left to chance. */
export const PLOTS = {
  none: { themes: [], operations: [] },
  mergeThenLoss: afterLoss("merge"),
  unaliasThenLoss: afterLoss("passOn"),
  /** The restore of an older copy leaves something that only the backups have, and each new backup must keep it. */
  lossKeptInBackup: {
    themes: ["damage"],
    operations: [...LOSS, ...Array(3).fill("backUp"), "forgetWhatIsLost"],
  },
  /** The same for something that was packed before the backup, which therefore has it in a copy of a live run. */
  packedLossKeptInBackup: {
    themes: ["damage"],
    operations: [
      "bundle",
      "save",
      "save",
      "cleanUp",
      "backUp",
      "loseContent",
      "restore",
      ...Array(3).fill("backUp"),
      "forgetWhatIsLost",
    ],
  },
  damageThenForget: { themes: ["damage"], operations: ["save", "save", "backUp", "damagePayload", "forget"] },
  salvageAfterForget: { themes: ["damage"], operations: [...LOSS, "forgetWhatIsLost", "salvage"] },
  /** Some of the saves share an id, and the Forgets then take one of its revisions. */
  manySaves: { themes: [], operations: [...Array(9).fill("save"), "forget", "forget", "forget"] },
  /** The backup puts the delete into the journal, and the bundle still has the item. */
  deleteThenLoss: {
    themes: ["everyday", "damage"],
    operations: [
      "save",
      "save",
      "bundle",
      "delete",
      "backUp",
      "loseContent",
      "restore",
      "saveRemoved",
      "purge",
      "restore",
    ],
  },
  forgetAfterPass: {
    themes: ["everyday"],
    operations: ["delete", "purge", "forgetWhatWasRemoved", "saveRemoved"],
  },
  changeWhileHeld: {
    themes: ["changes", "holds"],
    operations: [...MEETING, "hold", "erase", "passOn", "erase", "merge", "release"],
  },
  strangerUnderHold: {
    themes: ["restoreJobs", "holds"],
    operations: ["recordCopy", "addDestination", "hold", "erase", "recordCopy", "erase", "release", "reconcile"],
  },
  changeWhileAsking: {
    themes: ["changes", "access"],
    operations: [...MEETING, "requestAccess", "passOn", "merge", "answerAccess"],
  },
} satisfies Record<string, Plot>;

export type PlotName = keyof typeof PLOTS;
