export interface Derived {
  /** The node's position in the list of all nodes. */
  readonly index: number;
  readonly dependencies: readonly Derived[];
}

/** For each node, the nodes that depend on it, in two flat arrays. */
function invert(nodes: readonly Derived[]): (node: number) => Uint32Array {
  const starts = new Uint32Array(nodes.length + 1);
  for (const { dependencies } of nodes) {
    for (const { index } of dependencies) starts[index] = (starts[index] as number) + 1;
  }
  for (let node = 1; node <= nodes.length; node++)
    starts[node] = (starts[node] as number) + (starts[node - 1] as number);
  // Each entry now marks the end of its range, and filling backwards leaves it at the start.
  const dependents = new Uint32Array(starts[nodes.length] as number);
  for (const node of nodes) {
    for (const { index } of node.dependencies) {
      const slot = (starts[index] as number) - 1;
      starts[index] = slot;
      dependents[slot] = node.index;
    }
  }
  return (node) => dependents.subarray(starts[node], starts[node + 1]);
}

/** Depth-first from the last root, taking each node as soon as all its dependencies are out. */
function descend(nodes: readonly Derived[], roots: number[], dependentsOf: (node: number) => Uint32Array): number[] {
  const waiting = nodes.map(({ dependencies }) => dependencies.length);
  const ready = [...roots];
  const order: number[] = [];
  for (let node = ready.pop(); node !== undefined; node = ready.pop()) {
    order.push(node);
    for (const dependent of dependentsOf(node)) {
      const left = (waiting[dependent] as number) - 1;
      waiting[dependent] = left;
      if (left === 0) ready.push(dependent);
    }
  }
  return order;
}

/**
 * Dependencies before their dependents, with what derives from one root adjacent. Nodes on or behind a cycle are
 * left out. Widely shared roots go first, so that a template which everyone uses holds back nobody's data.
 */
export function derivationOrder<Node extends Derived>(nodes: readonly Node[]): Node[] {
  const dependentsOf = invert(nodes);
  const roots = nodes.filter(({ dependencies }) => dependencies.length === 0).map(({ index }) => index);
  const widestFanOut = new Uint32Array(nodes.length);
  const firstDependent = new Uint32Array(nodes.length);
  for (const node of descend(nodes, roots, dependentsOf).reverse()) {
    const dependents = dependentsOf(node);
    widestFanOut[node] = dependents.reduce(
      (most, next) => Math.max(most, widestFanOut[next] as number),
      dependents.length,
    );
    firstDependent[node] = dependents[0] ?? 0;
  }
  const by = (values: Uint32Array, a: number, b: number): number => (values[a] as number) - (values[b] as number);
  // The tie-break keeps together the roots that feed the same revision.
  roots.sort((a, b) => by(widestFanOut, a, b) || by(firstDependent, a, b));
  return descend(nodes, roots, dependentsOf).map((index) => nodes[index] as Node);
}
