import { sha256 } from "../../kernel/common/digest.ts";
import type { Reference } from "../../kernel/graft/reference.ts";
import { encodeRevision } from "../../kernel/graft/revision.ts";
import type { Graph } from "../../storage/catalog/graph.ts";
import { isAttributionRow } from "./attribution-record.ts";
import { isSubjectRow, SUBJECT_PREFIX } from "./record.ts";

// A person's record that was imported from another store has an id made with that store's key, so no identifier finds
// it here. It must be kept, because the digests of all their data depend on it. A marker record that depends on it
// flags it as nameless.

const MARKER_FORMAT = 1;
export const MARKER_PREFIX = "forgetgate/nameless/";

/** Whether a revision is a person's own record. An alias has the same kind of id, but depends on its person. */
export function isPersonRecord(id: string, dependencies: readonly unknown[]): boolean {
  return id.startsWith(SUBJECT_PREFIX) && dependencies.length === 0;
}

export function markerFor(person: Reference): {
  readonly id: string;
  readonly document: Buffer;
  readonly payload: Buffer;
} {
  const id = MARKER_PREFIX + person.revision;
  const payload = Buffer.from(JSON.stringify({ format: MARKER_FORMAT, id }));
  const content = { payload: sha256(payload), size: payload.length, mediaType: "application/json" };
  return { id, document: encodeRevision({ id, ...content, dependencies: [person] }), payload };
}

export const isMarker = (graph: Graph, row: number): boolean =>
  graph.names.startsWith(row, MARKER_PREFIX) && graph.kind(row) === "revision";

/** A person's record, an alias, an attribution or a marker, as opposed to anyone's data. */
export const isBookkeeping = (graph: Graph, row: number): boolean =>
  isSubjectRow(graph, row) || isAttributionRow(graph, row) || isMarker(graph, row);

/** The records of the people who came in without their names. */
export function namelessRows(graph: Graph): number[] {
  return graph.rowsWhere((row) => isMarker(graph, row)).flatMap((marker) => graph.needs(marker));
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
