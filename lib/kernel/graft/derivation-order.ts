import { sum } from "../common/collections.ts";
import { invertEdges, type SourcesOf } from "../common/invert-edges.ts";

export interface Derived {
  /** The node's position in the list of all nodes. */
  readonly index: number;
  readonly dependencies: readonly Derived[];
}

/** For each node, the nodes that depend on it, last first. */
function dependentsIn(nodes: readonly Derived[]): SourcesOf {
  let edge = sum(nodes, ({ dependencies }) => dependencies.length);
  const [sources, targets] = [new Uint32Array(edge), new Uint32Array(edge)];
  for (const node of nodes) {
    for (const { index } of node.dependencies) {
      sources[--edge] = node.index;
      targets[edge] = index;
    }
  }
  return invertEdges(nodes.length, sources, targets);
}

/** Depth-first from the last root, taking each node as soon as all its dependencies are out. */
function descend(nodes: readonly Derived[], roots: number[], dependentsOf: SourcesOf): number[] {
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
  const dependentsOf = dependentsIn(nodes);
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
