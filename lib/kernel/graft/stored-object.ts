import { type Digest, sha256 } from "../common/digest.ts";
import { type Decision, parseDecision } from "./decision.ts";
import type { ObjectKind } from "./manifest.ts";
import { naming, refusal } from "./refusal.ts";
import { parseRevision, type RevisionLinks } from "./revision.ts";
import { parseSelection, type Selection } from "./selection.ts";

export type DocumentKind = Exclude<ObjectKind, "content">;

/** An object whose bytes are known to hash to the digest in its key. `size` is that of the object's own bytes. */
export type StoredObject = { readonly key: string; readonly size: number } & (
  | { readonly kind: "content" }
  | { readonly kind: "revisions"; readonly document: RevisionLinks }
  | { readonly kind: "selections"; readonly document: Selection }
  | { readonly kind: "decisions"; readonly document: Decision }
);

export type StoredRevision = StoredObject & { readonly kind: "revisions" };

export function assertNamedDigest(path: string, named: Digest, actual: Digest): void {
  if (actual !== named) throw refusal("digest_mismatch", path, "Its bytes do not hash to the digest in its name.");
}

export function assertHashesTo(path: string, named: Digest, bytes: Uint8Array): void {
  assertNamedDigest(path, named, sha256(bytes));
}

export function parseObject(kind: DocumentKind, key: string, bytes: Uint8Array): StoredObject {
  const size = bytes.length;
  return naming(`${kind}/${key}`, (): StoredObject => {
    if (kind === "revisions") return { kind, key, size, document: parseRevision(bytes) };
    if (kind === "selections") return { kind, key, size, document: parseSelection(bytes) };
    return { kind, key, size, document: parseDecision(bytes) };
  });
}
