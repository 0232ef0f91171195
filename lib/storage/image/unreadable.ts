import type { Graph } from "../catalog/graph.ts";
import type { Handle } from "../journal/handles.ts";
import { hasPoolKind } from "../layout.ts";
import { batchFilter } from "./batch-keys.ts";
import { isConditionalKey } from "./tail.ts";

// An object is opaque when it still has bytes, but nothing says which records they are. Only its key gives any clue.

/** The name handle of every stub that keeps an opaque object. Its name is the key that the object had. */
export const OPAQUE: Handle = "0".repeat(32);

/** The name handle of every stub for a tail object that was deleted while a hold may have covered it. */
export const VANISHED: Handle = `${"0".repeat(31)}1`;

export const opaqueRows = (graph: Graph): number[] => graph.byName.all(OPAQUE);

/** The stubs that stand for a whole object, and not for a record. */
export const objectStubs = (graph: Graph): number[] => graph.rowsNamed([OPAQUE, VANISHED]);

export const isTailKey = (key: string): boolean => /^images\/[^/]+\/[^/]+\/tail\//.test(key);
export const isCatalogKey = (key: string): boolean =>
  /^images\/[^/]+\/[^/]+\/base\/(catalog\/|descriptor)/.test(key) || hasPoolKind(key, "leaf", "node", "tableNode");
export const isBatchKey = (key: string): boolean => /^images\/[^/]+\/[^/]+\/tail\/batches\//.test(key);

const SINGLE = /^images\/[^/]+\/[^/]+\/tail\/(revisions|selections|decisions)\/([0-9a-f]{32})(?:\/([0-9a-f]+))?/;

/** The row of the one record that a tail object holds, if its key names one and the graph has it. */
export function rowAtKey(graph: Graph, key: string): number | undefined {
  const [, folder, first = "", second = ""] = SINGLE.exec(key) ?? [];
  if (folder === "decisions")
    return graph.byName.all(first).find((row) => graph.entry(row).sequence === Number(second));
  return folder === undefined ? undefined : graph.byHandle.first(folder === "revisions" ? second : first);
}

/** The handle of the id, if the key is that of one revision. */
export function idAtKey(key: string): Handle | undefined {
  const [, folder, first] = SINGLE.exec(key) ?? [];
  return folder === "revisions" ? first : undefined;
}

/** Whether the object may hold a record of this id or stream. False only if the key rules that out. */
export function mayHoldName(key: string, name: Handle): boolean {
  if (isBatchKey(key)) return batchFilter(key)(name);
  const [, folder, first] = SINGLE.exec(key) ?? [];
  return folder === undefined || first === name;
}

export function mayHoldRevisions(key: string): boolean {
  return (SINGLE.exec(key)?.[1] ?? "revisions") === "revisions";
}

/** Whether the key names one of these revisions. A key that names no record gives `otherwise`. */
export function mayHoldRecord(key: string, revisions: ReadonlySet<Handle>, otherwise: boolean): boolean {
  const [, folder, , second = ""] = SINGLE.exec(key) ?? [];
  return folder === undefined || isConditionalKey(key) ? otherwise : revisions.has(second);
}
