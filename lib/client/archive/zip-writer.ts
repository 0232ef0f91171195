import { Zip, ZipDeflate, ZipPassThrough } from "fflate";
import { sum } from "../../kernel/common/collections.ts";
import { ZipDirectory } from "./zip-directory.ts";

const UNIX = 3;
/** A regular file that only its owner can read, once unpacked. */
const PRIVATE_FILE = 0o100600 * 2 ** 16;

export interface OpenEntry {
  write(chunk: Uint8Array): void;
  close(last?: Uint8Array): void;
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

/**
 * Writes a zip one entry after another, as Zip64 where it must. Take its bytes with `drain` as it goes.
 * fflate writes each entry, but as a zip of its own: for one long zip it would keep over 1 KiB of heap for every entry.
 */
export class ZipWriter {
  readonly #modified: number;
  readonly #directory = new ZipDirectory();
  #output: Uint8Array[] = [];
  #waitingBytes = 0;
  #position = 0;

  constructor(modified: number) {
    this.#modified = modified;
  }

  get waitingBytes(): number {
    return this.#waitingBytes;
  }

  add(name: string, bytes: Uint8Array, compress: boolean): void {
    this.#start(compress ? new ZipDeflate(name) : new ZipPassThrough(name)).close(bytes);
  }

  /** Starts an entry that is not compressed. Close it before the next one. */
  open(name: string): OpenEntry {
    return this.#start(new ZipPassThrough(name));
  }

  addDeferred({ entry, compressed }: DeferredFile): void {
    const { close } = this.#start(entry);
    for (const chunk of compressed) entry.ondata(null, chunk, false);
    close();
  }

  /** The rest of the bytes. They end in the directory, without which no reader takes them for a zip. */
  *end(): Generator<Uint8Array> {
    yield this.drain();
    yield* this.#directory.chunks(this.#position);
  }

  /** All that has been written since the last call. */
  drain(): Uint8Array {
    const bytes = joined(this.#output);
    this.#output = [];
    this.#waitingBytes = 0;
    return bytes;
  }

  #start(entry: ZipPassThrough | ZipDeflate): OpenEntry {
    const offset = this.#position;
    const zip = new Zip((error, chunk, isDirectory) => {
      if (error) throw error;
      if (isDirectory) return this.#directory.add(chunk, offset);
      this.#output.push(chunk);
      this.#waitingBytes += chunk.length;
      this.#position += chunk.length;
    });
    zip.add(Object.assign(entry, { mtime: this.#modified, os: UNIX, attrs: PRIVATE_FILE }));
    return {
      write: (chunk) => entry.push(chunk),
      close(last = new Uint8Array()) {
        entry.push(last, true);
        zip.end();
      },
    };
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
