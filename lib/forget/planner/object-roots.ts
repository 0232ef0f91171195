import type { Inventory } from "../../storage/catalog/inventory.ts";
import {
  idAtKey,
  mayHoldName,
  mayHoldRecord,
  mayHoldRevisions,
  objectStubs,
  opaqueRows,
} from "../../storage/image/unreadable.ts";
import type { StoredRoots } from "../requests/roots.ts";
import { rowsUnderPrefixes } from "./prefix-roots.ts";

/**
 * The stubs of unreadable or deleted objects in which one of these roots may lie. A Forget must not end while such an
 * object keeps the root's bytes, or hides that a backup still has them.
 */
export function objectRoots(graph: Inventory, roots: StoredRoots): number[] {
  const { objects, names, prefixes = [], subjects = [], saved } = roots;
  const stubs = objectStubs(graph);
  if (stubs.length === 0) return stubs;
  const wanted = new Set(objects);
  const missesSome = objects.some((handle) => graph.byHandle.first(handle) === undefined);
  const underPrefix = new Set(rowsUnderPrefixes(graph, prefixes).map((row) => graph.nameHandle(row)));
  // A key gives at most the handle of an id. That rules a prefix out only if another revision shows the id itself.
  const mayHavePrefix = (key: string): boolean => {
    const id = idAtKey(key);
    if (id === undefined) return mayHoldRevisions(key);
    return underPrefix.has(id) || !graph.byName.all(id).some((row) => graph.kind(row) === "revision");
  };
  const mayHoldRoot = (key: string): boolean =>
    names.some((name) => mayHoldName(key, name)) ||
    mayHoldRecord(key, wanted, missesSome) ||
    (prefixes.length > 0 && mayHavePrefix(key)) ||
    (saved !== undefined && mayHoldRevisions(key));
  // An object whose records cannot be told may be about anyone.
  return [...(subjects.length > 0 ? opaqueRows(graph) : []), ...stubs.filter((row) => mayHoldRoot(graph.name(row)))];
}
