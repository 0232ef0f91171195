export const BACKSLASH = 0x5c;
export const PERCENT = 0x25;
export const LETTER_U = 0x75;

/** JSON inside JSON doubles its backslashes at each level, so real data is never nested deeper. */
const MAX_LEVELS = 8;

/** For the byte after a backslash, the byte that the two stand for in JSON, or 0. */
export const SHORT_ESCAPES: Uint8Array = new Uint8Array(256);
for (const letter of '"\\/bfnrt') SHORT_ESCAPES[letter.charCodeAt(0)] = JSON.parse(`"\\${letter}"`).charCodeAt(0);

const HEX_DIGITS = Int8Array.from({ length: 256 }, (_, byte) =>
  "0123456789abcdef".indexOf(String.fromCharCode(byte).toLowerCase()),
);

/** The number that these hex digits spell, or -1 if they are not all there. */
export function hexAt(bytes: Uint8Array, start: number, digits: number): number {
  if (start + digits > bytes.length) return -1;
  let value = 0;
  for (let index = start; index < start + digits; index++) {
    const digit = HEX_DIGITS[bytes[index] as number] as number;
    if (digit < 0) return -1;
    value = 16 * value + digit;
  }
  return value;
}

const unitAt = (bytes: Buffer, index: number): number =>
  bytes[index] === BACKSLASH && bytes[index + 1] === LETTER_U ? hexAt(bytes, index + 2, 4) : -1;

/** Undoes one level of JSON and percent escapes. Nothing if there are none. */
function unescapeOnce(bytes: Buffer): Buffer | undefined {
  if (!bytes.includes(BACKSLASH) && !bytes.includes(PERCENT)) return undefined;
  const plain = Buffer.allocUnsafe(bytes.length);
  let used = 0;
  for (let index = 0; index < bytes.length; ) {
    const byte = bytes[index] as number;
    if (byte !== BACKSLASH && byte !== PERCENT) {
      plain[used++] = byte;
      index++;
      continue;
    }
    const escaped = byte === PERCENT ? hexAt(bytes, index + 1, 2) : -1;
    const short = byte === BACKSLASH ? (SHORT_ESCAPES[bytes[index + 1] ?? 0] as number) : 0;
    const unit = unitAt(bytes, index);
    if (unit >= 0) {
      const low = unit >> 10 === 0x36 ? unitAt(bytes, index + 6) : -1;
      const isPair = low >> 10 === 0x37;
      used += plain.write(isPair ? String.fromCharCode(unit, low) : String.fromCharCode(unit), used);
      index += isPair ? 12 : 6;
    } else {
      plain[used++] = escaped >= 0 ? escaped : short || byte;
      index += escaped >= 0 ? 3 : short ? 2 : 1;
    }
  }
  return used < bytes.length ? plain.subarray(0, used) : undefined;
}

/** The bytes as they are, and then with each further level of escapes undone. */
export function escapeLevels(bytes: Buffer): Buffer[] {
  const levels = [bytes];
  for (let next = unescapeOnce(bytes); next && levels.length <= MAX_LEVELS; next = unescapeOnce(next))
    levels.push(next);
  return levels;
}
