import { Readable } from "node:stream";
import { sha256 } from "../../lib/kernel/common/digest.ts";
import { checkKey, checkPrefix, exactly } from "../../lib/kernel/ports/object-rules.ts";
import type {
  ByteRange,
  KeyFilter,
  ListedObject,
  ObjectStore,
  PutOptions,
  Visit,
} from "../../lib/kernel/ports/object-store.ts";

const SCAN_BYTES = 701;

export type ObjectSnapshot = ReadonlyMap<string, Buffer>;

export class MemoryObjectStore implements ObjectStore {
  /** Snapshots share these buffers, so to damage an object, set a changed copy. */
  readonly objects = new Map<string, Buffer>();

  snapshot(): ObjectSnapshot {
    return new Map(this.objects);
  }

  restore(snapshot: ObjectSnapshot): void {
    this.objects.clear();
    for (const [key, body] of snapshot) this.objects.set(key, body);
  }

  async put(key: string, body: Uint8Array, options: PutOptions = {}): Promise<"written" | "exists"> {
    checkKey(key);
    if (options.sha256 && options.sha256 !== sha256(body)) throw new Error("The body does not match its SHA-256.");
    options.signal?.throwIfAborted();
    if (options.ifAbsent && this.objects.has(key)) return "exists";
    this.objects.set(key, Buffer.from(body));
    return "written";
  }

  async putStream(key: string, body: AsyncIterable<Uint8Array>, size: number, signal?: AbortSignal): Promise<void> {
    checkKey(key);
    const chunks: Buffer[] = [];
    for await (const chunk of exactly(body, size)) chunks.push(Buffer.from(chunk));
    signal?.throwIfAborted();
    this.objects.set(key, Buffer.concat(chunks));
  }

  async get(key: string, range?: ByteRange): Promise<Buffer | undefined> {
    checkKey(key);
    const body = this.objects.get(key);
    return body && Buffer.from(range ? body.subarray(range.offset, range.offset + range.length) : body);
  }

  /** In small chunks that it wipes afterwards, so that a caller which keeps one is found out. */
  async scan(key: string, visit: Visit, range?: ByteRange): Promise<boolean> {
    const body = await this.get(key, range);
    for (let offset = 0; body && offset < body.length; offset += SCAN_BYTES) {
      const chunk = body.subarray(offset, offset + SCAN_BYTES);
      visit(chunk, offset);
      chunk.fill(0);
    }
    return body !== undefined;
  }

  async getStream(key: string): Promise<Readable | undefined> {
    const body = await this.get(key);
    return body && Readable.from([body], { objectMode: false });
  }

  async copy(source: ObjectStore, sourceKey: string, key: string): Promise<boolean> {
    checkKey(key);
    const body = await source.get(sourceKey);
    if (body) this.objects.set(key, body);
    return body !== undefined;
  }

  async list(prefix: string): Promise<ListedObject[]> {
    checkPrefix(prefix);
    return this.keysBelow(prefix).map((key) => ({ key, size: this.objects.get(key)?.length ?? 0 }));
  }

  async folders(prefix: string): Promise<string[]> {
    if (prefix !== "") checkPrefix(prefix);
    const names = this.keysBelow(prefix).flatMap((key) => key.slice(prefix.length).split("/").slice(0, -1)[0] ?? []);
    return [...new Set(names)].sort();
  }

  async erase(keys: readonly string[]): Promise<void> {
    for (const key of keys) checkKey(key);
    for (const key of keys) this.objects.delete(key);
  }

  async purge(prefix: string, only: KeyFilter = () => true): Promise<number> {
    checkPrefix(prefix);
    const keys = this.keysBelow(prefix).filter(only);
    for (const key of keys) this.objects.delete(key);
    return keys.length;
  }

  keysBelow(prefix: string): string[] {
    return [...this.objects.keys()].filter((key) => key.startsWith(prefix)).sort();
  }
}
