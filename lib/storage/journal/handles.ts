import { createHmac } from "node:crypto";
import { partitionPoint } from "../../kernel/common/collections.ts";
import { textHmac } from "../../kernel/common/text-hmac.ts";
import type { Context } from "../../kernel/ports/context.ts";

/** A keyed hash, as 32 hex digits, that stands for a name or digest where the real one must not be kept. */
export type Handle = string;

export const HANDLE_BYTES = 16;

/** `domain` keeps kinds of name apart: "object" is the digest of a revision, selection or decision. */
export type Handles = (domain: string, text: string) => Handle;

/** The same name has unrelated handles in two stores. */
export async function handlesFor(ctx: Context, store: string): Promise<Handles> {
  const key = createHmac("sha256", await ctx.keys.handleKey())
    .update(store)
    .digest();
  const hmac = textHmac(key);
  return (domain, text) => hmac(`${domain}\0${text}`).slice(0, 2 * HANDLE_BYTES);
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
