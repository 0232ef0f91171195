import { groupBy, sum } from "../../../kernel/common/collections.ts";

// Finds any number of patterns in one pass, whatever the case of their ASCII letters. It is an Aho-Corasick automaton
// behind a filter that samples the text: every occurrence covers a sampled place, so the automaton runs only near the
// samples that look like the start of some pattern.

export type OnOccurrence = (pattern: number, start: number, end: number) => void;

const LOWER_CASE = Uint8Array.from({ length: 256 }, (_, byte) => (byte >= 0x41 && byte <= 0x5a ? byte | 0x20 : byte));
const ANY_CASE = 0x20202020;
const MIXER = 0x9e3779b1 | 0;
const SAMPLE_BYTES = 8;
const LONGEST_STRIDE = 16;

/** The bits of a little-endian word that its first bytes take. */
const maskOf = (bytes: number): number => (bytes >= 4 ? -1 : bytes <= 0 ? 0 : (1 << (8 * bytes)) - 1);
const bitsOf = (hash: number): number => (1 << (hash >>> 10)) | (1 << (hash >>> 5));
const viewOf = (bytes: Uint8Array): DataView => new DataView(bytes.buffer, bytes.byteOffset, bytes.length);

class SampleFilter {
  readonly stride: number;
  readonly #firstMask: number;
  readonly #secondMask: number;
  readonly #shift: number;
  /** A Bloom filter of the samples that patterns can give. Each sets two bits of one word, and so costs one access. */
  readonly #seen: Int32Array;

  constructor(patterns: readonly Uint8Array[]) {
    const shortest = patterns.reduce((least, { length }) => Math.min(least, length), SAMPLE_BYTES + LONGEST_STRIDE - 1);
    // A wide sample rules out more, and a narrow one allows a longer stride.
    const width = Math.min(shortest, SAMPLE_BYTES, Math.max(shortest - 3, 4));
    this.stride = shortest - width + 1;
    this.#firstMask = maskOf(width);
    this.#secondMask = maskOf(width - 4);
    const bits = Math.min(Math.max(Math.ceil(Math.log2(patterns.length * this.stride + 1)), 10), 17);
    this.#shift = 32 - bits;
    this.#seen = new Int32Array(2 ** bits);
    for (const pattern of patterns) {
      const view = viewOf(Buffer.concat([pattern], shortest + SAMPLE_BYTES));
      for (let place = 0; place < this.stride; place++) {
        const hash = this.#hashAt(view, place);
        this.#seen[hash >>> this.#shift] = (this.#seen[hash >>> this.#shift] as number) | bitsOf(hash);
      }
    }
  }

  /** The first sampled place from this one on that a pattern may cover. Near the end, every place counts. */
  next(view: DataView, from: number): number {
    const last = view.byteLength - SAMPLE_BYTES;
    const { stride } = this;
    const seen = this.#seen;
    let place = from;
    for (; place <= last; place += stride) {
      const hash = this.#hashAt(view, place);
      if ((bitsOf(hash) & ~(seen[hash >>> this.#shift] as number)) === 0) break;
    }
    return place;
  }

  #hashAt(view: DataView, place: number): number {
    const first = (view.getInt32(place, true) | ANY_CASE) & this.#firstMask;
    const second = (view.getInt32(place + 4, true) | ANY_CASE) & this.#secondMask;
    const mixed = Math.imul(first, MIXER) + second;
    return Math.imul(mixed ^ (mixed >>> 15), MIXER);
  }
}

export class Automaton {
  readonly #filter: SampleFilter;
  /** A hash table of pairs: a state and a byte in one number, and the state to which they lead. State 0 is the start. */
  readonly #edges: Int32Array;
  readonly #shift: number;
  readonly #depths: Int32Array;
  /** For each state, that of its longest proper suffix. */
  readonly #fallbacks: Int32Array;
  /** For each state, the nearest among itself and its suffixes at which a pattern ends, or 0. */
  readonly #endings: Int32Array;
  readonly #patternsAt: ReadonlyMap<number, readonly number[]>;

  /** No pattern may be empty, and together they must be under 8 MiB. */
  constructor(patterns: readonly Uint8Array[]) {
    const most = sum(patterns, ({ length }) => length) + 1;
    const bits = Math.ceil(Math.log2(most)) + 1;
    this.#filter = new SampleFilter(patterns);
    this.#edges = new Int32Array(2 * 2 ** bits);
    this.#shift = 32 - bits;
    this.#depths = new Int32Array(most);
    this.#fallbacks = new Int32Array(most);
    this.#endings = new Int32Array(most);
    const { states, count } = this.#addStates(patterns);
    this.#patternsAt = groupBy(patterns.keys(), (pattern) => states[pattern] as number);
    for (let state = 1; state < count; state++) {
      this.#endings[state] = this.#patternsAt.has(state)
        ? state
        : (this.#endings[this.#fallbacks[state] as number] ?? 0);
    }
  }

  /** Reports every occurrence once. No byte goes through the automaton twice. */
  find(bytes: Uint8Array, report: OnOccurrence): void {
    const view = viewOf(bytes);
    const filter = this.#filter;
    const { stride } = filter;
    let state = 0;
    let index = 0;
    for (let sample = filter.next(view, 0); sample - stride + 1 < bytes.length; ) {
      if (index <= sample - stride) {
        index = sample - stride + 1;
        state = 0;
      }
      // Go on while a pattern that started at or before the sample can still be completed.
      while (index < bytes.length && index - (this.#depths[state] as number) <= sample) {
        state = this.#step(state, LOWER_CASE[bytes[index++] as number] as number);
        if (this.#endings[state] !== 0) this.#reportAll(state, index, report);
      }
      sample = filter.next(view, sample + stride);
    }
  }

  /** Adds all patterns a byte at a time, so that a state's suffixes exist before it. Gives each one's last state. */
  #addStates(patterns: readonly Uint8Array[]): { states: Int32Array; count: number } {
    const states = new Int32Array(patterns.length);
    let count = 1;
    for (let depth = 0, open = [...patterns.keys()]; open.length > 0; depth++) {
      for (const pattern of open) {
        const parent = states[pattern] as number;
        const byte = LOWER_CASE[patterns[pattern]?.[depth] as number] as number;
        const slot = this.#slotOf(parent, byte);
        if (this.#edges[slot + 1] === 0) {
          this.#fallbacks[count] = depth === 0 ? 0 : this.#step(this.#fallbacks[parent] as number, byte);
          this.#depths[count] = depth + 1;
          this.#edges[slot] = (parent << 8) | byte;
          this.#edges[slot + 1] = count++;
        }
        states[pattern] = this.#edges[slot + 1] as number;
      }
      open = open.filter((pattern) => (patterns[pattern] as Uint8Array).length > depth + 1);
    }
    return { states, count };
  }

  #slotOf(state: number, byte: number): number {
    const edges = this.#edges;
    const key = (state << 8) | byte;
    let slot = (Math.imul(key, MIXER) >>> this.#shift) << 1;
    while (edges[slot + 1] !== 0 && edges[slot] !== key) slot = (slot + 2) & (edges.length - 1);
    return slot;
  }

  #step(from: number, byte: number): number {
    for (let state = from; ; state = this.#fallbacks[state] as number) {
      const next = this.#edges[this.#slotOf(state, byte) + 1] as number;
      if (next !== 0 || state === 0) return next;
    }
  }

  #reportAll(state: number, end: number, report: OnOccurrence): void {
    for (let ending = this.#endings[state]; ending; ending = this.#endings[this.#fallbacks[ending] as number]) {
      const start = end - (this.#depths[ending] as number);
      for (const pattern of this.#patternsAt.get(ending) ?? []) report(pattern, start, end);
    }
  }
}
