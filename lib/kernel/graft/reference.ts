import { type Digest, isDigest } from "../common/digest.ts";
import type { Inferred } from "../common/inferred.ts";
import { invalid } from "../errors/errors.ts";
import type * as schemas from "./schemas.ts";
import { assertText } from "./text.ts";

export type Reference = Inferred<typeof schemas.bareReference>;

export function assertDigest(value: unknown, field: string): asserts value is Digest {
  if (typeof value !== "string" || !isDigest(value)) {
    throw invalid("invalid_digest", `The ${field} must be a SHA-256 digest: 64 lowercase hex digits.`);
  }
}

/** Further fields, such as a store and a generation, are allowed. */
export function assertReference(value: unknown): asserts value is Reference {
  if (typeof value !== "object" || value === null) {
    throw invalid("invalid_reference", "A reference must be an object with an id and a revision.");
  }
  const { id, revision } = value as Partial<Reference>;
  assertText(id, "id of a reference");
  assertDigest(revision, "revision of a reference");
}

/** Equal exactly for equal references, because a digest has a fixed length. */
export function referenceKey({ id, revision }: Reference): string {
  return revision + id;
}

/** Validates a list and keeps each first occurrence, with only the two fields of a reference. */
export function dedupeReferences(list: readonly Reference[]): Reference[] {
  if (!Array.isArray(list)) throw invalid("invalid_reference", "References must be given as a list.");
  const bare = Array.from(list, (reference): Reference => {
    assertReference(reference);
    return { id: reference.id, revision: reference.revision };
  });
  return bare.length < 2 ? bare : [...new Map(bare.map((each) => [referenceKey(each), each])).values()];
}
