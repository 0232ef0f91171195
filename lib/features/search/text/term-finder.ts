import { isAscii } from "node:buffer";
import { at } from "../../../kernel/common/collections.ts";
import { Automaton } from "./automaton.ts";
import { BACKSLASH, escapeLevels, hexAt, LETTER_U, PERCENT, SHORT_ESCAPES } from "./escapes.ts";
import { ALPHANUMERIC, type Excerpt, type Finder } from "./finder.ts";
import { characterAt, codePointOf, fold, foldCharacter, lengthOf, withoutCutCharacters } from "./fold.ts";

// Most text holds a term plainly or not at all, so it is searched as it lies. Only the surroundings of an escape or a
// character that could be part of a term are unescaped, folded and searched again.

/** One thing to look for. */
export interface Term {
  readonly spellings: readonly string[];
  /** It counts only where no ASCII letter or digit continues it, so that `user-1` is not found in `user-17`. */
  readonly isWhole: boolean;
}

interface Pattern {
  readonly bytes: Buffer;
  readonly term: number;
  readonly isWhole: boolean;
}

/** Room for the escapes beside a term. */
const MARGIN_BYTES = 32;
/** This much after an escape or character that counts is taken along unseen, since text that has one has many. */
const STEP_BYTES = 64;
const LONGEST_ESCAPE_BYTES = 12;
/** What nested escapes can make of one byte, with an accent on it. */
const MOST_BYTES_PER_BYTE = 64;
const UNKNOWN = 0;
const IRRELEVANT = 1;
const RELEVANT = 2;

/** False for a text of which folding leaves nothing but spaces. */
export const isSearchable = (text: string): boolean => fold(Buffer.from(text)).toString().trim() !== "";

function formsOf(spelling: string): Buffer[] {
  // A web form sends a space as a plus.
  const texts = [spelling, spelling.replaceAll(" ", "+")];
  const written = texts.flatMap((text) => escapeLevels(Buffer.from(text)));
  const inBinary = [spelling.normalize("NFC"), spelling.normalize("NFD")].map((text) => Buffer.from(text));
  return [...written.map(fold).filter((form) => isSearchable(form.toString())), ...inBinary];
}

function patternsOf({ spellings, isWhole }: Term, term: number): Pattern[] {
  const isPlain = (spelling: string): boolean => /^[\w@.+-]+$/.test(spelling);
  const forms = spellings.flatMap((spelling) => (isPlain(spelling) ? Buffer.from(spelling) : formsOf(spelling)));
  const distinct = new Map(forms.map((bytes) => [bytes.toString("latin1"), bytes]));
  return Array.from(distinct.values(), (bytes) => ({ bytes, term, isWhole }));
}

function standsAlone({ bytes, isCutBefore, isCutAfter }: Excerpt, start: number, end: number): boolean {
  const isWordAt = (index: number): boolean => ALPHANUMERIC[bytes[index] ?? 0] === 1;
  // The letter of an escape such as `\n` starts no word.
  const followsEscape = bytes[start - 2] === BACKSLASH && SHORT_ESCAPES[bytes[start - 1] ?? 0] !== 0;
  const goesOnBefore = start === 0 ? isCutBefore : isWordAt(start - 1) && !followsEscape;
  const goesOnAfter = end === bytes.length ? isCutAfter : isWordAt(end);
  return !(goesOnBefore && isWordAt(start)) && !(goesOnAfter && isWordAt(end - 1));
}

/** Whether one of the four bytes is a backslash, a percent sign or not ASCII. */
function hasSpecialByte(word: number): boolean {
  return ((word | ((word ^ 0x5c5c5c5c) - 0x01010101) | ((word ^ 0x25252525) - 0x01010101)) & 0x80808080) !== 0;
}

/** Finds terms whose text is known, in time that does not grow with their number. */
export class TermFinder implements Finder {
  readonly longestSpelling: number;
  readonly #patterns: readonly Pattern[];
  readonly #automaton: Automaton;
  readonly #reach: number;
  /** Every character of every pattern, in lower case. */
  readonly #alphabet: ReadonlySet<string>;
  /** How each escape starts that may spell part of a term. */
  readonly #escapeStarts: readonly Buffer[];
  /** By code point. */
  readonly #relevance = new Uint8Array(0x110000);

  constructor(terms: readonly Term[]) {
    this.#patterns = terms.flatMap(patternsOf);
    const patterns = this.#patterns.map(({ bytes }) => bytes);
    this.#automaton = new Automaton(patterns);
    this.#reach = patterns.reduce((longest, { length }) => Math.max(longest, length), 0) + MARGIN_BYTES;
    this.longestSpelling = MOST_BYTES_PER_BYTE * this.#reach;
    this.#alphabet = new Set(Array.from(new Set(Buffer.concat(patterns).toString()), (each) => each.toLowerCase()));
    const escapes = Array.from(SHORT_ESCAPES.keys(), (letter) => Buffer.of(BACKSLASH, letter));
    this.#escapeStarts = [Buffer.of(PERCENT), ...escapes.filter((start) => this.#isRelevantEscape(start, 0))];
  }

  inBinary(excerpt: Excerpt, found: Set<number>): void {
    this.#automaton.find(excerpt.bytes, (pattern, start, end) => {
      const { term, isWhole } = at(this.#patterns, pattern);
      if (!isWhole || standsAlone(excerpt, start, end)) found.add(term);
    });
  }

  inText(excerpt: Excerpt, found: Set<number>): void {
    const { bytes } = excerpt;
    this.inBinary(excerpt, found);
    const hasEscapes = this.#escapeStarts.some((start) => bytes.includes(start));
    if (!hasEscapes && isAscii(bytes)) return;
    const view = new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
    for (let place = this.#nextRelevant(bytes, view, 0); place < bytes.length; ) {
      const start = Math.max(place - this.#reach, 0);
      let end = start;
      while (place < bytes.length && place - this.#reach <= end) {
        end = Math.min(place + STEP_BYTES + LONGEST_ESCAPE_BYTES + this.#reach, bytes.length);
        place = this.#nextRelevant(bytes, view, place + STEP_BYTES);
      }
      const isCutBefore = start > 0 || excerpt.isCutBefore;
      const isCutAfter = end < bytes.length || excerpt.isCutAfter;
      const surroundings = bytes.subarray(start, end);
      for (const level of hasEscapes ? escapeLevels(surroundings) : [surroundings]) {
        this.inBinary(
          { bytes: fold(withoutCutCharacters(level, isCutBefore, isCutAfter)), isCutBefore, isCutAfter },
          found,
        );
      }
    }
  }

  /** The next escape or character that may spell part of a term, or else the length. */
  #nextRelevant(bytes: Buffer, view: DataView, from: number): number {
    const relevance = this.#relevance;
    const lastWord = bytes.length - 4;
    for (let index = from; index < bytes.length; ) {
      while (index <= lastWord && !hasSpecialByte(view.getInt32(index, true))) index += 4;
      for (let stop = index + 4; index < stop && index < bytes.length; ) {
        const byte = bytes[index] as number;
        if (byte >= 0x80) {
          const character = characterAt(bytes, index);
          const codePoint = codePointOf(character);
          if (relevance[codePoint] !== IRRELEVANT && this.#isRelevant(codePoint)) return index;
          index += lengthOf(character);
          stop = index + 4;
        } else if ((byte === BACKSLASH || byte === PERCENT) && this.#isRelevantEscape(bytes, index)) return index;
        else index++;
      }
    }
    return bytes.length;
  }

  #isRelevantEscape(bytes: Buffer, index: number): boolean {
    if (bytes[index] === PERCENT) return hexAt(bytes, index + 1, 2) >= 0;
    const letter = bytes[index + 1] ?? 0;
    const meant = SHORT_ESCAPES[letter] as number;
    return letter === LETTER_U || (meant !== 0 && this.#isRelevant(meant));
  }

  #isRelevant(codePoint: number): boolean {
    if (this.#relevance[codePoint] === UNKNOWN) {
      const folded = [...foldCharacter(codePoint).toString()];
      const isRelevant = folded.length === 0 || folded.some((each) => this.#alphabet.has(each));
      this.#relevance[codePoint] = isRelevant ? RELEVANT : IRRELEVANT;
    }
    return this.#relevance[codePoint] === RELEVANT;
  }
}
