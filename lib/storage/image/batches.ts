import pMap from "p-map";
import { groupBy } from "../../kernel/common/collections.ts";
import type { Digest } from "../../kernel/common/digest.ts";
import type { Context } from "../../kernel/ports/context.ts";
import { cached } from "../catalog/cache.ts";
import type { MarkedDeletion } from "../catalog/deletions.ts";
import type { Draft } from "../catalog/drafts.ts";
import { damaged, type Located, unlessDamaged } from "../catalog/entry.ts";
import type { NewestSaves } from "../catalog/save-order.ts";
import { type Handle, HandleSet, type Handles } from "../journal/handles.ts";
import type { Lease } from "../journal/lease.ts";
import type { Site } from "../layout.ts";
import { batchesRoot, batchFilter, batchTime, isCrowded, isMarkerKey, isSlot } from "./batch-keys.ts";
import { decodeHead, encodeFrame } from "./frame.ts";
import type { Marker } from "./markers.ts";
import { readMarker } from "./markers.ts";
import { readTailObject, TAIL_CONCURRENCY } from "./tail.ts";
import { withNotedWrites } from "./tail-notes.ts";

/** Lists the handles of a large batch's ids, so that readers can skip the batch. Without a roster they open it. */
interface Roster {
  readonly batch: string;
  readonly ids: string;
}

interface Batch {
  readonly key: string;
  readonly mayHold: (id: Handle) => boolean;
}

const byFilter = (key: string): Batch => ({ key, mayHold: batchFilter(key) });

const rosterKey = (site: Site, batch: string): string =>
  `${site.prefix}rosters/${batch.slice(batchesRoot(site).length)}`;

export async function putRoster(
  handles: Handles,
  site: Site,
  batch: string,
  drafts: readonly Draft[],
  lease: Lease,
): Promise<void> {
  if (!batch.startsWith(batchesRoot(site)) || !isCrowded(batch)) return;
  const roster: Roster = {
    batch,
    ids: HandleSet.of(drafts.map(({ entry }) => entry.nameHandle)).bytes.toString("base64"),
  };
  await site.objects.put(rosterKey(site, batch), encodeFrame(handles, roster), { ifAbsent: true, signal: lease() });
}

const groupedBatches = new WeakMap<Located[], Map<string, Located[]>>();

/** Grouped once for as long as the batch stays cached. */
function byName(records: Located[]): Map<string, Located[]> {
  const groups = groupedBatches.get(records) ?? groupBy(records, ({ name }) => name);
  groupedBatches.set(records, groups);
  return groups;
}

/** Finds an id's revisions and deletions among a tail's batches and markers. It lists them once, so it serves for one call only. */
export class BatchReader {
  readonly #ctx: Context;
  readonly #handles: Handles;
  readonly #site: Site;
  readonly #opened = new Map<string, Promise<Map<string, Located[]>>>();
  #keys: Promise<string[]> | undefined;
  #notedKeys: Promise<string[]> | undefined;
  #batches: Promise<Batch[]> | undefined;
  #markers: Promise<Batch[]> | undefined;
  #lastKey: string | undefined;

  constructor(ctx: Context, handles: Handles, site: Site) {
    this.#ctx = ctx;
    this.#handles = handles;
    this.#site = site;
  }

  get isListed(): boolean {
    return this.#batches !== undefined;
  }

  /** The keys that should be there. */
  listNoted(): Promise<string[]> {
    this.#notedKeys ??= withNotedWrites(this.#ctx, batchesRoot(this.#site), this.#list());
    return this.#notedKeys;
  }

  async deletionsOf(name: Handle): Promise<MarkedDeletion[]> {
    this.#markers ??= this.listNoted().then((keys) => keys.filter(isMarkerKey).map(byFilter));
    const candidates = (await this.#markers).filter(({ mayHold }) => mayHold(name));
    const markers = await Promise.all(candidates.map(({ key }) => this.#openMarker(key)));
    return markers.flatMap((marker) => marker.get(name) ?? []);
  }

  /** The same for several names, from the markers that can be read. Damage must not keep an id from being saved. */
  async readableDeletions(names: readonly Handle[]): Promise<MarkedDeletion[]> {
    const markers = (await this.#list()).filter(isMarkerKey).map(byFilter);
    const read = async ({ key, mayHold }: Batch): Promise<MarkedDeletion[]> => {
      const marker = names.some(mayHold) ? await unlessDamaged(this.#openMarker(key)) : undefined;
      return marker ? [...marker.values()] : [];
    };
    return (await pMap(markers, read, { concurrency: TAIL_CONCURRENCY })).flat();
  }

  async revisionsOf(id: string, nameHandle: Handle): Promise<Located[]> {
    this.#batches ??= this.listNoted().then((keys) => this.#describe(keys.filter((key) => !isMarkerKey(key))));
    const candidates = (await this.#batches).filter(({ mayHold }) => mayHold(nameHandle));
    const batches = await Promise.all(candidates.map(({ key }) => this.#open(key)));
    return batches.flatMap((batch) => batch.get(id) ?? []);
  }

  /** Revisions that were saved together tend to be asked for together, so the batch of the last find is tried first. */
  async find(id: string, nameHandle: Handle, digest: Digest): Promise<Located | undefined> {
    const matches = (entry: Located): boolean => entry.digest === digest;
    const near = this.#lastKey === undefined ? undefined : (await this.#open(this.#lastKey)).get(id)?.find(matches);
    const found = near ?? (await this.revisionsOf(id, nameHandle)).find(matches);
    this.#lastKey = found?.key ?? this.#lastKey;
    return found;
  }

  /**
   * Adds the ids' save times to `newest`. It skips batches older than the saver's clock: all of them, if clocks agree.
   */
  async noteSaves(newest: NewestSaves): Promise<void> {
    const timeOf = (key: string): number => batchTime(key) ?? Number.MAX_VALUE;
    const keys = (await this.#list()).filter(
      (key) => !isSlot(key) && !isMarkerKey(key) && newest.wouldCount(timeOf(key)),
    );
    if (keys.length === 0) return;
    const ids = [...newest.ids].map((id) => ({ id, handle: this.#handles("id", id) }));
    const noteBatch = async ({ key, mayHold }: Batch): Promise<void> => {
      const wanted = ids.filter(({ id, handle }) => newest.wouldCount(timeOf(key), id) && mayHold(handle));
      if (wanted.length === 0) return;
      const batch = await unlessDamaged(this.#open(key));
      for (const { id } of wanted) {
        // For a damaged batch, use the latest time that its key gives.
        if (!batch) newest.note(id, batchTime(key) ?? 0);
        for (const { savedAt } of batch?.get(id) ?? []) newest.note(id, savedAt);
      }
    };
    await pMap(await this.#describe(keys.sort((a, b) => timeOf(b) - timeOf(a))), noteBatch, { concurrency: 4 });
  }

  #list(): Promise<string[]> {
    this.#keys ??= this.#site.objects.list(batchesRoot(this.#site)).then((listed) => listed.map(({ key }) => key));
    return this.#keys;
  }

  #describe(keys: readonly string[]): Promise<Batch[]> {
    const describe = async (key: string): Promise<Batch> => {
      const ids = isCrowded(key) ? await unlessDamaged(this.#roster(key)) : undefined;
      return ids ? { key, mayHold: (id) => ids.has(id) } : byFilter(key);
    };
    return pMap(keys, describe, { concurrency: TAIL_CONCURRENCY });
  }

  #roster(batch: string): Promise<HandleSet | null> {
    const key = rosterKey(this.#site, batch);
    return cached(this.#ctx, key, async () => {
      const bytes = await this.#site.objects.get(key);
      const roster = bytes && decodeHead<Roster>(this.#handles, key, bytes);
      const value = roster?.batch === batch ? new HandleSet(Buffer.from(roster.ids, "base64")) : null;
      return { value, bytes: value?.bytes.length ?? 0 };
    });
  }

  #openMarker(key: string): Promise<Marker> {
    return readMarker(this.#ctx, this.#handles, this.#site, key);
  }

  #open(key: string): Promise<Map<string, Located[]>> {
    const batch =
      this.#opened.get(key) ??
      readTailObject(this.#ctx, this.#handles, this.#site, key).then((records) => {
        if (!records) throw damaged(key, "is missing");
        return byName(records);
      });
    this.#opened.set(key, batch);
    return batch;
  }
}
