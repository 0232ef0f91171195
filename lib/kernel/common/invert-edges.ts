/** Gives the nodes that have an edge to `node`, in the order of those edges. An unknown node has none. */
export type SourcesOf = (node: number) => Uint32Array;

const NONE = new Uint32Array(0);

/**
 * Indexes a graph's edges by their target, with a counting sort into two flat arrays. Edge `i` leads from `sources[i]`
 * to `targets[i]`. An edge whose source is `nodeCount` or more is left out.
 */
export function invertEdges(nodeCount: number, sources: Uint32Array, targets: Uint32Array): SourcesOf {
  const starts = new Uint32Array(nodeCount + 1);
  for (let edge = 0; edge < sources.length; edge++) {
    const target = targets[edge] as number;
    if ((sources[edge] as number) < nodeCount) starts[target] = (starts[target] as number) + 1;
  }
  for (let node = 1; node <= nodeCount; node++) starts[node] = (starts[node] as number) + (starts[node - 1] as number);
  // Each entry now marks the end of its node's range. Filling the range backwards moves the entry to its start.
  const sorted = new Uint32Array(starts[nodeCount] as number);
  for (let edge = sources.length - 1; edge >= 0; edge--) {
    const source = sources[edge] as number;
    if (source >= nodeCount) continue;
    const target = targets[edge] as number;
    const slot = (starts[target] as number) - 1;
    starts[target] = slot;
    sorted[slot] = source;
  }
  return (node) => (node < nodeCount ? sorted.subarray(starts[node], starts[node + 1]) : NONE);
}
