import { createHmac } from "node:crypto";
import { LRUCache } from "lru-cache";
import { partitionPoint } from "../../kernel/common/collections.ts";
import { textHmac } from "../../kernel/common/text-hmac.ts";
import type { Context } from "../../kernel/ports/context.ts";

/** A keyed hash, as 32 hex digits, that stands for a name or digest where the real one must not be kept. */
export type Handle = string;

export const HANDLE_BYTES = 16;

/** `domain` keeps kinds of name apart: "object" is the digest of a revision, selection or decision. */
export type Handles = (domain: string, text: string) => Handle;

const REMEMBERED_STORES = 1000;
/** A call on one item needs about ten handles. */
const REMEMBERED_HANDLES = 32;

/** By handle key, and then by store. */
const derived = new WeakMap<Buffer, LRUCache<string, Handles>>();

/** The same name has unrelated handles in two stores. */
export async function handlesFor(ctx: Context, store: string): Promise<Handles> {
  const handleKey = await ctx.keys.handleKey();
  const stores = derived.get(handleKey) ?? new LRUCache({ max: REMEMBERED_STORES });
  const known = stores.get(store);
  if (known) return known;
  const hmac = textHmac(createHmac("sha256", handleKey).update(store).digest());
  const handles: Handles = (domain, text) => hmac(`${domain}\0${text}`).slice(0, 2 * HANDLE_BYTES);
  derived.set(handleKey, stores.set(store, handles));
  return handles;
}

/** For one call, which asks for its few handles many times. */
export function rememberingHandles(handles: Handles): Handles {
  const known = new Map<string, { readonly domain: string; readonly handle: Handle }>();
  return (domain, text) => {
    const earlier = known.get(text);
    if (earlier?.domain === domain) return earlier.handle;
    const handle = handles(domain, text);
    if (known.size < REMEMBERED_HANDLES) known.set(text, { domain, handle });
    return handle;
  };
}

/** Distinct handles, sorted and packed. */
export class HandleSet {
  readonly bytes: Buffer;

  constructor(bytes: Buffer) {
    this.bytes = bytes;
  }

  static of(handles: Iterable<Handle>): HandleSet {
    return new HandleSet(Buffer.from([...new Set(handles)].sort().join(""), "hex"));
  }

  get size(): number {
    return this.bytes.length / HANDLE_BYTES;
  }

  has(handle: Handle): boolean {
    const leading = Number.parseInt(handle.slice(0, 8), 16);
    const leadingAt = (index: number): number => this.bytes.readUInt32BE(index * HANDLE_BYTES);
    let index = partitionPoint(this.size, (candidate) => leadingAt(candidate) < leading);
    for (; index < this.size && leadingAt(index) === leading; index++) {
      if (this.#at(index) === handle) return true;
    }
    return false;
  }

  *[Symbol.iterator](): Generator<Handle> {
    for (let index = 0; index < this.size; index++) yield this.#at(index);
  }

  #at(index: number): Handle {
    return this.bytes.toString("hex", index * HANDLE_BYTES, (index + 1) * HANDLE_BYTES);
  }
}
