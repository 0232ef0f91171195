import { deflateSync, Zip, ZipDeflate, ZipPassThrough } from "fflate";
import { sum } from "../../core/collections.ts";

const UNIX = 3;
/** A regular file that only its owner can read, once unpacked. */
const PRIVATE_FILE = 0o100600 * 2 ** 16;
const DEFLATED = 8;

/** `ZipDeflate` would do, but the zip keeps every entry until its end, and with it that entry's large buffers. */
class DeflatedAtOnce extends ZipPassThrough {
  override compression = DEFLATED;

  protected override process(bytes: Uint8Array<ArrayBuffer>, final: boolean): void {
    this.ondata(null, deflateSync(bytes), final);
  }
}

/** A text file that is written bit by bit while other entries go out, and waits in memory, compressed. */
export class DeferredFile {
  readonly entry: ZipDeflate;
  readonly compressed: Uint8Array<ArrayBuffer>[] = [];

  constructor(name: string) {
    this.entry = new ZipDeflate(name, { level: 1 });
    this.entry.ondata = (error, chunk) => {
      if (error) throw error;
      this.compressed.push(chunk.slice());
    };
  }

  append(text: string): void {
    this.entry.push(new TextEncoder().encode(text));
  }
}

/** Writes a zip one entry after another, as Zip64 where it must. Take its bytes with `drain` as it goes. */
export class ZipWriter {
  readonly #modified: number;
  #output: Uint8Array[] = [];
  #waitingBytes = 0;
  readonly #zip = new Zip((error, chunk) => {
    if (error) throw error;
    this.#output.push(chunk);
    this.#waitingBytes += chunk.length;
  });

  constructor(modified: number) {
    this.#modified = modified;
  }

  get waitingBytes(): number {
    return this.#waitingBytes;
  }

  add(name: string, bytes: Uint8Array, compress: boolean): void {
    this.#start(compress ? new DeflatedAtOnce(name) : new ZipPassThrough(name)).push(bytes, true);
  }

  /** Starts an entry that is not compressed. Close it before the next one. */
  open(name: string): { write(chunk: Uint8Array): void; close(): void } {
    const entry = this.#start(new ZipPassThrough(name));
    return { write: (chunk) => entry.push(chunk), close: () => entry.push(new Uint8Array(), true) };
  }

  addDeferred({ entry, compressed }: DeferredFile): void {
    this.#start(entry);
    for (const chunk of compressed) entry.ondata(null, chunk, false);
    entry.push(new Uint8Array(), true);
  }

  /** Writes the directory, without which no reader takes the bytes for a zip. */
  end(): void {
    this.#zip.end();
  }

  /** All that has been written since the last call. */
  drain(): Uint8Array {
    const bytes = joined(this.#output);
    this.#output = [];
    this.#waitingBytes = 0;
    return bytes;
  }

  #start<Entry extends ZipPassThrough | ZipDeflate>(entry: Entry): Entry {
    this.#zip.add(Object.assign(entry, { mtime: this.#modified, os: UNIX, attrs: PRIVATE_FILE }));
    return entry;
  }
}

function joined(chunks: readonly Uint8Array[]): Uint8Array {
  const whole = new Uint8Array(sum(chunks, ({ length }) => length));
  let offset = 0;
  for (const chunk of chunks) {
    whole.set(chunk, offset);
    offset += chunk.length;
  }
  return whole;
}
