const DIGIT_BITS = 10;
const DIGITS = 2 ** DIGIT_BITS;

/**
 * Sorts pairs of numbers, each a value and then its key, by the lowest `bits` of their keys. Equal keys keep their
 * order. It may overwrite `pairs`. After each pass it calls `worked`, so that a long sort can give way.
 */
export async function sortByKey(
  pairs: Uint32Array,
  bits: number,
  worked: (amount: number) => Promise<void>,
): Promise<Uint32Array> {
  let from = pairs;
  let to: Uint32Array = new Uint32Array(pairs.length);
  for (let shift = 0; shift < bits; shift += DIGIT_BITS) {
    distribute(from, to, shift);
    [from, to] = [to, from];
    await worked(pairs.length / 16);
  }
  return from;
}

function distribute(from: Uint32Array, to: Uint32Array, shift: number): void {
  const digitAt = (index: number): number => ((from[index + 1] as number) >>> shift) & (DIGITS - 1);
  const places = new Uint32Array(DIGITS + 1);
  for (let index = 0; index < from.length; index += 2) (places[digitAt(index) + 1] as number) += 2;
  for (let digit = 1; digit < DIGITS; digit++) (places[digit] as number) += places[digit - 1] as number;
  for (let index = 0; index < from.length; index += 2) {
    const digit = digitAt(index);
    const place = places[digit] as number;
    to[place] = from[index] as number;
    to[place + 1] = from[index + 1] as number;
    places[digit] = place + 2;
  }
}
