import { LRUCache } from "lru-cache";
import type { Context } from "../../kernel/ports/context.ts";
import { perContext } from "../../kernel/ports/per-context.ts";

export interface CacheItem<T> {
  readonly value: T;
  readonly bytes: number;
}

const cacheOf = perContext(() => ({
  held: new LRUCache<string, CacheItem<unknown>>({
    maxSize: 96 * 2 ** 20,
    sizeCalculation: ({ bytes }) => bytes + 500,
  }),
  loading: new Map<string, Promise<CacheItem<unknown>>>(),
}));

export function peek<T>(ctx: Context, key: string): T | undefined {
  return cacheOf(ctx).held.get(key)?.value as T | undefined;
}

export function remember<T>(ctx: Context, key: string, item: CacheItem<T>): T {
  cacheOf(ctx).held.set(key, item);
  return item.value;
}

/**
 * Loads a value once and keeps it. Use it only for objects that never change. Keys name their image, and the gate
 * decides which image is read, so a cached value is never served from a replaced image.
 */
export async function cached<T>(ctx: Context, key: string, load: () => Promise<CacheItem<T>>): Promise<T> {
  const known = peek<T>(ctx, key);
  if (known !== undefined) return known;
  const { loading } = cacheOf(ctx);
  const pending = loading.get(key) ?? load().finally(() => loading.delete(key));
  loading.set(key, pending);
  return remember(ctx, key, (await pending) as CacheItem<T>);
}

export function evictWhere(ctx: Context, isStale: (key: string) => boolean): void {
  const { held } = cacheOf(ctx);
  for (const key of [...held.keys()]) if (isStale(key)) held.delete(key);
}
