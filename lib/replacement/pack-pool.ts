import pMap from "p-map";
import { groupBy } from "../core/collections.ts";
import type { Context } from "../core/context.ts";
import type { Digest } from "../core/digest.ts";
import type { Pack } from "../image/descriptor.ts";
import { poolRoot } from "../image/layout.ts";
import type { JournalEntry } from "../journal/entry.ts";
import { pinJson, pinnedJson } from "../journal/pins.ts";
import { wasNamed } from "../journal/witness.ts";

// A store's packs lie in a pool, each under the image that made it, and the next image takes over those that have
// nothing to drop. An image takes only from the one that serves, so a pack that this has let go is dead for good.

/** An image's packs, as their numbers under each maker. */
type PackList = Readonly<Record<string, readonly string[]>>;

function placeOf(store: string, key: string): { maker: string; number: string } {
  const [maker = "", ...rest] = key.slice(poolRoot(store).length).split("/");
  return { maker, number: rest.join("/") };
}

/** In the witness, so that what may be deleted never depends on the content being readable. */
export async function pinPacks(ctx: Context, store: string, packs: readonly Pack[]): Promise<Digest | undefined> {
  const places = packs.flatMap(({ key }) => (key === undefined ? [] : placeOf(store, key)));
  const makers = [...groupBy(places, ({ maker }) => maker)];
  const list: PackList = Object.fromEntries(makers.map(([maker, own]) => [maker, own.map(({ number }) => number)]));
  return places.length > 0 ? pinJson(ctx, store, list) : undefined;
}

/**
 * Tells the dead keys of the pool. The packs of the live image stay, as do those of an attempt under way or begun
 * since, and those of a maker that the journal never named.
 */
export async function deadPacks(ctx: Context, head: JournalEntry): Promise<(key: string) => boolean> {
  const { store, image, attempt, dead } = head;
  const listOf = async ({ packs }: { packs?: Digest | undefined }): Promise<PackList> =>
    packs === undefined ? {} : pinnedJson<PackList>(ctx, store, packs);
  const [live, former, stored] = await Promise.all([
    listOf(image),
    pMap(dead, listOf, { concurrency: 16 }),
    ctx.content.folders(poolRoot(store)),
  ]);
  const ended = new Set([image.name, ...dead.map(({ name }) => name), ...[live, ...former].flatMap(Object.keys)]);
  const noteIfPutBack = async (maker: string): Promise<void> => {
    if (!ended.has(maker) && maker !== attempt?.image && (await wasNamed(ctx, head, maker))) ended.add(maker);
  };
  await pMap(stored, noteIfPutBack, { concurrency: 16 });
  const kept = new Map(Object.entries(live).map(([maker, numbers]) => [maker, new Set(numbers)]));
  return (key) => {
    const { maker, number } = placeOf(store, key);
    return ended.has(maker) && !kept.get(maker)?.has(number);
  };
}
