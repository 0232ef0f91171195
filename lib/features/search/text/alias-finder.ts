import type { Handle, Handles } from "../../../storage/journal/handles.ts";
import { normalizeIdentifier } from "../../../store/identifiers/identifier.ts";
import { escapeLevels } from "./escapes.ts";
import { ALPHANUMERIC, type Excerpt, type Finder } from "./finder.ts";

// A store keeps only a keyed hash of each identifier, so the text of an alias that the caller did not give is unknown.
// It is found the other way round: every word, address, UUID and phone number of the text is hashed and looked up.

const LONGEST_WORD_BYTES = 256;
const LONGEST_PHONE_BYTES = 32;
const PLUS = 0x2b;
const CACHE_SLOTS = 2 ** 18;

const WORD_BYTES = Uint8Array.from(ALPHANUMERIC, (isAlphanumeric, byte) =>
  Number(isAlphanumeric || byte >= 0x80 || "._+@|'-".includes(String.fromCharCode(byte))),
);

const PLAIN_WORD = /^[a-z\d]+(?:[_-][a-z\d]+)?$/;
const FRACTION = /^-?\d+\.\d+(?:e[+-]?\d+)?$/i;
const WORDS = [
  /[\p{L}\p{N}](?:[\p{L}\p{N}\p{M}._+@|'-]*[\p{L}\p{N}\p{M}])?/gu,
  // These two also find one inside a longer word, or among letters of a script that has no spaces.
  /[a-z\d](?:[\w.+@-]*[a-z\d])?/gi,
  /[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}/gi,
];
const FILE_ENDING = /\.[a-z]{1,5}$/i;

/** The identifiers that a run of word characters may be or hold. */
function candidatesIn(run: string): Iterable<string> {
  if (PLAIN_WORD.test(run)) return [run];
  if (FRACTION.test(run)) return [];
  const words = new Set(WORDS.flatMap((pattern) => run.match(pattern) ?? []));
  for (const word of [...words]) words.add(word.replace(FILE_ENDING, ""));
  const spellingsOf = (word: string): string[] => [
    word.includes("@") ? normalizeIdentifier(word) : word.normalize("NFC"),
    word.normalize("NFC").toLowerCase(),
  ];
  return new Set([...words].flatMap(spellingsOf));
}

/** The numbers that a text which starts with a plus may start with. Digits after a gap may belong to something else. */
function phonesIn(text: string): string[] {
  const written = /^\+\d[\d ()./+-]*/.exec(text)?.[0] ?? "";
  const starts = Array.from(written.matchAll(/\d+/g), (digits) => written.slice(0, digits.index + digits[0].length));
  return starts.filter(({ length }) => length > 7).map((each) => normalizeIdentifier(each.replace(/(?!^)\+/g, " ")));
}

/** Finds identifiers that are known only by their hashes. */
export class AliasFinder implements Finder {
  readonly longestSpelling: number = 16 * LONGEST_WORD_BYTES;
  /** The texts of those that it has found, by hash. */
  readonly recognised: Map<Handle, string> = new Map();
  readonly #handles: Handles;
  readonly #termsOf: ReadonlyMap<Handle, readonly number[]>;
  /** The 64-bit fingerprints of recent words that held no alias. Text repeats its words, and hashing is slow. */
  readonly #harmless = new Int32Array(2 * CACHE_SLOTS);

  constructor(handles: Handles, termsOf: ReadonlyMap<Handle, readonly number[]>) {
    this.#handles = handles;
    this.#termsOf = termsOf;
  }

  inBinary(): void {}

  inText(excerpt: Excerpt, found: Set<number>): void {
    for (const bytes of escapeLevels(excerpt.bytes)) {
      this.#findWords({ ...excerpt, bytes }, found);
      for (let plus = bytes.indexOf(PLUS); plus >= 0; plus = bytes.indexOf(PLUS, plus + 1)) {
        if (excerpt.isCutAfter && plus + LONGEST_PHONE_BYTES > bytes.length) break;
        this.#lookUp(phonesIn(bytes.toString("latin1", plus, plus + LONGEST_PHONE_BYTES)), found);
      }
    }
  }

  #findWords({ bytes, isCutBefore, isCutAfter }: Excerpt, found: Set<number>): void {
    const harmless = this.#harmless;
    for (let end = 0; end < bytes.length; end++) {
      const start = end;
      let first = 0x811c9dc5 | 0;
      let second = 0;
      for (; end < bytes.length && WORD_BYTES[bytes[end] as number] === 1; end++) {
        first = Math.imul(first ^ (bytes[end] as number), 0x01000193);
        second = Math.imul(second + (bytes[end] as number), 0x9e3779b1) ^ (second >>> 15);
      }
      if (end === start || (start === 0 && isCutBefore) || (end === bytes.length && isCutAfter)) continue;
      const slot = 2 * ((first ^ (first >>> 14)) & (CACHE_SLOTS - 1));
      if (harmless[slot] === first && harmless[slot + 1] === second) continue;
      if (this.#findInRun(bytes.toString("utf8", start, end), found)) continue;
      harmless[slot] = first;
      harmless[slot + 1] = second;
    }
  }

  #findInRun(run: string, found: Set<number>): boolean {
    // A long run is encoded data, or a sentence in a script without spaces. Its short ASCII stretches may still count.
    const parts = run.length > LONGEST_WORD_BYTES / 4 ? run.split(/[^!-~]+/) : [];
    const words = [run, ...parts].filter((word) => Buffer.byteLength(word) <= LONGEST_WORD_BYTES);
    return words.map((word) => this.#lookUp(candidatesIn(word), found)).includes(true);
  }

  #lookUp(candidates: Iterable<string>, found: Set<number>): boolean {
    let isAlias = false;
    for (const candidate of candidates) {
      const hash = this.#handles("subject", candidate);
      const terms = this.#termsOf.get(hash);
      if (!terms) continue;
      for (const term of terms) found.add(term);
      this.recognised.set(hash, candidate);
      isAlias = true;
    }
    return isAlias;
  }
}
