/** What a paste from a web page or a mail leaves around a value, seen or not. */
const PADDING = /[\s\u200b-\u200f\u202a-\u202e\u2060]/u;

const INVISIBLE_RUN = /\p{Default_Ignorable_Code_Point}+/gu;
/** All but joiners, variation selectors and tags, which change how an emoji or a word in Persian, say, looks. */
const NEVER_SEEN = /[^\p{Join_Control}\p{Variation_Selector}\u{e0020}-\u{e007f}]/gu;
/** After one of these, or at the start, even a joiner shows nothing. */
const ENDS_UNSHAPED = /(^|[\p{ASCII}\p{Script=Latin}\p{Script=Greek}\p{Script=Cyrillic}\s])$/u;

export function trimmed(text: string): string {
  let start = 0;
  let end = text.length;
  while (start < end && PADDING.test(text.charAt(start))) start++;
  while (end > start && PADDING.test(text.charAt(end - 1))) end--;
  return text.slice(start, end);
}

/** Drops the characters that nobody can see, wherever they are. */
export function visible(text: string): string {
  return text.replace(INVISIBLE_RUN, (run: string, index: number) =>
    ENDS_UNSHAPED.test(text.slice(Math.max(0, index - 2), index)) ? "" : run.replace(NEVER_SEEN, ""),
  );
}
