import { LRUCache } from "lru-cache";
import type { Context } from "../../kernel/ports/context.ts";
import { perContext } from "../../kernel/ports/per-context.ts";
import { notesUnder } from "./image-notes.ts";

// A process that sees every write also makes every note. It can therefore keep the noted keys of a busy tail in memory,
// which saves each read its table queries.

/** Loading a whole tail's notes would cost a short command more than its few queries do. */
const QUERIES_BEFORE_LOADING = 16;

interface TailIndex {
  queries: number;
  loaded?: Promise<void> | undefined;
  /** The noted keys by folder. A key is listed under every folder above it, up to the tail's own. */
  readonly folders: Map<string, Set<string>>;
}

const indexes = perContext(() => new LRUCache<string, TailIndex>({ max: 32 }));

/** The `images/STORE/IMAGE/tail/` of a key or folder. */
const tailOf = (key: string): string => `${key.split("/", 4).join("/")}/`;

/** Call once a tail object is noted. */
export function indexNote(ctx: Context, key: string): void {
  const tail = tailOf(key);
  const index = indexes(ctx).get(tail);
  if (!index?.loaded) return;
  for (let end = tail.length; end > 0; end = key.indexOf("/", end) + 1) {
    const folder = key.slice(0, end);
    index.folders.set(folder, (index.folders.get(folder) ?? new Set<string>()).add(key));
  }
}

/** The keys of the noted tail objects in a folder of the tail, at any depth. */
export async function notedKeys(ctx: Context, folder: string): Promise<Iterable<string>> {
  const tail = tailOf(folder);
  const index: TailIndex = indexes(ctx).get(tail) ?? { queries: 0, folders: new Map() };
  indexes(ctx).set(tail, index);
  if (!ctx.seesEveryWrite || index.queries++ < QUERIES_BEFORE_LOADING) {
    return (await notesUnder(ctx, folder)).keys();
  }
  index.loaded ??= notesUnder(ctx, tail).then(
    (notes) => {
      for (const key of notes.keys()) indexNote(ctx, key);
    },
    (error: unknown) => {
      index.loaded = undefined;
      throw error;
    },
  );
  await index.loaded;
  return index.folders.get(folder) ?? [];
}
