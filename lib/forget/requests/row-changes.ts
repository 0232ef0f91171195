import { LRUCache } from "lru-cache";
import type { Context } from "../../kernel/ports/context.ts";
import { perContext } from "../../kernel/ports/per-context.ts";

interface Watch {
  readonly changed: Promise<void>;
  announce(): void;
}

const watchesOf = perContext(() => new LRUCache<string, Watch>({ max: 10_000 }));

/** Resolves when this process next writes the request's row. It is only a hint, so a waiter must also look now and then. */
export function nextRowChange(ctx: Context, id: string): Promise<void> {
  const known = watchesOf(ctx).get(id);
  if (known) return known.changed;
  let announce = (): void => {};
  const changed = new Promise<void>((resolve) => {
    announce = resolve;
  });
  watchesOf(ctx).set(id, { changed, announce });
  return changed;
}

export function announceRowChange(ctx: Context, id: string): void {
  watchesOf(ctx).get(id)?.announce();
  watchesOf(ctx).delete(id);
}
