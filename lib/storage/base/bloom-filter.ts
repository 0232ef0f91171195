const BITS_PER_KEY = 10;
const PROBES = 6;
/** All of a key's bits lie in one line of the processor's cache. */
const BLOCK_BYTES = 64;

/** MurmurHash3's finalizer. Its constants are part of the stored format. */
function mix(value: number): number {
  let mixed = Math.imul(value ^ (value >>> 16), 0x85ebca6b);
  mixed = Math.imul(mixed ^ (mixed >>> 13), 0xc2b2ae35);
  return (mixed ^ (mixed >>> 16)) >>> 0;
}

/** A Bloom filter of index keys. It never misses a key, and lets about one in a hundred others through. */
export class BloomFilter {
  readonly bytes: Buffer;

  constructor(bytes: Buffer) {
    this.bytes = bytes;
  }

  static sizedFor(keys: number): BloomFilter {
    return new BloomFilter(Buffer.alloc(BLOCK_BYTES * Math.ceil((keys * BITS_PER_KEY + 1) / (8 * BLOCK_BYTES))));
  }

  /** Stands in the filter for "this key has more than one entry". */
  static repeated(key: number): number {
    return mix(key ^ 0x5bd1e995);
  }

  add(key: number): void {
    this.#probe(key, true);
  }

  has(key: number): boolean {
    return this.#probe(key, false);
  }

  #probe(key: number, sets: boolean): boolean {
    const { bytes } = this;
    let hash = mix(key);
    const block = BLOCK_BYTES * (hash % (bytes.length / BLOCK_BYTES));
    for (let probe = 0; probe < PROBES; probe++) {
      hash = probe % 3 === 0 ? mix(hash + key + probe + 1) : hash >>> 9;
      const byte = block + ((hash & 511) >>> 3);
      const bit = 1 << (hash & 7);
      if (sets) bytes[byte] = (bytes[byte] as number) | bit;
      else if (((bytes[byte] as number) & bit) === 0) return false;
    }
    return true;
  }
}
