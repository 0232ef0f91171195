import { formatReference, type StoreClient } from "forgetgate";
import { type Hit, WordIndex } from "./word-index.ts";

/** A real assistant would ask a model. */
const summarize = (messages: readonly string[]): string => messages.filter((each) => each.startsWith("I ")).join(" ");

/** An assistant's long-term memory. The store holds the truth, and the index and the cache hold copies. */
export class Memory {
  readonly index = new WordIndex();
  readonly cache = new Map<string, string>();
  readonly #store: StoreClient;

  constructor(store: StoreClient) {
    this.#store = store;
  }

  async remember(user: string, chatId: string, messages: readonly string[]): Promise<void> {
    const store = this.#store;
    const chat = await store.save(`chat/${chatId}`, messages, { about: [user] });
    const anyGeneration = { rebind: true }; // Someone else's erasure can retire a reference at any moment.
    const summary = await store.derive(`summary/${chatId}`, [chat], ([c]) => summarize(c.json()), anyGeneration);
    const { key, text } = await store.read(summary, anyGeneration);
    const hit = { key, reference: formatReference(summary) };
    this.index.add(hit, text());
    await this.#dropIfForgotten([hit]);
  }

  async recall(query: string): Promise<string[]> {
    const hits = this.index.search(query);
    const missing = hits.filter(({ key }) => !this.cache.has(key)).map(({ reference }) => reference);
    for (const artifact of await this.#store.readMany(missing, { rebind: true, forgotten: "skip" })) {
      this.cache.set(artifact.key, artifact.text());
    }
    await this.#dropIfForgotten(hits);
    return hits.flatMap(({ key }) => this.cache.get(key) ?? []);
  }

  drop(keys: readonly string[]): void {
    for (const key of keys) {
      this.index.delete(key);
      this.cache.delete(key);
    }
  }

  /** A purge call can be late, or can come just before a copy is made. So copy first, then ask the gate. */
  async #dropIfForgotten(hits: readonly Hit[]): Promise<void> {
    const forgotten = new Set(await this.#store.forgotten(hits.map(({ reference }) => reference)));
    this.drop(hits.filter(({ reference }) => forgotten.has(reference)).map(({ key }) => key));
  }
}
