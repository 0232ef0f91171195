/** Offsets are 32-bit. */
const MAX_LENGTH = 2 ** 32 - 1;
const NEWLINE = 10;

/** A growing list of 32-bit numbers, outside the heap. */
export class NumberColumn {
  values: Uint32Array = new Uint32Array(16);
  length = 0;

  reserve(more: number): void {
    if (this.length + more <= this.values.length) return;
    const grown = new Uint32Array(Math.max(this.length + more, 2 * this.length));
    grown.set(this.values);
    this.values = grown;
  }

  /** Overwrites a number, or appends one when `index` is the length. */
  set(index: number, value: number): void {
    if (index === this.length) {
      this.reserve(1);
      this.length++;
    }
    this.values[index] = value;
  }

  /** Like `set`, at any index. Any numbers that it skips are 0. */
  put(index: number, value: number): void {
    this.reserve(index + 1 - this.length);
    this.length = Math.max(this.length, index + 1);
    this.values[index] = value;
  }

  append(values: Uint32Array): void {
    this.reserve(values.length);
    this.values.set(values, this.length);
    this.length += values.length;
  }

  push(value: number): void {
    this.set(this.length, value);
  }

  get(index: number): number {
    if (index >= this.length) throw new RangeError(`No element at index ${index}.`);
    return this.values[index] as number;
  }
}

/** Names as UTF-8, outside the heap: most are only copied and compared, and never become strings. */
export class NameColumn {
  #bytes: Buffer = Buffer.allocUnsafe(256);
  #used = 0;
  readonly #starts = new NumberColumn();
  readonly #ends = new NumberColumn();

  get length(): number {
    return this.#starts.length;
  }

  clear(): void {
    this.#used = this.#starts.length = this.#ends.length = 0;
  }

  get(row: number): string {
    return this.#bytes.toString("utf8", this.#starts.get(row), this.#ends.get(row));
  }

  /** `prefix` is ASCII. */
  startsWith(row: number, prefix: string): boolean {
    const start = this.#starts.get(row);
    if (start + prefix.length > this.#ends.get(row)) return false;
    let same = 0;
    while (same < prefix.length && this.#bytes[start + same] === prefix.charCodeAt(same)) same++;
    return same === prefix.length;
  }

  compare(a: number, b: number): number {
    const bytes = this.#bytes;
    const leftEnd = this.#ends.get(a);
    const rightEnd = this.#ends.get(b);
    let left = this.#starts.get(a);
    let right = this.#starts.get(b);
    for (; left < leftEnd && right < rightEnd; left++, right++) {
      if (bytes[left] !== bytes[right]) return (bytes[left] as number) - (bytes[right] as number);
    }
    return leftEnd - left - (rightEnd - right);
  }

  set(row: number, name: string): void {
    this.#reserve(3 * name.length);
    this.#take(row, this.#bytes.write(name, this.#used));
  }

  copy(row: number, source: NameColumn, sourceRow: number): void {
    this.#reserve(source.#ends.get(sourceRow) - source.#starts.get(sourceRow));
    this.#take(row, source.#copyOut(sourceRow, this.#bytes, this.#used));
  }

  /** Appends this many names, which come one to a line. */
  appendLines(lines: Buffer, count: number): void {
    this.#starts.reserve(count);
    this.#ends.reserve(count);
    this.#reserve(lines.length + 1);
    const bytes = this.#bytes;
    const end = this.#used + lines.copy(bytes, this.#used);
    bytes[end] = NEWLINE;
    while (this.#used <= end) {
      let newline = this.#used;
      while (bytes[newline] !== NEWLINE) newline++;
      this.#take(this.length, newline - this.#used);
      this.#used++;
    }
  }

  toLines(): Buffer {
    const lines = Buffer.allocUnsafe(this.#used + this.length).fill(NEWLINE);
    let used = 0;
    for (let row = 0; row < this.length; row++) used += this.#copyOut(row, lines, used) + 1;
    return lines.subarray(0, Math.max(used - 1, 0));
  }

  /** A name is too short to repay a call into `Buffer`. */
  #copyOut(row: number, target: Buffer, offset: number): number {
    const bytes = this.#bytes;
    const start = this.#starts.get(row);
    const length = this.#ends.get(row) - start;
    for (let index = 0; index < length; index++) target[offset + index] = bytes[start + index] as number;
    return length;
  }

  #take(row: number, length: number): void {
    this.#starts.set(row, this.#used);
    this.#used += length;
    this.#ends.set(row, this.#used);
  }

  #reserve(more: number): void {
    const wanted = this.#used + more;
    if (wanted <= this.#bytes.length) return;
    const grown = Buffer.allocUnsafe(Math.max(wanted, Math.min(2 * this.#used, MAX_LENGTH)));
    this.#bytes.copy(grown, 0, 0, this.#used);
    this.#bytes = grown;
  }
}
