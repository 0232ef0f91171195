import pMap from "p-map";
import { sha256 } from "../../kernel/common/digest.ts";
import { DAY } from "../../kernel/common/time.ts";
import { ignoring } from "../../kernel/errors/errors.ts";
import type { Context } from "../../kernel/ports/context.ts";
import type { EraseOptions } from "../../kernel/ports/object-store.ts";
import { isReadWhole } from "../../storage/base/merge-policy.ts";
import { evictPinned } from "../../storage/base/pinned-reader.ts";
import { evictWhere } from "../../storage/catalog/cache.ts";
import { damaged } from "../../storage/catalog/entry.ts";
import { dropDeadNotes } from "../../storage/image/image-notes.ts";
import { pinnedPoolKeys, recentlyLetGo, straysInPool } from "../../storage/image/pool.ts";
import type { DeadImage, JournalEntry } from "../../storage/journal/entry.ts";
import { enter } from "../../storage/journal/gate.ts";
import { append } from "../../storage/journal/journal.ts";
import { drainWrites } from "../../storage/journal/lease.ts";
import { epochOf } from "../../storage/journal/tombstones.ts";
import { wasNamed } from "../../storage/journal/witness.ts";
import type { Bucket } from "../../storage/layout.ts";
import {
  imageAt,
  imagesRoot,
  poolKey,
  poolRoot,
  type Site,
  stagingAt,
  stagingRoot,
  workRoot,
} from "../../storage/layout.ts";
import type { Source } from "../requests/request.ts";
import { openRequests } from "../requests/request-table.ts";

/** Allows for clocks that disagree. */
const SKEW_MILLISECONDS = 30_000;
export const STAGING_LIFE_MILLISECONDS = DAY;

/** The time after which no paused writer can still put bytes into a dead image. */
export function quietAt(ctx: Context, { at }: DeadImage): number {
  return ctx.seesEveryWrite ? 0 : at + ctx.tuning.writeMilliseconds + SKEW_MILLISECONDS;
}

/** Images that the journal has named and no longer uses, including any that someone has put back. */
export async function deadSites(ctx: Context, head: JournalEntry): Promise<Site[]> {
  const { store, image, attempt, backups, dead } = head;
  const inUse = new Set([image.name, attempt?.image, ...backups.map((backup) => backup.image.name)]);
  const sitesIn = async (bucket: Bucket): Promise<Site[]> => {
    const names = new Set(dead.filter((one) => one.bucket === bucket).map(({ name }) => name));
    for (const name of await ctx[bucket].folders(imagesRoot(store))) {
      if (!names.has(name) && !inUse.has(name) && (await wasNamed(ctx, head, name))) names.add(name);
    }
    return [...names].map((name) => imageAt(ctx, bucket, store, name));
  };
  return (await Promise.all([sitesIn("content"), sitesIn("backups")])).flat();
}

/** The part of a staging's name that says which process made it. Processes without a name all get the same tag. */
export const ownerTag = (ctx: Context): string => sha256(ctx.processName ?? "").slice(0, 8);

/**
 * The staged imports to delete: the request's own, those from before the last Forget, which may hold what it removed,
 * and those that are too old or whose process is gone.
 */
export async function spentStagings(ctx: Context, head: JournalEntry, own: Source | undefined): Promise<Site[]> {
  const { store } = head;
  const names = await ctx.content.folders(stagingRoot(store));
  const adopted = new Set((names.length > 0 ? await openRequests(ctx, store) : []).map(({ source }) => source?.name));
  const isSpent = (name: string): boolean => {
    const [epoch, startedAt, owner] = name.split("-");
    const isOld = ctx.clock.now() - Number(startedAt) > STAGING_LIFE_MILLISECONDS;
    const isOwnerless = owner !== ownerTag(ctx) && !adopted.has(name);
    return name === own?.name || Number(epoch) < epochOf(head) || isOld || isOwnerless;
  };
  return names.filter(isSpent).map((name) => stagingAt(ctx, store, name));
}

/** What one disposal does beyond what the journal asks for. */
export interface Disposal {
  /** The staging of the request that disposes. */
  readonly source?: Source | undefined;
  /** Look through the whole pool for what nothing uses. A small store always gets that. */
  readonly seeksStrays?: boolean;
  /** An image that a write can still reach is deleted again later. Its objects in the pool go now only if it died since this entry. */
  readonly eagerSince?: number | undefined;
}

/** Erases what the journal says of dead images' objects in the pool. False if it does not say enough for one of them. */
async function eraseLetGo(
  ctx: Context,
  store: string,
  { bucket, name, wasAborted, letGo }: DeadImage,
  options: EraseOptions,
): Promise<boolean> {
  if (wasAborted) {
    const folder = poolKey(store, name, "");
    await ctx[bucket].purge(folder);
    evictPinned(ctx, bucket, (key) => key.startsWith(folder));
  }
  const keys = letGo && (await pinnedPoolKeys(ctx, store, letGo).catch(ignoring("witness_damaged")));
  if (!keys) return wasAborted === true;
  await ctx[bucket].erase(keys, options);
  const erased = new Set(keys);
  evictPinned(ctx, bucket, (key) => erased.has(key));
  return true;
}

/** `isOwed` means that nothing else says what is dead, so damage that hides it must stop the disposal. */
async function purgeStrays(ctx: Context, head: JournalEntry, bucket: Bucket, isOwed: boolean): Promise<void> {
  const isStray = await straysInPool(ctx, head, bucket);
  if (!isStray && isOwed) throw damaged(poolRoot(head.store), "holds a tree that cannot be read");
  await ctx[bucket].purge(poolRoot(head.store), isStray ?? (await recentlyLetGo(ctx, head, bucket)));
}

/** Deletes all that is dead in a store, and strikes from the journal the images that nothing can reach any more. */
export async function purgeDead(
  ctx: Context,
  store: string,
  { source, seeksStrays, eagerSince = 0 }: Disposal = {},
): Promise<JournalEntry> {
  const head = await enter(ctx, store);
  if (ctx.seesEveryWrite && head.dead.length > 0) await drainWrites(ctx, store);
  const gone = new Set(head.dead.filter((dead) => quietAt(ctx, dead) <= ctx.clock.now()).map(({ name }) => name));
  const [images, stagings] = await Promise.all([deadSites(ctx, head), spentStagings(ctx, head, source)]);
  const sites = [...images, ...stagings];
  const newest = head.backups.at(-1);
  const built = [
    imageAt(ctx, "content", store, head.image.name),
    ...(newest ? [imageAt(ctx, "backups", store, newest.image.name)] : []),
  ];
  const purgePool = async (bucket: Bucket): Promise<void> => {
    const due = head.dead.filter((dead) => dead.bucket === bucket && (gone.has(dead.name) || dead.seq >= eagerSince));
    const erase = (dead: DeadImage): Promise<boolean> =>
      eraseLetGo(ctx, store, dead, { isProvisional: !gone.has(dead.name) });
    const erased = await pMap(due, erase, { concurrency: 4, stopOnError: false });
    const isOwed = erased.includes(false);
    // An image that someone has put back may have brought its objects in the pool along.
    const wasPutBack = images.some(
      (site) => site.bucket === bucket && !head.dead.some(({ name }) => site.prefix.endsWith(`/${name}/`)),
    );
    if (isOwed || wasPutBack || seeksStrays || isReadWhole(ctx, head)) await purgeStrays(ctx, head, bucket, isOwed);
  };
  const purges: (() => Promise<unknown>)[] = [
    () => purgePool("content"),
    () => purgePool("backups"),
    () => dropDeadNotes(ctx, head),
    ...sites.map((site) => () => site.objects.purge(site.prefix)),
    ...built.map((site) => () => site.objects.purge(workRoot(site))),
  ];
  await pMap(purges, (purge) => purge(), { concurrency: 6, stopOnError: false });
  evictWhere(ctx, (key) =>
    sites.some(({ bucket, prefix }) => key.startsWith(prefix) || key.startsWith(`${bucket}:${prefix}`)),
  );
  if (gone.size === 0) return head;
  return append(ctx, store, ({ dead }) => {
    const left = dead.filter(({ name }) => !gone.has(name));
    return left.length < dead.length ? { kind: "dispose", dead: left } : undefined;
  });
}
