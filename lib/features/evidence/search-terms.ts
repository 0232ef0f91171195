import { DateTime } from "luxon";
import { invalid } from "../../kernel/errors/errors.ts";
import { dateIn, fallsOn } from "./search-dates.ts";

/** What a search compares of one document. */
export interface Searchable {
  readonly id: string;
  /** When it was created, and when it finished. */
  readonly times: readonly number[];
  /** Its title, and its signers' names and addresses. */
  readonly texts: readonly string[];
}

/** Anything shorter would be found in many ids by chance. */
const SHORTEST_ID_PART = 8;

/** Letters that people type without their stroke, and that Unicode does not take apart. */
const PLAIN: Readonly<Record<string, string>> = {
  ß: "ss",
  æ: "ae",
  œ: "oe",
  ø: "o",
  ł: "l",
  đ: "d",
  ı: "i",
  ς: "σ",
  "’": "'",
};

/** Drops case, accents, width and invisible characters. The vowel signs of Indic scripts and their like stay. */
function fold(text: string): string {
  return text
    .normalize("NFKD")
    .toLowerCase()
    .replace(/[\u0300-\u036f\p{Default_Ignorable_Code_Point}]/gu, "")
    .replace(/[ßæœøłđıς’]/g, (letter) => PLAIN[letter] ?? letter)
    .normalize("NFC")
    .replace(/\s+/g, " ")
    .trim();
}

const wordsOf = (text: string): string[] => text.split(/[ ,;<>"“”]+/).filter(Boolean);

/**
 * A document matches if it has every word. One date among the words may instead be the day on which it was created or
 * finished: in the given time zone, or in UTC, as its PDF prints it.
 */
export function matcherOf(typed: string, now: number, zone: string): (document: Searchable) => boolean {
  const today = DateTime.fromMillis(now, { zone });
  if (!today.isValid) throw invalid("invalid_input", "timeZone must name a time zone, such as Australia/Sydney.");
  const text = fold(typed);
  const date = dateIn(text, today);
  const [words, otherWords] = [wordsOf(text), wordsOf(date?.rest ?? "")];
  return ({ id, times, texts }) => {
    const folded = texts.map(fold).join("\n");
    const has = (word: string): boolean =>
      folded.includes(word) || (word.length >= SHORTEST_ID_PART && id.includes(word));
    if (words.every(has)) return true;
    if (!date || !otherWords.every(has)) return false;
    return times.some((time) => fallsOn(time, zone, date.readings) || fallsOn(time, "utc", date.readings));
  };
}
