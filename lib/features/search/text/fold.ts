// Folding gives one spelling to all the ways of writing a text: it drops case, accents and invisible characters, and
// the differences between Unicode's normal forms. It works on UTF-8, a character at a time.

const DROPPED = /[\u0300-\u036f]|\p{Default_Ignorable_Code_Point}/gu;
// An editor puts these in place of what was typed. The first ones of each are those of Windows-1252.
const APOSTROPHES = /[\u0091\u0092‘’ʼ]/g;
const QUOTES = /[\u0093\u0094“”„]/g;
const DASHES = /[\u0096\u0097‐–—−]/g;

/** By code point. Filled as characters are met. */
const foldedCharacters: (Buffer | undefined)[][] = [];

function foldAfresh(codePoint: number): Buffer {
  // Upper case joins what lower case keeps apart, such as ß and ss, or ς and σ.
  const cased = String.fromCodePoint(codePoint).normalize("NFKD").toLowerCase().toUpperCase();
  const lower = Array.from(cased, (character) => character.toLowerCase()).join("");
  return Buffer.from(
    lower.normalize("NFKD").replace(DROPPED, "").replace(APOSTROPHES, "'").replace(QUOTES, '"').replace(DASHES, "-"),
  );
}

export function foldCharacter(codePoint: number): Buffer {
  foldedCharacters[codePoint >> 10] ??= new Array(1024).fill(undefined);
  const page = foldedCharacters[codePoint >> 10] as (Buffer | undefined)[];
  page[codePoint & 1023] ??= foldAfresh(codePoint);
  return page[codePoint & 1023] as Buffer;
}

/** A character's code point and its length in bytes, in one number. */
export type Character = number;
export const codePointOf = (character: Character): number => character >> 3;
export const lengthOf = (character: Character): number => character & 7;

/** The character that starts here. A byte that is not UTF-8 is read as Latin-1. */
export function characterAt(bytes: Uint8Array, index: number): Character {
  const lead = bytes[index] as number;
  const second = index + 1 < bytes.length ? (bytes[index + 1] as number) : 0;
  if (lead >= 0xc2 && lead < 0xe0 && (second & 0xc0) === 0x80) return ((lead & 0x1f) << 9) | ((second & 0x3f) << 3) | 2;
  const length = lead < 0xe0 || lead > 0xf4 ? 1 : lead < 0xf0 ? 3 : 4;
  const alone = (lead << 3) | 1;
  if (length === 1 || index + length > bytes.length) return alone;
  let codePoint = lead & (0xff >> (length + 1));
  for (let next = index + 1; next < index + length; next++) {
    const byte = bytes[next] as number;
    if ((byte & 0xc0) !== 0x80) return alone;
    codePoint = (codePoint << 6) | (byte & 0x3f);
  }
  return codePoint > 0x10ffff ? alone : (codePoint << 3) | length;
}

/** Drops what a cut may have left of a character, which would be read as Latin-1 letters that the text does not have. */
export function withoutCutCharacters(bytes: Buffer, isCutBefore = false, isCutAfter = false): Buffer {
  const continues = (index: number): boolean => ((bytes[index] ?? 0) & 0xc0) === 0x80;
  let [start, end] = [0, bytes.length];
  while (isCutBefore && start < 3 && continues(start)) start++;
  while (isCutAfter && end > bytes.length - 3 && continues(end - 1)) end--;
  return bytes.subarray(start, isCutAfter && (bytes[end - 1] ?? 0) >= 0xc0 ? end - 1 : end);
}

const SHORT_BYTES = 3;
/** For the code points below 65,536 whose folded form has up to three bytes: those, and in the top byte their number plus 1. */
const shortForms = new Int32Array(2 ** 16);

/** 0 if the character's folded form is longer. */
function shortFormOf(codePoint: number): number {
  const spelling = foldCharacter(codePoint);
  if (spelling.length > SHORT_BYTES || codePoint >= shortForms.length) return 0;
  shortForms[codePoint] = Buffer.concat([spelling], 4).readInt32LE() | ((spelling.length + 1) << 24);
  return shortForms[codePoint];
}

/** ASCII is left as it is, since the automaton ignores its case. */
export function fold(bytes: Buffer): Buffer {
  // No short form is more than three times as long as its character, so only the other forms need a check for room.
  let folded = Buffer.allocUnsafe(SHORT_BYTES * bytes.length);
  let used = 0;
  for (let index = 0; index < bytes.length; ) {
    const byte = bytes[index] as number;
    if (byte < 0x80) {
      folded[used++] = byte;
      index++;
      continue;
    }
    const character = characterAt(bytes, index);
    const codePoint = codePointOf(character);
    const short = (codePoint < shortForms.length && shortForms[codePoint]) || shortFormOf(codePoint);
    index += lengthOf(character);
    if (short !== 0) {
      folded[used] = short;
      folded[used + 1] = short >> 8;
      folded[used + 2] = short >> 16;
      used += (short >> 24) - 1;
      continue;
    }
    const spelling = foldCharacter(codePoint);
    const needed = used + spelling.length + SHORT_BYTES * (bytes.length - index);
    if (needed > folded.length) folded = Buffer.concat([folded.subarray(0, used)], 2 * needed);
    used += spelling.copy(folded, used);
  }
  return folded.subarray(0, used);
}
