import type { Graph } from "./graph.ts";

// A stub is the catalog row of a record that is lost. It keeps the record's place in the graph, so that what derives
// from it stays valid, and a Forget still reaches both.

export function stubRows(graph: Graph): number[] {
  return graph.rowsWhere((row) => graph.isStub(row));
}

/** Stubs and all that needs one. A Graft folder cannot hold them, and part of a stream would show an old head. */
export function unexportableRows(graph: Graph): number[] {
  return [...graph.cascade(stubRows(graph)).keys()];
}

export const KNOWN_LOSS_REMEDY = "Restore a copy that has them, save the same revisions again, or forget them.";
