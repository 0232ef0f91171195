import { LRUCache } from "lru-cache";
import { at, partitionPoint } from "../../kernel/common/collections.ts";
import { type Digest, sha256 } from "../../kernel/common/digest.ts";
import { MINUTE } from "../../kernel/common/time.ts";
import type { Reference } from "../../kernel/graft/reference.ts";
import { compareUtf8 } from "../../kernel/graft/text.ts";
import type { Context } from "../../kernel/ports/context.ts";
import { perContext } from "../../kernel/ports/per-context.ts";
import { BaseReader } from "../base/base-reader.ts";
import type { Located } from "../catalog/entry.ts";
import { inSaveOrder } from "../catalog/save-order.ts";
import type { JournalEntry } from "../journal/entry.ts";
import type { Handle, Handles } from "../journal/handles.ts";
import { imageAt, type Site } from "../layout.ts";
import { batchesRoot } from "./batch-keys.ts";
import { BatchReader } from "./batches.ts";
import { decisionsRoot, readTailObject, readTailObjects, revisionsRoot, singleKey } from "./tail.ts";
import { listTail } from "./tail-notes.ts";

const sortedTails = perContext(() => new LRUCache<string, Located[]>({ max: 1, ttl: MINUTE, ttlAutopurge: true }));

/** Reads an image's base and tail together, for one call. It does not check the gate: `reading` and `writing` do. */
export class ImageReader {
  readonly ctx: Context;
  readonly head: JournalEntry;
  readonly handles: Handles;
  readonly site: Site;
  readonly base: BaseReader;
  readonly batches: BatchReader;
  /** The keys of the tail objects from which it has returned records. */
  readonly met: Set<string> = new Set();

  constructor(ctx: Context, head: JournalEntry, handles: Handles) {
    this.ctx = ctx;
    this.head = head;
    this.handles = handles;
    this.site = imageAt(ctx, "content", head.store, head.image.name);
    this.base = new BaseReader(ctx, handles, this.site, head.image.descriptor);
    this.batches = new BatchReader(ctx, handles, this.site);
  }

  async findRevision({ id, revision }: Reference): Promise<Located | undefined> {
    const sealed = await this.base.find(["revision", id, revision]);
    if (sealed && !sealed.stub) return sealed;
    const nameHandle = this.handles("id", id);
    const single = (): Promise<Located | undefined> => this.#single("revision", nameHandle, revision);
    const batched = (): Promise<Located | undefined> =>
      this.batches.find(id, nameHandle, revision).then((entry) => entry && this.#meet([entry])[0]);
    // Once the batches are listed, a look among them costs no request.
    const [first, second] = this.batches.isListed ? [batched, single] : [single, batched];
    // A revision that was lost and then saved again lies in the tail, until a replacement mends its stub.
    return (await first()) ?? (await second()) ?? sealed;
  }

  async findSelection(digest: Digest): Promise<Located | undefined> {
    const sealed = await this.base.find(["selection", digest, digest]);
    return sealed && !sealed.stub ? sealed : ((await this.#single("selection", "", digest)) ?? sealed);
  }

  async revisionsOf(id: string): Promise<Located[]> {
    const nameHandle = this.handles("id", id);
    const [sealed, single, batched] = await Promise.all([
      this.base.named("revision", id),
      this.#tail(revisionsRoot(this.site, nameHandle)),
      this.batches.revisionsOf(id, nameHandle),
    ]);
    return inSaveOrder([...sealed, ...this.#meet([...single.filter(({ name }) => name === id), ...batched])]);
  }

  /** A stream's records in order. */
  async decisionsOf(stream: string): Promise<Located[]> {
    const root = decisionsRoot(this.site, this.handles("stream", stream));
    const [sealed, listed] = await Promise.all([
      this.base.named("decision", stream),
      listTail(this.ctx, this.site, root),
    ]);
    // A listing is not a snapshot, and can skip a record that the last one follows.
    const last = Number(listed.at(-1)?.slice(root.length) ?? 0);
    // Records that were lost leave a gap in the base.
    const lastSealed = sealed.reduce((highest, { sequence }) => Math.max(highest, sequence), 0);
    const keys = Array.from({ length: Math.max(last - lastSealed, 0) }, (_, index) =>
      singleKey(this.site, {
        kind: "decision",
        nameHandle: this.handles("stream", stream),
        handle: "",
        sequence: lastSealed + index + 1,
      }),
    );
    const loose = await readTailObjects(this.ctx, this.handles, this.site, keys);
    return [...sealed.sort((a, b) => a.sequence - b.sequence), ...this.#meet(loose)];
  }

  /** The records of each name that starts with `prefix`, from the name `from` on, in name order and then save order. */
  async *groups(kind: "revision" | "decision", prefix: string, from = prefix): AsyncGenerator<Located[]> {
    const start = compareUtf8(from, prefix) > 0 ? from : prefix;
    const tail = await this.#sortedTail(kind);
    let position = partitionPoint(tail.length, (index) => compareUtf8(at(tail, index).name, start) < 0);
    const sealed = this.base.scan([kind, start, ""], (key) => key[0] === kind && key[1].startsWith(prefix));
    let nextSealed: Located | undefined = (await sealed.next()).value;
    let group: Located[] = [];
    for (;;) {
      const nextLoose = tail[position]?.name.startsWith(prefix) ? tail[position] : undefined;
      const entry =
        nextSealed && (!nextLoose || compareUtf8(nextSealed.name, nextLoose.name) <= 0) ? nextSealed : nextLoose;
      if (group.length > 0 && group[0]?.name !== entry?.name) {
        yield inSaveOrder(group);
        group = [];
      }
      if (!entry) return;
      group.push(entry);
      if (entry === nextSealed) nextSealed = (await sealed.next()).value;
      else {
        this.met.add(entry.key);
        position++;
      }
    }
  }

  /** By name. It is kept from one page of a listing to the next, while the tail stays as it was. */
  async #sortedTail(kind: "revision" | "decision"): Promise<Located[]> {
    const { ctx, handles, site } = this;
    const roots = kind === "revision" ? [revisionsRoot(site), batchesRoot(site)] : [decisionsRoot(site)];
    const keys = (await Promise.all(roots.map((root) => listTail(ctx, site, root)))).flat();
    if (keys.length === 0) return [];
    const name = sha256(keys.join());
    const sorted =
      sortedTails(ctx).get(name) ??
      (await readTailObjects(ctx, handles, site, keys)).sort((a, b) => compareUtf8(a.name, b.name));
    sortedTails(ctx).set(name, sorted);
    return sorted;
  }

  async #single(kind: "revision" | "selection", nameHandle: Handle, digest: Digest): Promise<Located | undefined> {
    const key = singleKey(this.site, { kind, nameHandle, handle: this.handles("object", digest), sequence: 0 });
    const records = (await readTailObject(this.ctx, this.handles, this.site, key)) ?? [];
    return this.#meet(records).find((entry) => entry.digest === digest);
  }

  #meet(entries: Located[]): Located[] {
    for (const { key } of entries) this.met.add(key);
    return entries;
  }

  async #tail(root: string): Promise<Located[]> {
    const keys = await listTail(this.ctx, this.site, root);
    return readTailObjects(this.ctx, this.handles, this.site, keys);
  }
}
