import fc from "fast-check";
import { expect, it } from "vitest";
import { invertEdges } from "../../../lib/kernel/common/invert-edges.ts";

it("gives each node's sources in edge order, without edges from beyond the graph", () => {
  const nodeCount = 6;
  fc.assert(
    fc.property(fc.array(fc.tuple(fc.nat(nodeCount), fc.nat(nodeCount - 1))), (edges) => {
      const [sources, targets] = [Uint32Array.from(edges, ([from]) => from), Uint32Array.from(edges, ([, to]) => to)];
      const sourcesOf = invertEdges(nodeCount, sources, targets);
      for (let node = 0; node <= nodeCount + 1; node++) {
        const expected = edges.filter(([from, to]) => to === node && from < nodeCount).map(([from]) => from);
        expect([...sourcesOf(node)]).toEqual(expected);
      }
    }),
  );
});
