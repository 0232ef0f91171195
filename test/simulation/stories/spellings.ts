import type { Story } from "./story.ts";

/** Each identifier as the docs say it is read, and other ways in which it gets typed. */
const SPELLINGS: Record<string, readonly string[]> = {
  "who-a;": [" who-a; ", "who-\u200ba;"],
  "0e980097-59fd-4047-b609-366c6d5bb1b3": ["0E980097-59FD-4047-B609-366C6D5BB1B3"],
  "who-c@xn--bcher-kva.example": ["Who-C@bücher.example", "Sample Person <who-c@xn--bcher-kva.example>"],
  "+14155550123": ["+1 (415) 555-0123", "tel:+1-415-555-0123"],
};

export const IDENTIFIERS = Object.keys(SPELLINGS);

/** No identifier is ever stored, so each is a canary from the start. */
export const ALL_SPELLINGS = Object.entries(SPELLINGS).flat(2);

/** The model knows only `who`, and the product is given this. */
export const spell = (story: Story, who: string): string => (story.oneIn(3) ? story.pick(SPELLINGS[who]) : who);

export const spellAll = (story: Story, people: readonly string[]): string[] => people.map((who) => spell(story, who));
