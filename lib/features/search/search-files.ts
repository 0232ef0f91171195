import type { Context } from "../../kernel/ports/context.ts";
import { damaged } from "../../storage/catalog/entry.ts";
import { decodeEnvelope, encodeEnvelope } from "../../storage/image/frame.ts";
import { type Handles, handlesFor } from "../../storage/journal/handles.ts";
import { noteFolder } from "../../storage/layout.ts";

export interface SearchFile<T> {
  readonly value: T;
  readonly body: Buffer;
}

/**
 * The work files of one search. They lie where a request's reason does, and are deleted in the same way. Only the file
 * of its terms holds any plain text.
 */
export class SearchFiles {
  readonly ctx: Context;
  readonly store: string;
  readonly handles: Handles;
  readonly #root: string;

  private constructor(ctx: Context, store: string, request: string, handles: Handles) {
    this.ctx = ctx;
    this.store = store;
    this.handles = handles;
    this.#root = noteFolder(store, request);
  }

  static async of(ctx: Context, { store, id }: { readonly store: string; readonly id: string }): Promise<SearchFiles> {
    return new SearchFiles(ctx, store, id, await handlesFor(ctx, store));
  }

  /** If a step runs twice, the first file stands. */
  async write(name: string, value: unknown, body: Buffer = Buffer.alloc(0)): Promise<void> {
    const key = this.#root + name;
    await this.ctx.content.put(key, encodeEnvelope(this.handles, key, value, body), { ifAbsent: true });
  }

  async find<T>(name: string): Promise<SearchFile<T> | undefined> {
    const key = this.#root + name;
    const bytes = await this.ctx.content.get(key);
    return bytes && decodeEnvelope<T>(this.handles, key, bytes);
  }

  async read<T>(name: string): Promise<SearchFile<T>> {
    const file = await this.find<T>(name);
    if (!file) throw damaged(this.#root + name, "is missing");
    return file;
  }

  async purge(): Promise<void> {
    await this.ctx.content.purge(this.#root);
  }
}
