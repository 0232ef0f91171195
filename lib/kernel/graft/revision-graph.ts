import type { Digest } from "../common/digest.ts";
import { derivationOrder } from "./derivation-order.ts";
import type { Reference } from "./reference.ts";
import { refusal } from "./refusal.ts";
import type { StoredRevision } from "./stored-object.ts";

export interface ContentNode {
  readonly digest: Digest;
  readonly size: number;
}

export interface RevisionNode {
  readonly index: number;
  readonly digest: Digest;
  readonly id: string;
  /** The object that first referred to it, until the revision itself is seen. */
  wantedBy: string | undefined;
  documentSize: number;
  /** Its own bytes, if whoever added it wanted them kept. */
  bytes: Buffer | undefined;
  content: ContentNode;
  dependencies: readonly RevisionNode[];
}

const UNSEEN: ContentNode = { digest: "", size: 0 };
const NO_DEPENDENCIES: readonly RevisionNode[] = [];

/** One small node for each revision, however many objects refer to it and in whatever order they come. */
export class RevisionGraph {
  readonly #nodes = new Map<Digest, RevisionNode>();

  /** The node for a reference that the object at `path` holds. */
  refer({ id, revision }: Reference, path: string): RevisionNode {
    let node = this.#nodes.get(revision);
    if (!node) {
      const index = this.#nodes.size;
      node = {
        index,
        digest: revision,
        id,
        wantedBy: path,
        documentSize: 0,
        bytes: undefined,
        content: UNSEEN,
        dependencies: NO_DEPENDENCIES,
      };
      this.#nodes.set(revision, node);
    }
    if (node.id !== id) {
      const other = node.wantedBy ?? "that revision itself";
      throw refusal("id_mismatch", path, `It disagrees with ${other} about the id of revisions/${revision}.`);
    }
    return node;
  }

  /** False if it was added before. */
  add({ key: digest, size, document: revision }: StoredRevision, content: ContentNode, bytes?: Buffer): boolean {
    const path = `revisions/${digest}`;
    const node = this.refer({ id: revision.id, revision: digest }, path);
    if (node.wantedBy === undefined) return false;
    node.wantedBy = undefined;
    node.bytes = bytes;
    node.documentSize = size;
    node.content = content;
    if (revision.dependencies.length > 0)
      node.dependencies = revision.dependencies.map((each) => this.refer(each, path));
    return true;
  }

  /** Every revision in derivation order. Throws if one is referred to but absent, or if there is a cycle. */
  finish(): RevisionNode[] {
    const nodes = [...this.#nodes.values()];
    for (const { wantedBy, digest } of nodes) {
      if (wantedBy) throw refusal("missing_object", wantedBy, `It refers to revisions/${digest}, which is absent.`);
    }
    const ordered = derivationOrder(nodes);
    if (ordered.length === nodes.length) return ordered;
    const placed = new Set(ordered);
    const stuck = nodes.find((node) => !placed.has(node));
    throw refusal("cycle", `revisions/${stuck?.digest}`, "Its dependencies lead into a cycle.");
  }
}

/** Whether `artifacts` is exactly the breadth-first closure of `roots`. Stops at the first difference. */
export function isClosure(roots: readonly RevisionNode[], artifacts: readonly RevisionNode[]): boolean {
  const queued = new Set<RevisionNode>();
  const comesNext = (node: RevisionNode): boolean => {
    if (queued.has(node)) return true;
    queued.add(node);
    return artifacts[queued.size - 1] === node;
  };
  if (!roots.every(comesNext)) return false;
  for (const node of queued) if (!node.dependencies.every(comesNext)) return false;
  return queued.size === artifacts.length;
}
