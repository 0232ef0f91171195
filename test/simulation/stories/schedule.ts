import fc from "fast-check";
import { type Conditions, conditions } from "../world/conditions.ts";
import { THEMES, type Theme } from "./themes.ts";

/** One operation at a time, each of which settles before the next, so the model knows every answer. */
export interface StorySchedule extends Conditions {
  readonly kind: "story";
  readonly themes: readonly Theme[];
  readonly steps: number;
}

export const storySchedules = fc.record({
  ...conditions,
  kind: fc.constant("story"),
  faults: fc.constant([]),
  twicePercent: fc.constant(0),
  themes: fc.subarray(Object.keys(THEMES), { minLength: 2, maxLength: 5 }),
  steps: fc.integer({ min: 12, max: 30 }),
}) as fc.Arbitrary<StorySchedule>;
