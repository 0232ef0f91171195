import pMap from "p-map";
import { at, groupBy, partitionPoint } from "../../kernel/common/collections.ts";
import { mapConcurrently } from "../../kernel/common/map-concurrently.ts";
import { unlessDamaged } from "../catalog/entry.ts";
import type { TreeSpan } from "./descriptor.ts";
import type { PinnedReader } from "./pinned-reader.ts";

// A tree of pinned spans, which is built once and then only loses or replaces leaves. It is never rebalanced, so a leaf
// stays under the same path, and two versions can be compared by looking only where they differ.

/** What a kind of tree is ordered by, and what a node's span says of its children. */
export interface TreeShape<Span extends TreeSpan, Position extends number | string> {
  positionOf(span: Span): Position;
  summarize(children: readonly Span[]): Omit<Span, keyof TreeSpan>;
}

export const TREE_CONCURRENCY = 16;

/** The last span that starts at or before a position, or else the first. */
export function spanAt<Span extends TreeSpan, Position extends number | string>(
  shape: TreeShape<Span, Position>,
  spans: readonly Span[],
  position: Position,
): Span | undefined {
  const after = partitionPoint(spans.length, (index) => shape.positionOf(at(spans, index)) <= position);
  return spans[Math.max(after - 1, 0)];
}

/** The leaves in which these positions would lie, each with its own. */
export async function findLeaves<Span extends TreeSpan, Position extends number | string>(
  reader: PinnedReader,
  shape: TreeShape<Span, Position>,
  spans: readonly Span[],
  positions: Iterable<Position>,
): Promise<[Span, Position[]][]> {
  const descend = async ([span, within]: [Span | undefined, Position[]]): Promise<[Span, Position[]][]> => {
    if (!span) return [];
    return span.height === 0 ? [[span, within]] : findLeaves(reader, shape, await reader.children(span), within);
  };
  const groups = groupBy(positions, (position) => spanAt(shape, spans, position));
  return (await mapConcurrently([...groups], descend, TREE_CONCURRENCY)).flat();
}

/** Every leaf's span, in order. A node that `onNode` answers with false, or that `onDamage` accepts, is left out. */
export async function allLeaves<Span extends TreeSpan>(
  reader: PinnedReader,
  spans: readonly Span[],
  visit: { onNode?(node: Span): boolean; onDamage?(node: Span): void } = {},
): Promise<Span[]> {
  const childrenOf = async (span: Span): Promise<Span[]> => {
    if (span.height === 0) return [span];
    if (visit.onNode?.(span) === false) return [];
    const children = await (visit.onDamage ? unlessDamaged(reader.children(span)) : reader.children(span));
    if (!children) visit.onDamage?.(span);
    return children ?? [];
  };
  let level = [...spans];
  while (level.some(({ height }) => height > 0))
    level = (await pMap(level, childrenOf, { concurrency: 2 * TREE_CONCURRENCY })).flat();
  return level;
}

/** The spans at the top of some trees, and how to read below them. */
export interface Forest<Span extends TreeSpan> {
  readonly spans: readonly Span[];
  children(node: Span): Promise<Span[]>;
}

/** The nodes and leaves that only one of two forests has. It reads no node that they share. */
export async function differences<Span extends TreeSpan>(
  forests: readonly [Forest<Span>, Forest<Span>],
  identityOf: (span: Span) => string,
): Promise<[Span[], Span[]]> {
  const nodes: [Span[], Span[]] = [[], []];
  let levels = forests.map(({ spans }) => spans);
  for (;;) {
    const identities = levels.map((spans) => new Set(spans.map(identityOf)));
    levels = levels.map((spans, side) => spans.filter((span) => !at(identities, 1 - side).has(identityOf(span))));
    const height = levels.flat().reduce((highest, span) => Math.max(highest, span.height), 0);
    if (height === 0) return [nodes[0].concat(at(levels, 0)), nodes[1].concat(at(levels, 1))];
    const descend = async (spans: readonly Span[], side: number): Promise<Span[]> => {
      const open = (span: Span): Span[] | Promise<Span[]> => {
        if (span.height < height) return [span];
        at(nodes, side).push(span);
        return at(forests, side).children(span);
      };
      return (await pMap(spans, open, { concurrency: TREE_CONCURRENCY })).flat();
    };
    levels = await Promise.all(levels.map(descend));
  }
}
