import { LRUCache } from "lru-cache";
import { type Digest, sha256 } from "../../kernel/common/digest.ts";
import { refused } from "../../kernel/errors/errors.ts";
import type { Context } from "../../kernel/ports/context.ts";
import { perContext } from "../../kernel/ports/per-context.ts";
import type { Handle } from "./handles.ts";
import { HandleSet } from "./handles.ts";

// A *pin* is a document in the write-once witness, named by its digest. Journal entries and requests stay small by
// holding the digest in place of a long list. To pin something is to store it in this way.

const SMALL_PIN_BYTES = 2 ** 14;

const cacheOf = perContext(
  () => new LRUCache<string, Buffer>({ maxSize: 256 * 2 ** 20, sizeCalculation: (bytes) => bytes.length + 200 }),
);

const pinKey = (store: string, digest: Digest): string => `pins/${store}/${digest}`;

/** Keeps a document in the witness for good, under its digest. It must hold handles and codes only. */
export async function pin(ctx: Context, store: string, bytes: Buffer): Promise<Digest> {
  const digest = sha256(bytes);
  const key = pinKey(store, digest);
  const outcome = await ctx.witness.put(key, bytes, { ifAbsent: true, sha256: digest });
  // Most are read again within the same request. One that was there already may have been damaged since.
  if (outcome === "written" && bytes.length <= SMALL_PIN_BYTES) cacheOf(ctx).set(key, bytes);
  return digest;
}

export async function pinned(ctx: Context, store: string, digest: Digest): Promise<Buffer> {
  const key = pinKey(store, digest);
  const cached = cacheOf(ctx).get(key);
  if (cached) return cached;
  const bytes = await ctx.witness.get(key);
  if (!bytes || sha256(bytes) !== digest) {
    throw refused("witness_damaged", `The witness object ${key} is ${bytes ? "damaged" : "missing"}.`, {
      next: "Put it back from a snapshot of the witness.",
    });
  }
  cacheOf(ctx).set(key, bytes);
  return bytes;
}

export function pinJson(ctx: Context, store: string, value: unknown): Promise<Digest> {
  return pin(ctx, store, Buffer.from(JSON.stringify(value)));
}

export async function pinnedJson<T>(ctx: Context, store: string, digest: Digest): Promise<T> {
  return JSON.parse((await pinned(ctx, store, digest)).toString()) as T;
}

export function pinHandles(ctx: Context, store: string, handles: Iterable<Handle>): Promise<Digest> {
  return pin(ctx, store, HandleSet.of(handles).bytes);
}

export async function pinnedHandles(ctx: Context, store: string, digest: Digest): Promise<HandleSet> {
  return new HandleSet(await pinned(ctx, store, digest));
}
