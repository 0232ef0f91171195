import { LineBreaker } from "linebreak";

/** A character with the marks and joiners that belong to it. The bound keeps a pile of marks breakable. */
export const CLUSTER = /.[\p{M}\u200c\u200d]{0,30}/gsu;

/** Thai has no spaces between words. Segmenting takes time quadratic in the length, hence the bound. */
const THAI = /\p{Script=Thai}{1,400}\p{M}*/gu;
const thaiWords = new Intl.Segmenter("th", { granularity: "word" });

/** The offsets at which a line may end, in order, with the end of the paragraph last. */
export function breaksIn(paragraph: string): number[] {
  const breaks: number[] = [];
  const breaker = new LineBreaker(paragraph);
  for (let next = breaker.nextBreak(); next; next = breaker.nextBreak()) breaks.push(next.position);
  for (const run of paragraph.matchAll(THAI)) {
    for (const { index } of thaiWords.segment(run[0])) if (index > 0) breaks.push(run.index + index);
  }
  return breaks.sort((left, right) => left - right);
}
