import type { SaveTimes } from "../../features/transfer/save-times.ts";
import { timeIn } from "../../features/transfer/stamps.ts";
import { at, groupBy } from "../../kernel/common/collections.ts";
import type { Digest } from "../../kernel/common/digest.ts";
import type { RevisionNode } from "../../kernel/graft/revision-graph.ts";

/** By `index`, the longest chain of dependencies below each revision. They must come dependencies first. */
function depthsOf(revisions: readonly RevisionNode[]): Uint32Array {
  const depths = new Uint32Array(revisions.length);
  for (const { index, dependencies } of revisions) {
    depths[index] = dependencies.reduce((depth, need) => Math.max(depth, at(depths, need.index) + 1), 0);
  }
  return depths;
}

/**
 * For ids with several revisions, the place of each in its id's history. Save times tell it. Those that have none come
 * last, and after whatever they derive from.
 */
export function ranksOf(revisions: readonly RevisionNode[], times: SaveTimes | undefined): Map<Digest, number> {
  const ids = new Set<string>();
  const repeated = new Set<string>();
  for (const { id } of revisions) if (ids.size === ids.add(id).size) repeated.add(id);
  const ranks = new Map<Digest, number>();
  if (repeated.size === 0) return ranks;
  const depths = depthsOf(revisions);
  const placed = ({ digest, index }: RevisionNode): { digest: Digest; time: number; depth: number } => {
    const stamp = times?.stampOf(digest);
    return stamp
      ? { digest, time: timeIn(stamp).savedAt, depth: 0 }
      : { digest, time: Number.MAX_VALUE, depth: at(depths, index) };
  };
  const revised = revisions.filter(({ id }) => repeated.has(id));
  for (const siblings of groupBy(revised, ({ id }) => id).values()) {
    const inOrder = siblings
      .map(placed)
      .sort((a, b) => a.time - b.time || a.depth - b.depth || (a.digest < b.digest ? -1 : 1));
    for (const [rank, { digest }] of inOrder.entries()) ranks.set(digest, rank);
  }
  return ranks;
}
