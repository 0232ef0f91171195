import pMap from "p-map";
import type { Digest } from "../../kernel/common/digest.ts";
import type { Reference } from "../../kernel/graft/reference.ts";
import type { MarkedDeletion } from "../catalog/deletions.ts";
import type { TailRecord } from "../catalog/drafts.ts";
import type { Located } from "../catalog/entry.ts";
import { unlessDamaged } from "../catalog/entry.ts";
import type { NewestSaves, Save } from "../catalog/save-order.ts";
import type { TailIndex } from "../catalog/tail-index.ts";
import type { Handle } from "../journal/handles.ts";
import type { Lease } from "../journal/lease.ts";
import { tailRoot } from "../layout.ts";
import { batchesRoot } from "./batch-keys.ts";
import { BatchReader } from "./batches.ts";
import type { TailPlace } from "./known-tail.ts";
import { KnownTail } from "./known-tail.ts";
import { noteSingleSaves } from "./newest-single.ts";
import {
  decisionsRoot,
  isConditionalKey,
  readTailObject,
  readTailObjects,
  revisionsRoot,
  singleKey,
  TAIL_CONCURRENCY,
} from "./tail.ts";
import { listTail } from "./tail-notes.ts";

/** Reads a tail for one call: from the index if this process follows the tail, and otherwise through listings. */
export class TailReader {
  readonly #place: TailPlace;
  readonly #batches: BatchReader;
  readonly #listedAhead = new Map<Handle, Promise<string[]>>();
  #followed: Promise<TailIndex | undefined> | undefined;
  /** Has all the saves and deletes that this call needs to see. */
  #whole: TailIndex | undefined;
  #marks: readonly string[] = [];

  constructor(place: TailPlace) {
    this.#place = place;
    this.#batches = new BatchReader(place.ctx, place.handles, place.site);
  }

  /** Makes all the listings that questions about these ids need, so that the rest can run beside the gate. */
  async listAhead(ids: readonly Handle[]): Promise<void> {
    for (const id of ids) this.#listedAhead.set(id, this.#listSingles(id));
    await Promise.all([this.#batches.listNoted(), ...this.#listedAhead.values()]);
  }

  /** Call before asking about many ids. One listing then serves for all, unless some part of the tail is damaged. */
  async listAll(): Promise<void> {
    const index = await unlessDamaged(this.indexOf("revision"));
    if (index) this.#whole = index;
  }

  /** Every save of an id, in no order. */
  async savesOf(id: string, nameHandle: Handle): Promise<readonly Save[]> {
    const index = this.#whole ?? (await this.#index());
    if (index) return index.savesOf(nameHandle);
    const [single, batched] = await Promise.all([
      this.#listSingles(nameHandle).then((keys) => this.#read(keys)),
      this.#batches.revisionsOf(id, nameHandle),
    ]);
    return (await this.#indexByNow())?.savesOf(nameHandle) ?? [...single.filter(({ name }) => name === id), ...batched];
  }

  /** Any one save of a revision. */
  async findSave({ id, revision }: Reference, nameHandle: Handle): Promise<Located | undefined> {
    const matches = ({ digest }: Located): boolean => digest === revision;
    const index = await this.#index();
    if (index) return index.savesOf(nameHandle).findLast(matches);
    const single = (): Promise<Located | undefined> => this.findSingle("revision", nameHandle, revision);
    const batched = (): Promise<Located | undefined> => this.#batches.find(id, nameHandle, revision);
    const conditional = async (): Promise<Located | undefined> =>
      (await this.#read((await this.#listSingles(nameHandle)).filter(isConditionalKey))).find(matches);
    // Once the batches are listed, a look among them costs no request.
    const [first, second] = this.#batches.isListed ? [batched, single] : [single, batched];
    return (await first()) ?? (await second()) ?? conditional();
  }

  /** A record that lies under its own key. */
  async findSingle(kind: "revision" | "selection", nameHandle: Handle, digest: Digest): Promise<Located | undefined> {
    const { ctx, handles, site } = this.#place;
    const key = singleKey(site, { kind, nameHandle, handle: handles("object", digest), sequence: 0 });
    return (await readTailObject(ctx, handles, site, key))?.find((entry) => entry.digest === digest);
  }

  async deletionsOf(name: Handle): Promise<readonly MarkedDeletion[]> {
    const index = this.#whole ?? (await this.#index());
    if (index) return index.deletionsOf(name);
    const listed = await this.#batches.deletionsOf(name);
    return (await this.#indexByNow())?.deletionsOf(name) ?? listed;
  }

  /** At least those of these ids, as far as their markers can be read. */
  async readableDeletions(ids: readonly Handle[]): Promise<MarkedDeletion[]> {
    const index = await this.#index();
    return index ? ids.flatMap((id) => index.deletionsOf(id)) : this.#batches.readableDeletions(ids);
  }

  /** Notes the ids' save times. Call `leaveMarks` once the write is admitted. */
  async noteSaves(newest: NewestSaves): Promise<void> {
    const index = await this.#index();
    if (!index) {
      [this.#marks] = await Promise.all([noteSingleSaves(this.#place, newest), this.#batches.noteSaves(newest)]);
      return;
    }
    for (const id of newest.ids) {
      for (const { savedAt } of index.savesOf(this.#place.handles("id", id))) newest.note(id, savedAt);
    }
  }

  async leaveMarks(lease: Lease): Promise<void> {
    const put = (key: string): Promise<unknown> =>
      this.#place.site.objects.put(key, Buffer.alloc(0), { ifAbsent: true, signal: lease() });
    if (this.#marks.length > 0) await pMap(this.#marks, put, { concurrency: TAIL_CONCURRENCY });
  }

  /** An index that has at least all records of this kind, or of any kind, and the deletions among them. */
  async indexOf(kind?: "revision" | "decision"): Promise<TailIndex> {
    const { site } = this.#place;
    const folders = { revision: [revisionsRoot(site), batchesRoot(site)], decision: [decisionsRoot(site)] };
    return (await this.#index()) ?? KnownTail.of(this.#place).refresh(kind ? folders[kind] : [tailRoot(site)]);
  }

  #index(): Promise<TailIndex | undefined> {
    this.#followed ??= KnownTail.followed(this.#place);
    return this.#followed;
  }

  /**
   * Ask after a listing. That can show a write whose put has not returned, and which the index therefore lacks. If later
   * calls answer from the index, they would go back to the older value.
   */
  #indexByNow(): Promise<TailIndex | undefined> {
    return KnownTail.ifFollowed(this.#place);
  }

  #listSingles(id: Handle): Promise<string[]> {
    const { ctx, site } = this.#place;
    return this.#listedAhead.get(id) ?? listTail(ctx, site, revisionsRoot(site, id));
  }

  #read(keys: readonly string[]): Promise<TailRecord[]> {
    const { ctx, handles, site } = this.#place;
    return readTailObjects(ctx, handles, site, keys);
  }
}
