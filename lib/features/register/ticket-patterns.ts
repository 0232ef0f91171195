// A *pattern* says which tickets and case references may be kept for good, as in `DSR-#`. It is a fixed word and then
// numbers, so all that a match can add to the pattern's own text is a few digits.
// The console uses this too, so nothing here may import Node's modules.

export const MAX_PATTERNS = 5;
/** Too few for a whole telephone, card or social security number. */
export const MAX_DIGITS = 8;

const PATTERN = /^[A-Za-z]{2,10}[-_/]?#(?:[-_/]#){0,2}$/;

export const PATTERN_RULE =
  "A pattern is 2 to 10 letters and then one to three #, each of which stands for a number. A -, _ or / goes between the numbers, and may go after the letters, as in DSR-# or CASE-#-#.";

export const isPattern = (text: string): boolean => PATTERN.test(text);

/** The text as it is kept, in the letter case of the first pattern that matches all of it. */
export function matchPatterns(patterns: readonly string[], text: string): string | undefined {
  const numbers = text.match(/[0-9]+/g) ?? [];
  if (numbers.join("").length > MAX_DIGITS || !/^[\w/-]+$/.test(text)) return undefined;
  const shape = text.replace(/[0-9]+/g, "#").toLowerCase();
  return patterns.find((pattern) => pattern.toLowerCase() === shape)?.replace(/#/g, () => numbers.shift() ?? "");
}
