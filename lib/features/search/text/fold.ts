// Folding gives one spelling to all the ways of writing a text: it drops case, accents and invisible characters, and
// the differences between Unicode's normal forms. It works on UTF-8, a character at a time.

const DROPPED = /[\u0300-\u036f]|\p{Default_Ignorable_Code_Point}/gu;

/** By code point. Filled as characters are met. */
const foldedCharacters: (Buffer | undefined)[][] = [];

function foldAfresh(codePoint: number): Buffer {
  // Upper case joins what lower case keeps apart, such as ß and ss, or ς and σ.
  const cased = String.fromCodePoint(codePoint).normalize("NFKD").toLowerCase().toUpperCase();
  const lower = Array.from(cased, (character) => character.toLowerCase()).join("");
  return Buffer.from(lower.normalize("NFKD").replace(DROPPED, ""));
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
  const length = lead < 0xc2 || lead > 0xf4 ? 1 : lead < 0xe0 ? 2 : lead < 0xf0 ? 3 : 4;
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

/** ASCII is left as it is, since the automaton ignores its case. */
export function fold(bytes: Buffer): Buffer {
  let folded = Buffer.allocUnsafe(bytes.length + 64);
  let used = 0;
  for (let index = 0; index < bytes.length; ) {
    const byte = bytes[index] as number;
    if (byte < 0x80) {
      folded[used++] = byte;
      index++;
      continue;
    }
    const character = characterAt(bytes, index);
    const spelling = foldCharacter(codePointOf(character));
    index += lengthOf(character);
    const needed = used + spelling.length + bytes.length - index;
    if (needed > folded.length) folded = Buffer.concat([folded.subarray(0, used)], 2 * needed);
    for (let place = 0; place < spelling.length; place++) folded[used++] = spelling[place] as number;
  }
  return folded.subarray(0, used);
}
