import fc from "fast-check";
import { type Conditions, conditions, type Fault } from "../world/conditions.ts";
import { PLOTS, type PlotName } from "./plots.ts";
import { THEMES, type Theme } from "./themes.ts";

/** One operation at a time, each of which settles before the next, so the model knows every answer. */
export interface StorySchedule extends Conditions {
  readonly kind: "story";
  readonly themes: readonly Theme[];
  readonly plot: PlotName;
  readonly steps: number;
}

/** A story makes more calls than a race, and loses its tables by an operation, which the model is told of. */
const spreadOut = (faults: Fault[]): Fault[] =>
  faults.filter(({ kind }) => kind !== "lose-tables").map((fault) => ({ ...fault, number: 3 * fault.number }));

export const storySchedules = fc.record({
  ...conditions,
  kind: fc.constant("story"),
  faults: fc.oneof(fc.constant([]), conditions.faults.map(spreadOut)),
  themes: fc.subarray(Object.keys(THEMES), { minLength: 2, maxLength: 5 }),
  plot: fc.constantFrom(...Array(31).fill("none"), ...Object.keys(PLOTS)),
  steps: fc.integer({ min: 12, max: 30 }),
}) as fc.Arbitrary<StorySchedule>;
