import { sha256 } from "../core/digest.ts";
import type { Reference } from "../graft/reference.ts";
import { encodeRevision, type Revision } from "../graft/revision.ts";
import type { Graph } from "../image/graph.ts";
import type { Handle, Handles } from "../journal/handles.ts";
import { normalizeIdentifier } from "./identifier.ts";

const SUBJECT_FORMAT = 1;
export const SUBJECT_PREFIX = "forgetgate/subject/";

/** What one identifier stands for. Its bytes follow from these fields alone, so its digest can be computed. */
export interface SubjectRecord {
  readonly id: string;
  /** 1 at first, and higher after each readmission. */
  readonly admission: number;
  /** Set for an alias: the person, on whom it depends. */
  readonly person?: Reference | undefined;
}

export interface EncodedSubject {
  readonly reference: Reference;
  readonly revision: Revision;
  readonly document: Buffer;
  readonly payload: Buffer;
}

/** An identifier has the same id as a person and as an alias, so that one look tells which it is. */
export function subjectId(handles: Handles, identifier: string): string {
  return `${SUBJECT_PREFIX}${handles("subject", normalizeIdentifier(identifier))}`;
}

/** How roots, holds, tombstones and the register name an identifier. */
export function subjectHandle(handles: Handles, identifier: string): Handle {
  return handles("id", subjectId(handles, identifier));
}

export function encodeSubject({ id, admission, person }: SubjectRecord): EncodedSubject {
  // The id keeps two people from sharing a payload.
  const payload = Buffer.from(JSON.stringify({ format: SUBJECT_FORMAT, id, admission }));
  const dependencies = person ? [person] : [];
  const revision = { id, payload: sha256(payload), size: payload.length, mediaType: "application/json", dependencies };
  const document = encodeRevision(revision);
  return { reference: { id, revision: sha256(document) }, revision, document, payload };
}

export function revisionHandle(handles: Handles, record: SubjectRecord): Handle {
  return handles("object", encodeSubject(record).reference.revision);
}

export const isSubjectId = (id: string): boolean => id.startsWith(SUBJECT_PREFIX);

/** Whether a row is the record that an identifier got before any erasure. */
export function isFirstAdmission(graph: Graph, row: number): boolean {
  const [person] = graph.needs(row).map((need) => ({ id: graph.name(need), revision: graph.digest(need) }));
  return encodeSubject({ id: graph.name(row), admission: 1, person }).reference.revision === graph.digest(row);
}

export function isSubjectRow(graph: Graph, row: number): boolean {
  return graph.kind(row) === "revision" && graph.names.startsWith(row, SUBJECT_PREFIX);
}

/** What holds a row. An alias stays with its person, so that a request can find them again. */
export function holdOf(graph: Graph, held: ReadonlyMap<number, string>, row: number): string | undefined {
  return held.get(row) ?? (isSubjectRow(graph, row) ? held.get(graph.needs(row)[0] ?? row) : undefined);
}

/** The rows of these identifiers, and of the people whose aliases they are. */
export function personRows(graph: Graph, subjects: readonly Handle[]): number[] {
  return [...graph.closure(graph.rowsNamed(subjects))];
}
