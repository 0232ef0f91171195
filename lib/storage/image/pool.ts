import pMap from "p-map";
import { at, groupBy } from "../../kernel/common/collections.ts";
import type { Digest } from "../../kernel/common/digest.ts";
import { ignoring } from "../../kernel/errors/errors.ts";
import type { Context } from "../../kernel/ports/context.ts";
import type { KeyFilter } from "../../kernel/ports/object-store.ts";
import { allObjects, type Base, keysOnlyIn, openBase } from "../base/base-objects.ts";
import { cachedDescriptor } from "../base/descriptor.ts";
import { unlessDamaged } from "../catalog/entry.ts";
import type { DeadImage, Image, JournalEntry } from "../journal/entry.ts";
import { parseEntry } from "../journal/entry.ts";
import { pinJson, pinnedJson } from "../journal/pins.ts";
import { wasNamed, witnessed } from "../journal/witness.ts";
import type { Bucket } from "../layout.ts";
import { hasPoolKind, imageAt, poolKey, poolRoot } from "../layout.ts";

// The objects of a store's bases lie in a pool, each under the name of the image that made it: its *maker*. An image takes
// objects only from the one that serves, and a backup only from the newest backup. So an object that has been let go is
// never used again, and a disposal that wakes late can delete nothing that is in use.

/** As many as one call to the API has time to read. */
const RECENT_ENTRIES = 2000;

/** Objects in the pool, as their names under each maker. */
type PoolList = Readonly<Record<string, readonly string[]>>;

function placeInPool(store: string, key: string): { maker: string; name: string } {
  const [maker = "", ...rest] = key.slice(poolRoot(store).length).split("/");
  return { maker, name: rest.join("/") };
}

export async function pinnedPoolKeys(ctx: Context, store: string, pin: Digest): Promise<string[]> {
  const makers = Object.entries(await pinnedJson<PoolList>(ctx, store, pin));
  return makers.flatMap(([maker, names]) => names.map((name) => poolKey(store, maker, name)));
}

async function keysUsedBy(ctx: Context, store: string, bucket: Bucket, image: Image): Promise<string[]> {
  if (image.packs !== undefined) return pinnedPoolKeys(ctx, store, image.packs);
  if (image.allReadSince === undefined) return [];
  return (await allObjects(ctx, await openBase(ctx, bucket, store, image))).map(({ key }) => key);
}

/** The makers in a pool, without the attempt under way: those that the journal named, and those that it never did. */
export async function makersOf(
  ctx: Context,
  head: JournalEntry,
  bucket: Bucket,
  known: Iterable<string> = [],
): Promise<{ ended: Set<string>; unnamed: string[] }> {
  const ended = new Set([...known, head.image.name, ...head.dead.map(({ name }) => name)]);
  const unnamed: string[] = [];
  const look = async (maker: string): Promise<void> => {
    if (ended.has(maker) || maker === head.attempt?.image) return;
    if (await wasNamed(ctx, head, maker)) ended.add(maker);
    else unnamed.push(maker);
  };
  await pMap(await ctx[bucket].folders(poolRoot(head.store)), look, { concurrency: 16 });
  return { ended, unnamed };
}

/**
 * Tells the keys of a pool that none of the `kept` images uses. What an attempt under way or begun since has written
 * stays, and so does what lies under a maker that the journal never named. It throws if their trees are damaged.
 */
export async function unusedInPool(
  ctx: Context,
  head: JournalEntry,
  bucket: Bucket,
  kept: readonly Image[],
): Promise<KeyFilter> {
  const { store } = head;
  const used = new Set((await pMap(kept, (image) => keysUsedBy(ctx, store, bucket, image))).flat());
  const makers = Array.from(used, (key) => placeInPool(store, key).maker).filter(
    (maker) => maker !== head.attempt?.image,
  );
  const { ended } = await makersOf(ctx, head, bucket, makers);
  return (key) => ended.has(placeInPool(store, key).maker) && !used.has(key);
}

/** The same for the images that the head uses. Nothing, if damage hides what those need. */
export function straysInPool(ctx: Context, head: JournalEntry, bucket: Bucket): Promise<KeyFilter | undefined> {
  const kept = bucket === "content" ? [head.image] : head.backups.map(({ image }) => image);
  return unlessDamaged(unusedInPool(ctx, head, bucket, kept));
}

/**
 * Tells the keys that the newest journal entries have named dead. Where damage hides what the images need, these can
 * still go if someone has put them back. A restore then finds any older ones.
 */
export async function recentlyLetGo(ctx: Context, head: JournalEntry, bucket: Bucket): Promise<KeyFilter> {
  const { store } = head;
  const deadAt = async (seq: number): Promise<readonly DeadImage[]> => {
    const text = await witnessed(ctx, store, seq);
    return text === undefined ? [] : parseEntry(text).dead.filter((dead) => dead.bucket === bucket);
  };
  const seqs = Array.from({ length: Math.min(head.seq, RECENT_ENTRIES) }, (_, age) => head.seq - age);
  const dead = (await pMap(seqs, deadAt, { concurrency: 32 })).flat();
  const aborted = new Set(dead.flatMap(({ name, wasAborted }) => (wasAborted ? name : [])));
  const keysIn = async (pin: Digest): Promise<string[]> =>
    (await pinnedPoolKeys(ctx, store, pin).catch(ignoring("witness_damaged"))) ?? [];
  const pins = new Set(dead.flatMap(({ letGo }) => letGo ?? []));
  const keys = new Set((await pMap(pins, keysIn, { concurrency: 32 })).flat());
  return (key) => keys.has(key) || aborted.has(placeInPool(store, key).maker);
}

/** From the parts of the trees that differ. Nothing for a base before version 4. */
async function keysOnlyUsedBy(
  ctx: Context,
  store: string,
  bucket: Bucket,
  dead: Image,
  kept: readonly Image[],
): Promise<string[] | undefined> {
  const baseOf = async ({ name, descriptor }: Image): Promise<Base> => {
    const site = imageAt(ctx, bucket, store, name);
    return { site, descriptor: await cachedDescriptor(ctx, site, descriptor) };
  };
  const [base, others] = await Promise.all([baseOf(dead), pMap(kept, baseOf)]);
  if (base.descriptor.isFormer) return undefined;
  const lists = await pMap(others, async (other) => new Set(await keysOnlyIn(ctx, base, other)));
  return [...at(lists, 0)].filter((key) => lists.every((list) => list.has(key)));
}

/**
 * Pins what an image lets go when the `kept` ones take its place. Disposal works from this list in the witness, so it
 * needs no content to be readable. With `isDoubtful`, or where the image is damaged, it lists all that they do not use.
 */
export async function pinLetGo(
  ctx: Context,
  head: JournalEntry,
  bucket: Bucket,
  { dead, kept, isDoubtful = false }: { dead: Image; kept: readonly Image[]; isDoubtful?: boolean },
): Promise<Digest> {
  const { store } = head;
  const allUnused = async (): Promise<string[]> => {
    const [isUnused, stored] = await Promise.all([
      unusedInPool(ctx, head, bucket, kept),
      ctx[bucket].list(poolRoot(store)),
    ]);
    return stored.map(({ key }) => key).filter(isUnused);
  };
  const keys =
    (isDoubtful ? undefined : await unlessDamaged(keysOnlyUsedBy(ctx, store, bucket, dead, kept))) ??
    (await allUnused());
  const places = groupBy(
    keys.sort().map((key) => placeInPool(store, key)),
    ({ maker }) => maker,
  );
  const list: PoolList = Object.fromEntries([...places].map(([maker, own]) => [maker, own.map(({ name }) => name)]));
  return pinJson(ctx, store, list);
}

/** The packs and large payloads that the live image may use, told without its trees, which may be damaged. */
export async function possiblyLiveKeys(ctx: Context, head: JournalEntry): Promise<string[]> {
  const { store, image, dead } = head;
  if (image.allReadSince === undefined) return keysUsedBy(ctx, store, "content", image);
  const [stored, { ended }, letGo] = await Promise.all([
    ctx.content.list(poolRoot(store)),
    makersOf(ctx, head, "content"),
    pMap(dead, (one) => (one.letGo && one.bucket === "content" ? pinnedPoolKeys(ctx, store, one.letGo) : [])),
  ]);
  for (const { name, wasAborted } of dead) if (wasAborted) ended.delete(name);
  const gone = new Set(letGo.flat());
  return stored
    .map(({ key }) => key)
    .filter((key) => hasPoolKind(key, "pack", "payload") && ended.has(placeInPool(store, key).maker) && !gone.has(key));
}
