import { setImmediate } from "node:timers/promises";
import type { SaveOptions, StoreClient } from "../client-entry.ts";

/** Far below what a batch can hold. Above this, the bytes take longer than another call does. */
const MOST_BYTES = 2 ** 17;

interface Item extends Pick<SaveOptions, "about" | "mediaType"> {
  readonly id: string;
  readonly content: Buffer;
}

interface Group {
  readonly items: Item[];
  readonly saved: Promise<unknown>;
  bytes: number;
}

/** A run saves a checkpoint and pending writes at the same moment. They share one call, which each of them waits for. */
export class SharedSaves {
  readonly #store: StoreClient;
  readonly #waiting = new Map<string, Group>();

  constructor(store: StoreClient) {
    this.#store = store;
  }

  /** A batch is refused as a whole, so only those of one thread that are about the same people share one. */
  save(thread: unknown, id: string, content: Buffer, { about, mediaType }: SaveOptions): Promise<unknown> {
    const key = JSON.stringify([String(thread), about]);
    const item = { id, content, about, mediaType };
    const group = this.#waiting.get(key);
    if (!group || group.bytes + content.length > MOST_BYTES) return this.#open(key, item);
    group.items.push(item);
    group.bytes += content.length;
    return group.saved;
  }

  #open(key: string, first: Item): Promise<unknown> {
    const items = [first];
    const saved = setImmediate().then((): Promise<unknown> => {
      this.#waiting.delete(key);
      const { id, content, ...options } = first;
      // Only `save` takes any size.
      return items.length > 1 ? this.#store.saveMany(items) : this.#store.save(id, content, options);
    });
    this.#waiting.set(key, { items, saved, bytes: first.content.length });
    return saved;
  }
}
