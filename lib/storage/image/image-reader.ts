import { at, partitionPoint } from "../../kernel/common/collections.ts";
import type { Digest } from "../../kernel/common/digest.ts";
import type { Reference } from "../../kernel/graft/reference.ts";
import { compareUtf8 } from "../../kernel/graft/text.ts";
import type { Context } from "../../kernel/ports/context.ts";
import { BaseReader } from "../base/base-reader.ts";
import type { MarkedDeletion } from "../catalog/deletions.ts";
import { isDeletedBy } from "../catalog/deletions.ts";
import type { Located } from "../catalog/entry.ts";
import type { Save } from "../catalog/save-order.ts";
import { inSaveOrder } from "../catalog/save-order.ts";
import { awaitingRemoval } from "../journal/deletes.ts";
import type { JournalEntry } from "../journal/entry.ts";
import type { Handle, HandleSet, Handles } from "../journal/handles.ts";
import type { Site } from "../layout.ts";
import { imageAt } from "../layout.ts";
import { decisionsRoot, readTailObjects, singleKey } from "./tail.ts";
import { listTail } from "./tail-notes.ts";
import { TailReader } from "./tail-reader.ts";

/** A revision as a reader may see it. */
export interface Shown extends Save {
  /** Set on an id's last revision if a later one is deleted. It is not current. */
  readonly precedesDeleted?: true | undefined;
}

/** All that an image has of one id. */
export interface IdHistory {
  /** Every save, in no order. A revision can have several. */
  readonly saves: readonly Save[];
  /** Each revision at its latest save, oldest first. Deleted ones are among them until their bytes are removed. */
  readonly stored: readonly Save[];
  /** Those that are not deleted. */
  readonly shown: Shown[];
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
    this.handles = handles;
    this.site = imageAt(ctx, "content", head.store, head.image.name);
    this.base = new BaseReader(ctx, handles, this.site, head.image.descriptor);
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

  /** The same with what is deleted. */
  async *histories(kind: "revision" | "decision", prefix: string, from = prefix): AsyncGenerator<IdHistory> {
    const start = compareUtf8(from, prefix) > 0 ? from : prefix;
    const [index, deletedEarlier] = await Promise.all([this.tail.indexOf(kind), awaitingRemoval(this.ctx, this.head)]);
    const tail = index.withPrefix(kind, prefix);
    let position = partitionPoint(tail.length, (place) => compareUtf8(at(tail, place).name, start) < 0);
    const sealed = this.base.scan([kind, start, ""], (key) => key[0] === kind && key[1].startsWith(prefix));
    let nextSealed: Located | undefined = (await sealed.next()).value;
    let group: Located[] = [];
    for (;;) {
      const nextLoose = tail[position];
      const entry =
        nextSealed && (!nextLoose || compareUtf8(nextSealed.name, nextLoose.name) <= 0) ? nextSealed : nextLoose;
      if (group[0] && group[0].name !== entry?.name) {
        yield this.#history(group, index.deletionsOf(group[0].nameHandle), deletedEarlier);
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

  #history(saves: readonly Save[], deletions: readonly MarkedDeletion[], deletedEarlier: HandleSet): IdHistory {
    const stored = inSaveOrder(saves);
    this.#meet(deletions);
    const shown: Shown[] = stored.filter((save) => !deletedEarlier.has(save.handle) && !isDeletedBy(deletions, save));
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
