import { sha256 } from "../../kernel/common/digest.ts";
import type { Reference } from "../../kernel/graft/reference.ts";
import { encodeRevision, type Revision } from "../../kernel/graft/revision.ts";
import type { Graph } from "../../storage/catalog/graph.ts";
import type { Handle, Handles } from "../../storage/journal/handles.ts";

// A person is stored as an ordinary revision under a reserved id, and all data about them depends on it. Erasing them
// is then an ordinary Forget of that revision. An alias is a record of the same kind that depends on the person's.

const SUBJECT_FORMAT = 1;
export const SUBJECT_PREFIX = "forgetgate/subject/";

/** What one identifier stands for. Its bytes follow from these fields alone, so its digest can be computed. */
export interface SubjectRecord {
  readonly id: string;
  /** 1 at first, and higher once the identifier has been erased, removed or unaliased. */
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
export function subjectIdOf(handles: Handles, spelling: string): string {
  return `${SUBJECT_PREFIX}${handles("subject", spelling)}`;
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
  // A merged person needs another in the graph, though not in their record.
  const digests = [person, undefined].map((each) => encodeSubject({ id: graph.name(row), admission: 1, person: each }));
  return digests.some(({ reference }) => reference.revision === graph.digest(row));
}

export function isSubjectRow(graph: Graph, row: number): boolean {
  return graph.kind(row) === "revision" && graph.names.startsWith(row, SUBJECT_PREFIX);
}
