import pMap from "p-map";
import { groupBy } from "../../kernel/common/collections.ts";
import type { Digest } from "../../kernel/common/digest.ts";
import { ignoring } from "../../kernel/errors/errors.ts";
import type { Context } from "../../kernel/ports/context.ts";
import type { KeyFilter } from "../../kernel/ports/object-store.ts";
import type { Pack } from "../base/descriptor.ts";
import type { DeadImage, Image, JournalEntry } from "../journal/entry.ts";
import { pinJson, pinnedJson } from "../journal/pins.ts";
import { wasNamed } from "../journal/witness.ts";
import { poolKey, poolRoot } from "../layout.ts";

// A store's packs lie in a pool, each under the name of its *maker*: the image that wrote it. The next image takes over
// every pack that has nothing to drop. It takes packs only from the live image, so a pack that the live image no longer
// lists is never used again.

/** An image's packs, as their numbers under each maker. */
type PackList = Readonly<Record<string, readonly string[]>>;

function placeOf(store: string, key: string): { maker: string; number: string } {
  const [maker = "", ...rest] = key.slice(poolRoot(store).length).split("/");
  return { maker, number: rest.join("/") };
}

/** Pins an image's list of packs in the witness, so that disposal knows what is live even if the content is damaged. */
export async function pinPacks(ctx: Context, store: string, packs: readonly Pack[]): Promise<Digest | undefined> {
  const places = packs.flatMap(({ key }) => (key === undefined ? [] : placeOf(store, key)));
  const makers = [...groupBy(places, ({ maker }) => maker)];
  const list: PackList = Object.fromEntries(makers.map(([maker, own]) => [maker, own.map(({ number }) => number)]));
  return places.length > 0 ? pinJson(ctx, store, list) : undefined;
}

async function listOf(ctx: Context, store: string, { packs }: Pick<Image, "packs">): Promise<PackList> {
  return packs === undefined ? {} : pinnedJson<PackList>(ctx, store, packs);
}

/** The keys of the live image's packs in the pool. */
export async function livePacks(ctx: Context, { store, image }: JournalEntry): Promise<string[]> {
  const makers = Object.entries(await listOf(ctx, store, image));
  return makers.flatMap(([maker, numbers]) => numbers.map((number) => poolKey(store, maker, number)));
}

/** Sorts the pool's makers into those whose attempts have ended, and those that the journal never named. */
export async function makersOf(ctx: Context, head: JournalEntry): Promise<{ ended: Set<string>; unnamed: string[] }> {
  const { store, image, attempt, dead } = head;
  // A maker is known to have ended if a dead image lists its packs, or if the journal entry that named it can be read.
  // Both are tried, so that one damaged witness object cannot keep a dead pack from being deleted.
  const formerList = async (one: DeadImage): Promise<PackList> =>
    (await listOf(ctx, store, one).catch(ignoring("witness_damaged"))) ?? {};
  const [live, former, stored] = await Promise.all([
    listOf(ctx, store, image),
    pMap(dead, formerList, { concurrency: 16 }),
    ctx.content.folders(poolRoot(store)),
  ]);
  const ended = new Set([image.name, ...dead.map(({ name }) => name), ...[live, ...former].flatMap(Object.keys)]);
  const unnamed: string[] = [];
  const look = async (maker: string): Promise<void> => {
    if (ended.has(maker) || maker === attempt?.image) return;
    if (await wasNamed(ctx, head, maker)) ended.add(maker);
    else unnamed.push(maker);
  };
  await pMap(stored, look, { concurrency: 16 });
  return { ended, unnamed };
}

/**
 * Gives a test for the packs that may be deleted. It spares the packs of the live image, those of an attempt that is
 * under way or begins later, and those of a maker that the journal never named.
 */
export async function deadPacks(ctx: Context, head: JournalEntry): Promise<KeyFilter> {
  const live = new Set(await livePacks(ctx, head));
  const { ended } = await makersOf(ctx, head);
  return (key) => ended.has(placeOf(head.store, key).maker) && !live.has(key);
}
