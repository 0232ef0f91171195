import { type Digest, sha256 } from "../../kernel/common/digest.ts";
import { type Decision, parseDecision } from "../../kernel/graft/decision.ts";
import { NO_BYTES } from "../../kernel/graft/record.ts";
import type { Reference } from "../../kernel/graft/reference.ts";
import { parseRevision, type Revision } from "../../kernel/graft/revision.ts";
import { parseSelection } from "../../kernel/graft/selection.ts";
import type { Handle, Handles } from "../journal/handles.ts";
import type { Entry, Located } from "./entry.ts";
import type { ConditionalPosition } from "./save-order.ts";

export interface TailEntry extends Entry {
  /** What must be in the store for this record to be valid. */
  readonly needs: readonly Handle[];
  readonly upload?: string | undefined;
  /** Only of a conditional save. */
  readonly position?: ConditionalPosition | undefined;
}

/** A record on its way into a tail. */
export interface Draft {
  readonly entry: TailEntry;
  readonly document: Uint8Array;
  /** Empty if there is none, or it is external. */
  readonly payload: Uint8Array;
  /** Of a revision: the references behind its `needs`. */
  readonly dependencies?: readonly Reference[] | undefined;
}

/** The bytes themselves, or the name of an upload in the same image that holds them. */
export type DraftPayload = Uint8Array | { readonly upload: string };

const NO_DIGEST: Digest = "0".repeat(64);

type DraftFields = Pick<TailEntry, "kind" | "name" | "nameHandle" | "digest" | "handle" | "needs" | "savedAt"> &
  Partial<Pick<Entry, "content" | "size" | "sequence">>;

function draft(
  particulars: DraftFields,
  document: Uint8Array,
  payload: DraftPayload = NO_BYTES,
  dependencies?: readonly Reference[],
): Draft {
  const inline = payload instanceof Uint8Array;
  const entry: TailEntry = {
    kind: particulars.kind,
    name: particulars.name,
    nameHandle: particulars.nameHandle,
    digest: particulars.digest,
    handle: particulars.handle,
    content: particulars.content ?? NO_DIGEST,
    size: particulars.size ?? 0,
    documentSize: document.length,
    external: !inline,
    sequence: particulars.sequence ?? 0,
    savedAt: particulars.savedAt,
    needs: particulars.needs,
    upload: inline ? undefined : payload.upload,
  };
  return { entry, document, payload: inline ? payload : NO_BYTES, dependencies };
}

const handlesOf = (handles: Handles, references: readonly Reference[]): Handle[] =>
  references.map(({ revision }) => handles("object", revision));

export function revisionDraft(
  handles: Handles,
  revision: Revision,
  document: Uint8Array,
  payload: DraftPayload,
  savedAt: number,
  clockSecond = 0,
  digest: Digest = sha256(document),
): Draft {
  const particulars: DraftFields = {
    kind: "revision",
    name: revision.id,
    nameHandle: handles("id", revision.id),
    digest,
    handle: handles("object", digest),
    content: revision.payload,
    size: revision.size,
    needs: handlesOf(handles, revision.dependencies),
    sequence: clockSecond,
    savedAt,
  };
  return draft(particulars, document, payload, revision.dependencies);
}

/** A selection needs its roots alone: whatever removes one of its artifacts removes a root too. */
export function selectionDraft(
  handles: Handles,
  roots: readonly Reference[],
  document: Uint8Array,
  savedAt: number,
): Draft {
  const digest = sha256(document);
  const handle = handles("object", digest);
  const needs = handlesOf(handles, roots);
  return draft({ kind: "selection", name: digest, nameHandle: handle, digest, handle, needs, savedAt }, document);
}

export function decisionDraft(handles: Handles, decision: Decision, document: Uint8Array, savedAt: number): Draft {
  const prerequisites = decision.previous === null ? [decision.selection] : [decision.selection, decision.previous];
  const particulars: DraftFields = {
    kind: "decision",
    name: decision.stream,
    nameHandle: handles("stream", decision.stream),
    digest: decision.id,
    handle: handles("object", decision.id),
    content: sha256(decision.key),
    sequence: decision.sequence,
    needs: prerequisites.map((digest) => handles("object", digest)),
    savedAt,
  };
  return draft(particulars, document);
}

/** From stored bytes, which are parsed but never encoded again. */
export function documentDraft(
  handles: Handles,
  kind: "revision" | "selection" | "decision",
  document: Uint8Array,
  payload: DraftPayload,
  savedAt: number,
): Draft {
  if (kind === "revision") return revisionDraft(handles, parseRevision(document), document, payload, savedAt);
  if (kind === "selection") return selectionDraft(handles, parseSelection(document).roots, document, savedAt);
  return decisionDraft(handles, parseDecision(document), document, savedAt);
}

export function orphanDraft(
  handles: Handles,
  { digest, size }: { readonly digest: Digest; readonly size: number },
  payload: DraftPayload,
  savedAt: number,
): Draft {
  const handle = handles("content", digest);
  const identity = { kind: "content", name: digest, nameHandle: handle, digest, handle } as const;
  return draft({ ...identity, content: digest, size, needs: [], savedAt }, NO_BYTES, payload);
}

/** `name` is the key of the unreadable object, or a description. */
export function lostEntry(handle: Handle, name: string): TailEntry {
  const identity = { kind: "lost", name, nameHandle: handle, digest: NO_DIGEST, handle } as const;
  return draft({ ...identity, needs: [], savedAt: 0 }, NO_BYTES).entry;
}

export interface TailRecord extends TailEntry, Located {
  /** The record itself, when it arrived with the head. Not yet verified. */
  readonly bytes?: Buffer | undefined;
}
