import { LineBreaker } from "linebreak";

/**
 * A character with the marks and joiners that belong to it, and the consonants that Burmese and Khmer stack below it.
 * The bound keeps a pile of marks breakable.
 */
export const CLUSTER = /.(?:\u1039[\u1000-\u1021]|\u17d2[\u1780-\u17b3]|[\p{M}\u200c\u200d]){0,30}/gsu;

/** These have no spaces between words. Segmenting takes time quadratic in the length, hence the bound. */
const UNSPACED = /[\p{Script=Thai}\p{Script=Lao}\p{Script=Khmer}\p{Script=Myanmar}]{1,400}\p{M}*/gu;
const words = new Intl.Segmenter("th", { granularity: "word" });

/** The offsets at which a line may end, in order, with the end of the paragraph last. */
export function breaksIn(paragraph: string): number[] {
  const breaks: number[] = [];
  const breaker = new LineBreaker(paragraph);
  for (let next = breaker.nextBreak(); next; next = breaker.nextBreak()) breaks.push(next.position);
  for (const run of paragraph.matchAll(UNSPACED)) {
    for (const { index } of words.segment(run[0])) if (index > 0) breaks.push(run.index + index);
  }
  return breaks.sort((left, right) => left - right);
}
