import type { Digest } from "../../kernel/common/digest.ts";
import type { Inferred } from "../../kernel/common/inferred.ts";
import { mapConcurrently } from "../../kernel/common/map-concurrently.ts";
import { type ForgetgateError, invalid, notFound, refused } from "../../kernel/errors/errors.ts";
import { dedupeReferences, type Reference } from "../../kernel/graft/reference.ts";
import { damaged, type Located } from "../../storage/catalog/entry.ts";
import { hasNote } from "../../storage/image/image-notes.ts";
import type { ImageReader } from "../../storage/image/image-reader.ts";
import { readTailObject, singleKey, TAIL_CONCURRENCY } from "../../storage/image/tail.ts";
import type { JournalEntry } from "../../storage/journal/entry.ts";
import type { Handle } from "../../storage/journal/handles.ts";
import { tombstonesOf } from "../../storage/journal/tombstones.ts";
import type * as schemas from "./schemas.ts";

/** What an application keeps. It is valid for one generation. */
export type StoreReference = Inferred<typeof schemas.reference>;

/** Where only identity matters, as for a dependency, the generation may be old or absent. */
export type LooseReference = Inferred<typeof schemas.looseReference>;

export function currentReference(head: JournalEntry, { id, revision }: Reference): StoreReference {
  return { store: head.store, generation: head.generation, id, revision };
}

export function assertSameStore(store: string, reference: LooseReference): void {
  if (reference.store !== undefined && reference.store !== store) {
    throw invalid(
      "wrong_store",
      `The reference to "${reference.id}" belongs to store ${reference.store}, not ${store}.`,
    );
  }
}

/** Valid, without repeats, and in Graft's form. */
export function bareReferences(store: string, references: readonly LooseReference[]): Reference[] {
  for (const reference of references) assertSameStore(store, reference);
  return dedupeReferences(references.map(({ id, revision }) => ({ id, revision })));
}

export async function isForgotten(image: ImageReader, digest: string): Promise<boolean> {
  return (await tombstonesOf(image.ctx, image.head))(image.handles("object", digest));
}

export function forgotten({ id, revision }: Reference): ForgetgateError {
  return refused("forgotten", `Revision ${revision} of "${id}" was forgotten or deleted, and cannot come back.`);
}

export function missing(store: string, { id, revision }: Reference): ForgetgateError {
  return notFound("missing_object", `Store ${store} has no revision ${revision} of "${id}".`);
}

/** Call before reporting a record as unknown. Throws `damaged` if it was saved and its tail object has gone missing. */
export async function assertNeverStored(
  { ctx, handles, site }: ImageReader,
  kind: "revision" | "selection",
  nameHandle: Handle,
  digest: Digest,
): Promise<void> {
  const key = singleKey(site, { kind, nameHandle, handle: handles("object", digest), sequence: 0 });
  // It may have been saved since the caller looked for it.
  if ((await hasNote(ctx, key)) && !(await readTailObject(ctx, handles, site, key))) throw damaged(key, "is missing");
}

export type ReferenceStanding = Located | "forgotten" | "unknown";

/** Above this, fetching the tombstones costs less than searching the tail for each reference that is forgotten. */
const FEW_REFERENCES = 32;

export async function referenceStandings(
  image: ImageReader,
  references: readonly Reference[],
): Promise<ReferenceStanding[]> {
  const asksTombstonesFirst = references.length > FEW_REFERENCES && image.head.tombstones.length > 0;
  const wasForgotten = asksTombstonesFirst ? await tombstonesOf(image.ctx, image.head) : undefined;
  const standing = async (reference: Reference): Promise<ReferenceStanding> => {
    if (wasForgotten?.(image.handles("object", reference.revision))) return "forgotten";
    const found = await image.locateRevision(reference);
    if (found) return found === "deleted" ? "forgotten" : found;
    if (await isForgotten(image, reference.revision)) return "forgotten";
    await assertNeverStored(image, "revision", image.handles("id", reference.id), reference.revision);
    return "unknown";
  };
  return mapConcurrently(references, standing, TAIL_CONCURRENCY);
}

export async function requireRevisions(image: ImageReader, references: readonly Reference[]): Promise<Located[]> {
  return (await referenceStandings(image, references)).map((standing, index) => {
    if (typeof standing !== "string") return standing;
    const reference = references[index] as Reference;
    throw standing === "forgotten" ? forgotten(reference) : missing(image.head.store, reference);
  });
}
