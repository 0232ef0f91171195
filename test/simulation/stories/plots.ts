import type { Theme } from "./themes.ts";

export interface Plot {
  readonly themes: readonly Theme[];
  /** One that cannot run is skipped. */
  readonly operations: readonly string[];
}

const MEETING = ["saveAbout", "saveAbout", "alias", "alias"];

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
  changeWhileHeld: {
    themes: ["changes", "holds"],
    operations: [...MEETING, "hold", "erase", "passOn", "erase", "merge", "release"],
  },
  changeWhileAsking: {
    themes: ["changes", "access"],
    operations: [...MEETING, "requestAccess", "passOn", "merge", "answerAccess"],
  },
} satisfies Record<string, Plot>;

export type PlotName = keyof typeof PLOTS;
