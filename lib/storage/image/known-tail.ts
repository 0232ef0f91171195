import { LRUCache } from "lru-cache";
import pMap from "p-map";
import type { Context } from "../../kernel/ports/context.ts";
import { perContext } from "../../kernel/ports/per-context.ts";
import type { TailRecord } from "../catalog/drafts.ts";
import { unlessDamaged } from "../catalog/entry.ts";
import { TailIndex } from "../catalog/tail-index.ts";
import type { Handles } from "../journal/handles.ts";
import type { Site } from "../layout.ts";
import { IMAGES_ROOT, tailRoot } from "../layout.ts";
import { isMarkerKey } from "./batch-keys.ts";
import type { Marker } from "./markers.ts";
import { readMarker } from "./markers.ts";
import { readTailObjects, TAIL_CONCURRENCY } from "./tail.ts";
import { listTail } from "./tail-notes.ts";

// A process keeps an index of each tail that it has read whole. If every write passes through it, it then *follows* the
// tail: it adds its own writes to the index, and answers from there without listing anything.

/** Reading a whole tail would cost a short command more than its few listings do. */
const QUESTIONS_BEFORE_FOLLOWING = 16;
/** Of all the indexes together. A record takes about a kilobyte. */
const MOST_RECORDS = 200_000;

export interface TailPlace {
  readonly ctx: Context;
  readonly handles: Handles;
  readonly site: Site;
}

const stateOf = perContext(() => ({
  questions: 0,
  /** By store, the tail of the image that was used last. */
  tails: new LRUCache<string, KnownTail>({
    max: 1000,
    maxSize: MOST_RECORDS,
    sizeCalculation: ({ size }) => Math.min(size + 1, MOST_RECORDS),
  }),
}));

const storeOf = ({ prefix }: Site): string => prefix.slice(0, prefix.indexOf("/", IMAGES_ROOT.length));

export class KnownTail {
  readonly index: TailIndex = new TailIndex();
  /** The number of records and deletions in the index. */
  size = 0;
  readonly #place: TailPlace;
  readonly #keys = new Set<string>();
  #isFollowed: Promise<boolean> | undefined;
  #weighedSize = 0;

  private constructor(place: TailPlace) {
    this.#place = place;
  }

  static of({ ctx, handles, site }: TailPlace): KnownTail {
    const known = KnownTail.ifAny({ ctx, handles, site });
    if (known) return known;
    const tail = new KnownTail({ ctx, handles, site });
    stateOf(ctx).tails.set(storeOf(site), tail);
    return tail;
  }

  static ifAny({ ctx, site }: TailPlace): KnownTail | undefined {
    const known = stateOf(ctx).tails.get(storeOf(site));
    return known && known.#place.site.prefix === site.prefix ? known : undefined;
  }

  /** The index, if it has all of the tail. A tail with damage is never followed, so that each call meets the damage. */
  static async followed(place: TailPlace): Promise<TailIndex | undefined> {
    const { ctx, site } = place;
    if (!ctx.seesEveryWrite || stateOf(ctx).questions++ < QUESTIONS_BEFORE_FOLLOWING) return undefined;
    const tail = KnownTail.of(place);
    tail.#isFollowed ??= unlessDamaged(tail.refresh([tailRoot(site)])).then(Boolean, (error: unknown) => {
      tail.#isFollowed = undefined;
      throw error;
    });
    return (await tail.#isFollowed) ? tail.index : undefined;
  }

  /** The same, but only if some call has begun to follow it. */
  static async ifFollowed(place: TailPlace): Promise<TailIndex | undefined> {
    const tail = KnownTail.ifAny(place);
    return tail && (await tail.#isFollowed) ? tail.index : undefined;
  }

  /** Call if a write may have landed that the index lacks. */
  static drop({ ctx, site }: TailPlace): void {
    stateOf(ctx).tails.delete(storeOf(site));
  }

  /** Lists these folders of the tail, and reads the objects that are new. */
  async refresh(folders: readonly string[]): Promise<TailIndex> {
    const { ctx, site } = this.#place;
    const listed = await Promise.all(folders.map((folder) => listTail(ctx, site, folder)));
    const fresh = listed.flat().filter((key) => !this.#keys.has(key));
    await pMap(fresh, (key) => this.read(key), { concurrency: TAIL_CONCURRENCY });
    return this.index;
  }

  /** Takes in an object that is known to exist. */
  async read(key: string): Promise<void> {
    const { ctx, handles, site } = this.#place;
    if (isMarkerKey(key)) this.add(key, [], await readMarker(ctx, handles, site, key));
    else this.add(key, await readTailObjects(ctx, handles, site, [key]));
  }

  add(key: string, records: readonly TailRecord[], marker?: Marker): void {
    if (this.#keys.has(key)) return;
    this.#keys.add(key);
    this.index.addRecords(records);
    if (marker) this.index.addDeletions(marker.values());
    this.size += records.length + (marker?.size ?? 0);
    if (this.size > 2 * this.#weighedSize && KnownTail.ifAny(this.#place) === this) this.#weighAgain();
  }

  /** The cache takes an item's size only when it is put in. */
  #weighAgain(): void {
    const { ctx, site } = this.#place;
    this.#weighedSize = this.size;
    stateOf(ctx).tails.delete(storeOf(site));
    stateOf(ctx).tails.set(storeOf(site), this);
  }
}
