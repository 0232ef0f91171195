import type { Graph } from "./graph.ts";

// A stub is the catalog row of a record that is lost. It keeps the record's place in the graph, so that what derives
// from it stays valid, and a Forget still reaches both.

export function stubRows(graph: Graph): number[] {
  return graph.rowsWhere((row) => graph.isStub(row));
}

/** Intact revisions that derive from a stub of unknown ancestry. Erasing a person cannot tell whether they are theirs. */
export function unattributedRows(graph: Graph): number[] {
  const derived = graph.cascade(graph.rowsWhere((row) => graph.hasLostEdges(row)));
  return [...derived.keys()].filter((row) => graph.kind(row) === "revision" && !graph.isStub(row));
}

/** Stubs and all that needs one. A Graft folder has no way to hold them. */
export function unexportableRows(graph: Graph): number[] {
  return [...graph.cascade(stubRows(graph), { wholeStreams: false }).keys()];
}
