import { isBookkeeping, namelessRows } from "../subjects/nameless.ts";
import type { Graph } from "./graph.ts";

// A stub is the catalog row of a record that is lost. It keeps the record's place in the graph, so that what derives
// from it stays valid, and a Forget still reaches both.

export function stubRows(graph: Graph): number[] {
  return graph.rowsWhere((row) => graph.isStub(row));
}

/**
 * Intact revisions that derive from a stub of unknown ancestry, or from a person who came in without a name. Erasing
 * a person cannot tell whether they are theirs.
 */
export function unattributedRows(graph: Graph): number[] {
  const derived = graph.cascade([...graph.rowsWhere((row) => graph.hasLostEdges(row)), ...namelessRows(graph)]);
  return [...derived.keys()].filter(
    (row) => graph.kind(row) === "revision" && !graph.isStub(row) && !isBookkeeping(graph, row),
  );
}

/** Stubs and all that needs one. A Graft folder cannot hold them, and part of a stream would show an old head. */
export function unexportableRows(graph: Graph): number[] {
  return [...graph.cascade(stubRows(graph)).keys()];
}
