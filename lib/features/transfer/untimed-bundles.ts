import pMap from "p-map";
import { groupBy } from "../../kernel/common/collections.ts";
import type { Digest } from "../../kernel/common/digest.ts";
import type { Context } from "../../kernel/ports/context.ts";
import { perContext } from "../../kernel/ports/per-context.ts";
import { type JournalEntry, parseEntry } from "../../storage/journal/entry.ts";
import { enter } from "../../storage/journal/gate.ts";
import { type Handles, handlesFor } from "../../storage/journal/handles.ts";
import { epochOf } from "../../storage/journal/tombstones.ts";
import { witnessedEntry } from "../../storage/journal/witness.ts";
import { copiesTakenIn, generationsCopied } from "../outside/copies.ts";
import type { Writer } from "./copy-notes.ts";
import { FIRST_NOTES_ROOT } from "./provenance.ts";

// Version 0.1 wrote bundles without save times, and noted only their manifest and generation, under each store's key.

interface NotedStore {
  readonly store: string;
  readonly handles: Handles;
  readonly keys: ReadonlySet<string>;
  readonly generations: readonly number[];
}

/** No such note is written any more, so a process lists them once. */
const known = perContext((): { stores?: NotedStore[] } => ({}));

const noteKey = (store: string, handles: Handles, manifest: Digest, generation: number | string): string =>
  `${FIRST_NOTES_ROOT}${store}/bundles/${handles("bundle", `${manifest}${generation}`)}`;

async function notedStores(ctx: Context): Promise<NotedStore[]> {
  const keys = (await ctx.witness.list(FIRST_NOTES_ROOT)).map(({ key }) => key);
  const byStore = groupBy(
    keys.filter((key) => key.split("/")[2] === "bundles"),
    (key) => key.split("/")[1] ?? "",
  );
  const describe = async ([store, own]: [string, string[]]): Promise<NotedStore> => ({
    store,
    handles: await handlesFor(ctx, store),
    keys: new Set(own),
    generations: await generationsCopied(ctx, store),
  });
  return pMap(byStore, describe, { concurrency: 16 });
}

async function firstEntryOf(ctx: Context, store: string, generation: number): Promise<JournalEntry> {
  let first = await enter(ctx, store);
  for (let before = 0; first.seq - before > 1; ) {
    const middle = parseEntry(await witnessedEntry(ctx, store, Math.floor((before + first.seq) / 2)));
    if (middle.generation < generation) before = middle.seq;
    else first = middle;
  }
  return first;
}

/**
 * The writer of such a bundle. The note has no time, so any Forget in its generation may have come later. The time of
 * that generation's last bundle serves as the latest possible save time.
 */
async function writerAt(ctx: Context, store: string, generation: number): Promise<Writer> {
  const [first, copies] = await Promise.all([
    firstEntryOf(ctx, store, generation),
    copiesTakenIn(ctx, store, generation),
  ]);
  const at = copies.findLast(({ kind }) => kind === "bundle")?.at;
  return { store, epoch: epochOf(first), taken: { generation, at, hasTimes: false } };
}

/** The store that a bundle's labels name, if it wrote that bundle. */
export async function labelledWriter(
  ctx: Context,
  store: string,
  manifest: Digest,
  generation: string,
): Promise<Writer | undefined> {
  const note = await ctx.witness.get(noteKey(store, await handlesFor(ctx, store), manifest, generation));
  return note && writerAt(ctx, store, Number(generation));
}

/** Every store that wrote these objects as such a bundle. */
export async function unlabelledWriters(ctx: Context, manifest: Digest): Promise<Writer[]> {
  const cache = known(ctx);
  cache.stores ??= await notedStores(ctx);
  const writers = cache.stores.flatMap(({ store, handles, keys, generations }) => {
    const generation = generations.findLast((each) => keys.has(noteKey(store, handles, manifest, each)));
    return generation === undefined ? [] : { store, generation };
  });
  return pMap(writers, ({ store, generation }) => writerAt(ctx, store, generation), { concurrency: 16 });
}
