import { sum } from "../common/collections.ts";
import type { Digest } from "../common/digest.ts";
import { assertWithin, DEFAULT_GRAFT_LIMITS, type GraftLimits } from "./limits.ts";
import type { ManifestEntry } from "./manifest.ts";
import type { Reference } from "./reference.ts";
import { refusal } from "./refusal.ts";
import { type ContentNode, isClosure, RevisionGraph, type RevisionNode } from "./revision-graph.ts";
import type { Selection } from "./selection.ts";
import type { StoredObject, StoredRevision } from "./stored-object.ts";
import { type DecisionEntry, StreamCheck } from "./stream-check.ts";

interface TrackedContent extends ContentNode {
  present: boolean;
  /** The first revision that has it as its payload. */
  namedBy: Digest | undefined;
}

interface SelectionNode {
  readonly size: number;
  readonly roots: RevisionNode[];
  readonly artifacts: RevisionNode[];
}

type SelectionEntry = ManifestEntry & Pick<SelectionNode, "roots">;

/** What a certified store holds. Each list can be written out in its order, revisions first. */
export interface CertifiedObjects {
  readonly objectCount: number;
  readonly totalBytes: number;
  /** Dependencies first, with what derives from the same root adjacent. */
  readonly revisions: readonly RevisionNode[];
  readonly selections: readonly SelectionEntry[];
  readonly decisions: readonly DecisionEntry[];
  /** Every payload once, orphans included. */
  readonly content: readonly ContentNode[];
  readonly orphans: readonly ContentNode[];
}

/** The input of `buildManifest`. */
export function* entriesOf(inventory: CertifiedObjects): Generator<ManifestEntry> {
  for (const { digest, size } of inventory.content) yield { kind: "content", key: digest, size, digest };
  yield* inventory.decisions;
  for (const { digest, documentSize: size } of inventory.revisions)
    yield { kind: "revisions", key: digest, size, digest };
  yield* inventory.selections;
}

/**
 * Checks that a set of objects is a valid Graft store. It never sees their bytes, so hashing is the caller's part.
 * A refusal names the object and the cause, and comes from `add` when it is already certain.
 */
export class Certifier {
  readonly #limits: GraftLimits;
  readonly #content = new Map<Digest, TrackedContent>();
  readonly #graph = new RevisionGraph();
  readonly #selections = new Map<Digest, SelectionNode>();
  readonly #streams = new StreamCheck();
  #objectCount = 0;
  #totalBytes = 0;

  constructor(limits: Partial<GraftLimits> = {}) {
    this.#limits = { ...DEFAULT_GRAFT_LIMITS, ...limits };
  }

  /**
   * Takes objects in any order. False for one that was added before, which counts once. A revision's
   * node keeps `bytes`.
   */
  add(object: StoredObject, bytes?: Buffer): boolean {
    const path = `${object.kind}/${object.key}`;
    if (!this.#addByKind(object, path, bytes)) return false;
    this.#objectCount += 1;
    this.#totalBytes += object.size;
    assertWithin(this.#limits, "maxObjects", this.#objectCount, path);
    assertWithin(this.#limits, "maxTotalBytes", this.#totalBytes, path);
    return true;
  }

  /** The size of a payload according to the objects added so far. */
  contentSize(digest: Digest): number | undefined {
    return this.#content.get(digest)?.size;
  }

  finish(): CertifiedObjects {
    const content = [...this.#content.values()];
    for (const { present, namedBy, digest } of content) {
      if (!present)
        throw refusal("missing_object", `revisions/${namedBy}`, `Its payload, content/${digest}, is absent.`);
    }
    return {
      objectCount: this.#objectCount,
      totalBytes: this.#totalBytes,
      revisions: this.#graph.finish(),
      selections: Array.from(this.#selections, ([digest, selection]) => this.#checkSelection(digest, selection)),
      decisions: this.#streams.finish((digest) => this.#selections.has(digest), this.#limits),
      content,
      orphans: content.filter(({ namedBy }) => namedBy === undefined),
    };
  }

  #addByKind(object: StoredObject, path: string, bytes: Buffer | undefined): boolean {
    switch (object.kind) {
      case "content":
        return this.#addContent(object.key, object.size, path);
      case "revisions":
        return this.#addRevision(object, path, bytes);
      case "selections":
        return this.#addSelection(object.key, object.size, object.document, path);
      case "decisions":
        return this.#streams.add(object.key, object.size, object.document);
    }
  }

  #contentOf(digest: Digest, size: number, path: string): TrackedContent {
    let content = this.#content.get(digest);
    if (!content) {
      content = { digest, size, present: false, namedBy: undefined };
      this.#content.set(digest, content);
    }
    if (content.size !== size) {
      const other = content.present ? "the content itself" : `revisions/${content.namedBy}`;
      throw refusal(
        "size_mismatch",
        path,
        `It gives content/${digest} ${size} bytes, but ${other} gives ${content.size}.`,
      );
    }
    return content;
  }

  #addContent(digest: Digest, size: number, path: string): boolean {
    assertWithin(this.#limits, "maxPayloadBytes", size, path);
    const content = this.#contentOf(digest, size, path);
    if (content.present) return false;
    content.present = true;
    return true;
  }

  #addRevision(revision: StoredRevision, path: string, bytes: Buffer | undefined): boolean {
    assertWithin(this.#limits, "maxRevisionBytes", revision.size, path);
    const content = this.#contentOf(revision.document.payload, revision.document.size, path);
    content.namedBy ??= revision.key;
    return this.#graph.add(revision, content, bytes);
  }

  #addSelection(digest: Digest, size: number, { roots, artifacts }: Selection, path: string): boolean {
    if (this.#selections.has(digest)) return false;
    assertWithin(this.#limits, "maxMetadataBytes", size, path);
    const refer = (reference: Reference): RevisionNode => this.#graph.refer(reference, path);
    this.#selections.set(digest, { size, roots: roots.map(refer), artifacts: artifacts.map(refer) });
    return true;
  }

  #checkSelection(digest: Digest, { size, roots, artifacts }: SelectionNode): SelectionEntry {
    const path = `selections/${digest}`;
    if (!isClosure(roots, artifacts)) {
      throw refusal("invalid_selection", path, "Its artifacts are not the breadth-first closure of its roots.");
    }
    const payloadBytes = sum(artifacts, ({ content }) => content.size);
    assertWithin(this.#limits, "maxClosureBytes", payloadBytes, path);
    return { kind: "selections", key: digest, size, digest, roots };
  }
}
