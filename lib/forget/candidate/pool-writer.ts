import type { LimitFunction } from "p-limit";
import pMap from "p-map";
import { at, runsOf, sum } from "../../kernel/common/collections.ts";
import type { Digest } from "../../kernel/common/digest.ts";
import { bulkLimit } from "../../kernel/ports/bulk-limit.ts";
import type { PinnedObject, TreeSpan } from "../../storage/base/descriptor.ts";
import type { ByteSpan } from "../../storage/base/pack-table.ts";
import { PinnedReader } from "../../storage/base/pinned-reader.ts";
import type { TreeShape } from "../../storage/base/span-tree.ts";
import { TREE_CONCURRENCY } from "../../storage/base/span-tree.ts";
import type { BlobAddress } from "../../storage/catalog/records.ts";
import type { Lease } from "../../storage/journal/lease.ts";
import type { ObjectAddress, PoolKind } from "../../storage/layout.ts";
import { POOL_NAMES, poolKey, poolKindOf } from "../../storage/layout.ts";
import type { Candidate, CopyTask } from "./candidate.ts";
import { putPinned, putVerified } from "./verified-writes.ts";

/** A task for the copying step, with the bytes that it reads back and the inventory's rows that it assembles. */
export interface PlannedTask {
  readonly task: CopyTask;
  readonly size: number;
  readonly rows: readonly number[];
}

/** Stands in a table's entry until the copying has made the pack. */
export const DIGEST_PENDING: Digest = "";

/** A descriptor lists no more spans than this for one tree, so that it stays small. */
const TOP_SPANS = 16;

/**
 * Adds objects to the pool under a candidate's name. It writes catalogs and indexes at once. Packs and large payloads
 * become tasks, which the copying step shares out.
 */
export class PoolWriter {
  readonly candidate: Candidate;
  readonly tasks: PlannedTask[] = [];
  /** For work on leaves, of which all the runs together can have thousands. */
  readonly limit: LimitFunction;
  readonly #lease: Lease;
  readonly #counts = new Map<PoolKind, number>();
  readonly #checked = new Set<string>();

  constructor(candidate: Candidate, lease: Lease) {
    this.candidate = candidate;
    this.limit = bulkLimit(candidate.ctx);
    this.#lease = lease;
  }

  nextKey(kind: PoolKind): string {
    const number = this.#counts.get(kind) ?? 0;
    this.#counts.set(kind, number + 1);
    return poolKey(this.candidate.head.store, this.candidate.name, POOL_NAMES[kind] + number);
  }

  /** Whether the candidate can use an object where it lies. A backup never uses a live one, so they share no fate. */
  canTakeOver({ bucket, key }: ObjectAddress): boolean {
    return bucket === "content" && this.candidate.site.bucket === "content" && poolKindOf(key) !== undefined;
  }

  /** The sealing step reads new leaves back as it compares their rows, and the store's new nodes on its way to them. */
  #isReadBySealing(kind: PoolKind): boolean {
    return kind === "leaf" || (kind === "node" && this.candidate.site.bucket === "content");
  }

  /** Writes an object and reads it back, unless the sealing step will. */
  async put(kind: PoolKind, bytes: Buffer): Promise<PinnedObject> {
    const key = this.nextKey(kind);
    const write = this.#isReadBySealing(kind) ? putPinned : putVerified;
    return { key, ...(await write(this.candidate, key, bytes, this.#lease)) };
  }

  /** Plans a copy, and gives its key. */
  copy(kind: PoolKind, from: BlobAddress): string {
    const key = this.nextKey(kind);
    this.tasks.push({ task: { kind: "copy", from, key }, size: from.size, rows: [] });
    return key;
  }

  /** Plans a copy of some spans of a pack. */
  trim(from: BlobAddress, spans: readonly ByteSpan[]): PinnedObject {
    const key = this.nextKey("pack");
    const size = sum(spans, ([start, end]) => end - start);
    this.tasks.push({ task: { kind: "trim", from, key, spans }, size, rows: [] });
    this.#checked.add(`${from.bucket}:${from.key}`);
    return { key, size, sha256: DIGEST_PENDING };
  }

  /** Plans that an object is read and hashed, unless that is planned already. */
  check({ bucket, key, size, sha256 }: BlobAddress, { isKept = true } = {}): void {
    if (this.#checked.size === this.#checked.add(`${bucket}:${key}`).size) return;
    this.tasks.push({
      task: { kind: "check", from: { bucket, key, size, sha256 } },
      size: isKept ? size : 0,
      rows: [],
    });
  }

  async putNode<Span extends TreeSpan>(
    kind: PoolKind,
    shape: TreeShape<Span, string | number>,
    children: readonly Span[],
  ): Promise<Span> {
    const { ctx, site } = this.candidate;
    const bytes = Buffer.from(JSON.stringify(children));
    const node = await this.put(kind, bytes);
    if (!this.#isReadBySealing(kind)) new PinnedReader(ctx, site.bucket).rememberNode(node, bytes);
    return { ...node, height: at(children, 0).height + 1, ...shape.summarize(children) } as Span;
  }

  /** Writes nodes above these leaves until few spans are left, and gives those. */
  async putTree<Span extends TreeSpan>(
    kind: PoolKind,
    shape: TreeShape<Span, string | number>,
    leaves: readonly Span[],
  ): Promise<readonly Span[]> {
    const fanOut = Math.max(this.candidate.ctx.tuning.catalogBlockRows >> 2, 2);
    let level = leaves;
    while (level.length > Math.min(TOP_SPANS, fanOut)) {
      level = await pMap(runsOf(level, fanOut), (children) => this.putNode(kind, shape, children), {
        concurrency: TREE_CONCURRENCY,
      });
    }
    return level;
  }
}
