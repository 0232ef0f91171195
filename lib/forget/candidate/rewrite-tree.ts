import pMap from "p-map";
import { groupBy } from "../../kernel/common/collections.ts";
import type { PinnedObject, TreeSpan } from "../../storage/base/descriptor.ts";
import type { PinnedReader } from "../../storage/base/pinned-reader.ts";
import type { TreeShape } from "../../storage/base/span-tree.ts";
import { spanAt, TREE_CONCURRENCY } from "../../storage/base/span-tree.ts";
import { unlessDamaged } from "../../storage/catalog/entry.ts";
import type { PoolKind } from "../../storage/layout.ts";
import type { PoolWriter } from "./pool-writer.ts";

/** For a backup, which must have its own copy of everything: where such copies come from. */
export interface TreeMirror {
  /** Reads the earlier backup, whose copies can be used again. */
  readonly earlier: PinnedReader;
  /** Whether each copy that is used again must be read, so that no branch can be taken over unseen. */
  readonly readsAll: boolean;
  /** The backup's copy of a live object that is not a node. It may be among `twins`. */
  copyOf<Copied extends PinnedObject>(object: Copied, twins: readonly PinnedObject[]): Promise<Copied>;
}

export interface TreeRewrite<Span extends TreeSpan, Position extends string | number> {
  readonly shape: TreeShape<Span, Position>;
  readonly nodeKind: PoolKind;
  readonly source: PinnedReader;
  readonly pool: PoolWriter;
  /** The leaf that takes the place of one, given the positions in it that change. Nothing if it is left empty. */
  changeLeaf(span: Span, positions: Position[]): Promise<Span | undefined>;
  readonly mirror?: TreeMirror | undefined;
}

/**
 * A tree with changes at some positions. It writes the changed leaves and the nodes above them, and shares the rest.
 * With a mirror it copies the rest instead, unless `twins`, the same place in the earlier backup's tree, has a copy.
 */
export async function rewriteTree<Span extends TreeSpan, Position extends string | number>(
  job: TreeRewrite<Span, Position>,
  spans: readonly Span[],
  positions: Iterable<Position>,
  twins: readonly Span[] = [],
): Promise<Span[]> {
  const { shape, mirror } = job;
  const changes = groupBy(positions, (position) => spanAt(shape, spans, position));
  const rewrite = async (span: Span): Promise<Span | undefined> => {
    const changed = changes.get(span);
    if (!changed && !mirror) return span;
    const twin = spanAt(shape, twins, shape.positionOf(span));
    if (!changed && twin?.origin === span.key && !mirror?.readsAll) return twin;
    if (span.height === 0) return changed ? job.changeLeaf(span, changed) : mirror?.copyOf(span, twin ? [twin] : []);
    const [children, twinChildren] = await Promise.all([
      job.source.children(span),
      mirror && twin?.height === span.height ? unlessDamaged(mirror.earlier.children(twin)) : undefined,
    ]);
    const rewritten = await rewriteTree(job, children, changed ?? [], twinChildren);
    if (rewritten.length === 0) return undefined;
    return { ...(await job.pool.putNode(job.nodeKind, shape, rewritten)), origin: changed ? undefined : span.key };
  };
  return (await pMap(spans, rewrite, { concurrency: TREE_CONCURRENCY })).filter((span) => span !== undefined);
}
