import type { Graph } from "../../storage/catalog/graph.ts";
import {
  mayHoldName,
  mayHoldRecord,
  mayHoldRevisions,
  objectStubs,
  opaqueRows,
} from "../../storage/image/unreadable.ts";
import type { StoredRoots } from "../requests/roots.ts";

/**
 * The stubs of unreadable or deleted objects in which one of these roots may lie. A Forget must not end while such an
 * object keeps the root's bytes, or hides that a backup still has them.
 */
export function objectRoots(graph: Graph, { objects, names, subjects = [], saved }: StoredRoots): number[] {
  const stubs = objectStubs(graph);
  if (stubs.length === 0) return stubs;
  const wanted = new Set(objects);
  const missesSome = objects.some((handle) => graph.byHandle.first(handle) === undefined);
  const mayHoldRoot = (key: string): boolean =>
    names.some((name) => mayHoldName(key, name)) ||
    mayHoldRecord(key, wanted, missesSome) ||
    (saved !== undefined && mayHoldRevisions(key));
  // An object whose records cannot be told may be about anyone.
  return [...(subjects.length > 0 ? opaqueRows(graph) : []), ...stubs.filter((row) => mayHoldRoot(graph.name(row)))];
}
