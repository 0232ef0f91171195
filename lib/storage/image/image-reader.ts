import { at, partitionPoint } from "../../kernel/common/collections.ts";
import type { Digest } from "../../kernel/common/digest.ts";
import type { Reference } from "../../kernel/graft/reference.ts";
import type { Context } from "../../kernel/ports/context.ts";
import { BaseReader } from "../base/base-reader.ts";
import type { NameRange } from "../base/catalog-scan.ts";
import { scanOrder } from "../base/catalog-scan.ts";
import type { MarkedDeletion } from "../catalog/deletions.ts";
import { isDeletedBy, withLateRepeatsPutBack } from "../catalog/deletions.ts";
import type { Located } from "../catalog/entry.ts";
import type { Save, SaveEntry } from "../catalog/save-order.ts";
import { inSaveOrder } from "../catalog/save-order.ts";
import { awaitingRemoval } from "../journal/deletes.ts";
import type { JournalEntry } from "../journal/entry.ts";
import { type Handle, type HandleSet, type Handles, rememberingHandles } from "../journal/handles.ts";
import type { Site } from "../layout.ts";
import { imageAt } from "../layout.ts";
import { decisionsRoot, readTailObjects, singleKey } from "./tail.ts";
import { listTail } from "./tail-notes.ts";
import { TailReader } from "./tail-reader.ts";

/** A revision as a reader may see it. */
export type Shown<Saved extends SaveEntry = Save> = Saved & {
  /** Set on an id's last revision if a later one is deleted. It is not current. */
  readonly precedesDeleted?: true | undefined;
};

/** All that an image has of one id. */
export interface IdHistory<Saved extends SaveEntry = Save> {
  /** Every save, in no order. A revision can have several. */
  readonly saves: readonly Saved[];
  /** Each revision at its latest save, oldest first. Deleted ones are among them until their bytes are removed. */
  readonly stored: readonly Saved[];
  /** Those that are not deleted. */
  readonly shown: Shown<Saved>[];
  readonly deletions: readonly MarkedDeletion[];
}

/** Reads an image's base and tail together, for one call. It does not check the gate: `reading` and `writing` do. */
export class ImageReader {
  readonly ctx: Context;
  readonly head: JournalEntry;
  readonly handles: Handles;
  readonly site: Site;
  readonly base: BaseReader;
  readonly tail: TailReader;
  /** The keys of the tail objects on which its answers rest. */
  readonly met: Set<string> = new Set();
  /** What a write has started, and must finish before it is acknowledged. It runs beside the second admission. */
  readonly unfinished: Promise<unknown>[] = [];

  constructor(ctx: Context, head: JournalEntry, handles: Handles) {
    this.ctx = ctx;
    this.head = head;
    this.handles = rememberingHandles(handles);
    this.site = imageAt(ctx, "content", head.store, head.image.name);
    this.base = new BaseReader(ctx, this.handles, this.site, head.image.descriptor);
    this.tail = new TailReader(this);
  }

  beforeAnswer(work: Promise<unknown>): void {
    // Its failure is reported when it is awaited, which can be some turns later.
    work.catch(() => {});
    this.unfinished.push(work);
  }

  /** Where a revision lies, unless it is deleted. */
  async locateRevision(reference: Reference): Promise<Located | "deleted" | undefined> {
    const { id, revision } = reference;
    const nameHandle = this.handles("id", id);
    const find = async (): Promise<Located | undefined> => {
      const sealed = await this.base.find(["revision", id, revision]);
      if (sealed && !sealed.stub) return sealed;
      const loose = await this.tail.findSave(reference, nameHandle);
      // A revision that was lost and then saved again lies in the tail, until a replacement mends its stub.
      return loose ? this.#meet([loose])[0] : sealed;
    };
    const [found, isNamed] = await Promise.all([find(), this.#isNamedAsDeleted(nameHandle, revision)]);
    if (isNamed) return "deleted";
    if (!found || !isDeletedBy(await this.tail.deletionsOf(nameHandle), found)) return found;
    // A delete has overtaken this save, but there may be a later one of the same revision.
    return (await this.revisionsOf(id)).find(({ digest }) => digest === revision) ?? "deleted";
  }

  async findRevision(reference: Reference): Promise<Located | undefined> {
    const found = await this.locateRevision(reference);
    return found === "deleted" ? undefined : found;
  }

  async findSelection(digest: Digest): Promise<Located | undefined> {
    const [sealed, isDeleted] = await Promise.all([
      this.base.find(["selection", digest, digest]),
      this.#isNamedAsDeleted(this.handles("object", digest), digest),
    ]);
    if (isDeleted) return undefined;
    const loose = sealed && !sealed.stub ? undefined : await this.tail.findSingle("selection", "", digest);
    return loose ? this.#meet([loose])[0] : sealed;
  }

  async historyOf(id: string): Promise<IdHistory> {
    const nameHandle = this.handles("id", id);
    const [sealed, loose, deletions, deletedEarlier] = await Promise.all([
      this.base.named("revision", id),
      this.tail.savesOf(id, nameHandle),
      this.tail.deletionsOf(nameHandle),
      awaitingRemoval(this.ctx, this.head),
    ]);
    return this.#history([...sealed, ...this.#meet(loose)], deletions, deletedEarlier);
  }

  /** Oldest first, and without the deleted ones. */
  async revisionsOf(id: string): Promise<Shown[]> {
    return (await this.historyOf(id)).shown;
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
  async *groups(kind: "revision" | "decision", prefix: string, from = prefix): AsyncGenerator<Shown[]> {
    for await (const { shown } of this.histories(kind, prefix, from)) if (shown.length > 0) yield shown;
  }

  /** The revisions of each id that starts with `prefix`, from the last id to the first, starting at `from`. */
  async *groupsBackwards(prefix: string, from?: string): AsyncGenerator<Shown[]> {
    const range = { prefix, from, reverse: true };
    for await (const { shown } of this.#withTail<Save>("revision", range, this.base.locatedByName("revision", range))) {
      if (shown.length > 0) yield shown;
    }
  }

  /** The same as `groups`, with what is deleted. */
  histories(kind: "revision" | "decision", prefix: string, from = prefix): AsyncGenerator<IdHistory> {
    const range = { prefix, from };
    return this.#withTail<Save>(kind, range, this.base.locatedByName(kind, range));
  }

  /** The histories of the ids in a range, for a caller that reads no bytes. With `newestOnly` they may lack older saves. */
  listHistories(range: NameRange): AsyncGenerator<IdHistory<SaveEntry>> {
    return this.#withTail<SaveEntry>("revision", range, this.base.entriesByName("revision", range));
  }

  async *#withTail<Saved extends SaveEntry>(
    kind: "revision" | "decision",
    range: NameRange,
    sealed: AsyncGenerator<Saved[]>,
  ): AsyncGenerator<IdHistory<Saved | Save>> {
    const [index, deletedEarlier, first] = await Promise.all([
      this.tail.indexOf(kind),
      awaitingRemoval(this.ctx, this.head),
      sealed.next(),
    ]);
    const { prefix, from, reverse } = range;
    const order = scanOrder(range);
    const tail = reverse ? index.withPrefix(kind, prefix).reverse() : index.withPrefix(kind, prefix);
    let position =
      from === undefined ? 0 : partitionPoint(tail.length, (place) => order(at(tail, place).name, from) < 0);
    for (let inBase: Saved[] = first.value ?? []; ; ) {
      const [nextSealed, nextLoose] = [inBase[0], tail[position]];
      const isSealed = nextSealed && (!nextLoose || order(nextSealed.name, nextLoose.name) <= 0);
      const next = isSealed ? nextSealed : nextLoose;
      if (!next) return;
      const start = position;
      while (tail[position]?.name === next.name) position++;
      const saves = [...(isSealed ? inBase : []), ...this.#meet(tail.slice(start, position))];
      yield this.#history(saves, index.deletionsOf(next.nameHandle), deletedEarlier);
      if (isSealed) inBase = (await sealed.next()).value ?? [];
    }
  }

  #history<Saved extends SaveEntry>(
    saves: readonly Saved[],
    deletions: readonly MarkedDeletion[],
    deletedEarlier: HandleSet,
  ): IdHistory<Saved> {
    const stored = inSaveOrder(withLateRepeatsPutBack(saves, deletions));
    this.#meet(deletions);
    const shown: Shown<Saved>[] = stored.filter(
      (save) => !deletedEarlier.has(save.handle) && !isDeletedBy(deletions, save),
    );
    const last = shown.at(-1);
    if (last && last !== stored.at(-1)) shown[shown.length - 1] = { ...last, precedesDeleted: true };
    return { saves, stored, shown, deletions };
  }

  async #isNamedAsDeleted(name: Handle, digest: Digest): Promise<boolean> {
    const [deletions, earlier] = await Promise.all([this.tail.deletionsOf(name), awaitingRemoval(this.ctx, this.head)]);
    if (deletions.length + earlier.size === 0) return false;
    const handle = this.handles("object", digest);
    return earlier.has(handle) || this.#meet(deletions).some(({ revisions }) => revisions.has(handle));
  }

  #meet<Used extends readonly { readonly key: string }[]>(used: Used): Used {
    for (const { key } of used) this.met.add(key);
    return used;
  }
}
