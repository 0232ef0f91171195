import type { Inferred } from "../../kernel/common/inferred.ts";
import { invalid } from "../../kernel/errors/errors.ts";
import type * as schemas from "../../store/access/schemas.ts";

/** What an application keeps. It can be read for as long as its generation lasts, and rebound afterwards. */
export type Reference = Inferred<typeof schemas.reference>;

/** A reference, its string form, or an artifact that was read. */
export type ReferenceLike = Reference | string | { readonly reference: Reference };

/** Where only identity matters, as for a dependency or a root, an id and a revision are enough. */
export type RevisionLike = ReferenceLike | { readonly id: string; readonly revision: string };

const STRING_FORM = /^fg1:([^:]+):([1-9]\d{0,14}):([0-9a-f]{64}):(.+)$/;

/** One line of ASCII, for an index or a cache. It holds the id, so it is as personal as the id is. */
export function formatReference({ store, generation, revision, id }: Reference): string {
  return `fg1:${store}:${generation}:${revision}:${encodeURIComponent(id)}`;
}

export function parseReference(text: string): Reference {
  const malformed = (cause?: unknown): Error =>
    invalid("invalid_reference", `"${text}" is not a reference: expected fg1:STORE:GENERATION:REVISION:ID.`, { cause });
  const [, store, generation, revision, id] = STRING_FORM.exec(text) ?? [];
  if (!store || !revision || !id) throw malformed();
  try {
    return { store, generation: Number(generation), id: decodeURIComponent(id), revision };
  } catch (cause) {
    throw malformed(cause);
  }
}

export function toReference(given: ReferenceLike): Reference;
export function toReference(given: RevisionLike): Pick<Reference, "id" | "revision"> & Partial<Reference>;
export function toReference(given: RevisionLike): Partial<Reference> {
  if (typeof given === "string") return parseReference(given);
  if (typeof given !== "object" || given === null) throw invalid("invalid_reference", `${given} is not a reference.`);
  return "reference" in given ? given.reference : given;
}
