import pMap from "p-map";
import { failed } from "../../kernel/errors/errors.ts";
import type { Context } from "../../kernel/ports/context.ts";
import { type Base, openBase } from "../base/base-objects.ts";
import type { CatalogSpan, PinnedObject, Run, TreeSpan } from "../base/descriptor.ts";
import { PinnedReader } from "../base/pinned-reader.ts";
import { TREE_CONCURRENCY } from "../base/span-tree.ts";
import { FIELD } from "../catalog/catalog.ts";
import { unlessDamaged } from "../catalog/entry.ts";
import type { Image, JournalEntry } from "../journal/entry.ts";
import { enter } from "../journal/gate.ts";
import { type Handles, handlesFor } from "../journal/handles.ts";
import { type Bucket, baseBlobKey, descriptorKey, imageAt } from "../layout.ts";

const MAX_WALKS = 10;

export function imagesIn({ image, backups }: JournalEntry, bucket: Bucket): Image[] {
  return bucket === "content" ? [image] : backups.map((backup) => backup.image);
}

/** Either can be called more than once for an object. */
export interface ObjectVisitor {
  /** A pack, a large payload, a catalog leaf or an index part. The walk does not read these. */
  onLeaf(object: PinnedObject, run: Run): void;
  /** A descriptor, a node or a shard, which the walk reads afresh. */
  onBranch?(key: string): void;
}

/** Goes through bases depth first, and so keeps only the keys of their nodes in memory. */
class Walk {
  unreadable = new Set<string>();
  readonly #reader: PinnedReader;
  readonly #handles: Handles;
  readonly #visitor: ObjectVisitor;
  /** The nodes below which everything has been visited. */
  readonly #finished = new Set<string>();

  constructor(reader: PinnedReader, handles: Handles, visitor: ObjectVisitor) {
    this.#reader = reader;
    this.#handles = handles;
    this.#visitor = visitor;
  }

  async image(store: string, image: Image): Promise<void> {
    const { ctx, bucket } = this.#reader;
    const key = descriptorKey(imageAt(ctx, bucket, store, image.name));
    const base = await this.#read(key, openBase(ctx, bucket, store, image));
    for (const run of base?.descriptor.runs ?? []) {
      for (const part of run.index) this.#visitor.onLeaf(part, run);
      await this.#tree(run.table, run);
      if (base?.descriptor.isFormer) {
        for (const shard of run.catalog) await this.#shard(base, shard, run);
      } else await this.#tree(run.catalog, run);
    }
  }

  async #read<T>(key: string, reading: Promise<T>): Promise<T | undefined> {
    this.#visitor.onBranch?.(key);
    const value = await unlessDamaged(reading);
    if (value === undefined) this.unreadable.add(key);
    return value;
  }

  /** False if it met damage. */
  async #tree(spans: readonly TreeSpan[], run: Run): Promise<boolean> {
    for (const span of spans) if (span.height === 0) this.#visitor.onLeaf(span, run);
    const descend = async (node: TreeSpan): Promise<boolean> => {
      const children = await this.#read(node.key, this.#reader.children(node));
      const isWhole = children !== undefined && (await this.#tree(children, run));
      if (isWhole) this.#finished.add(node.key);
      return isWhole;
    };
    const nodes = spans.filter(({ key, height }) => height > 0 && !this.#finished.has(key));
    const concurrency = nodes.every(({ height }) => height === 1) ? TREE_CONCURRENCY : 1;
    return !(await pMap(nodes, descend, { concurrency })).includes(false);
  }

  /** Before version 4, only the rows say which large payloads a base has. */
  async #shard({ site }: Base, shard: CatalogSpan, run: Run): Promise<void> {
    const visitBlock = async (block: CatalogSpan): Promise<void> => {
      const rows = await this.#read(shard.key, this.#reader.rows(block));
      for (let row = 0; rows && row < rows.length; row++) {
        if (!rows.isExternal(row)) continue;
        const sha256 = rows.content(row);
        const key = baseBlobKey(site, this.#handles("content", sha256));
        this.#visitor.onLeaf({ key, size: rows.number(row, FIELD.size), sha256 }, run);
      }
    };
    const blocks = await this.#read(shard.key, this.#reader.children(shard));
    await pMap(blocks ?? [], visitBlock, { concurrency: TREE_CONCURRENCY });
  }
}

/**
 * Visits every object of one image, or else of all that the store uses in a bucket. Returns the keys of the branches
 * that are damaged. A replacement can delete a branch meanwhile, so one counts only if it fails in two walks running.
 */
export async function walkImages(
  ctx: Context,
  store: string,
  bucket: Bucket,
  visitor: ObjectVisitor,
  only?: Image,
): Promise<string[]> {
  const walk = new Walk(new PinnedReader(ctx, bucket, { afresh: true }), await handlesFor(ctx, store), visitor);
  for (let count = 0; count < MAX_WALKS; count++) {
    const failedBefore = walk.unreadable;
    walk.unreadable = new Set();
    for (const image of only ? [only] : imagesIn(await enter(ctx, store), bucket)) await walk.image(store, image);
    const keys = [...walk.unreadable];
    if (keys.every((key) => failedBefore.has(key))) return keys;
  }
  throw failed("busy", `Store ${store} was replaced too often meanwhile. Try again.`);
}

/** Which of these keys are in use. `isCertain` is false if a damaged branch may hide more. */
export async function keysInUse(
  ctx: Context,
  store: string,
  bucket: Bucket,
  keys: Iterable<string>,
  only?: Image,
): Promise<{ used: Set<string>; isCertain: boolean }> {
  const wanted = new Set(keys);
  const used = new Set<string>();
  if (wanted.size === 0) return { used, isCertain: true };
  const onBranch = (key: string): void => void (wanted.has(key) && used.add(key));
  const unreadable = await walkImages(ctx, store, bucket, { onBranch, onLeaf: ({ key }) => onBranch(key) }, only);
  return { used, isCertain: unreadable.length === 0 };
}
