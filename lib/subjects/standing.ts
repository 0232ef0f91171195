import { at } from "../core/collections.ts";
import { type ForgetgateError, notFound, refused } from "../core/errors.ts";
import type { Reference } from "../graft/reference.ts";
import { parseRevision } from "../graft/revision.ts";
import type { Entry } from "../image/entry.ts";
import type { ImageReader } from "../image/image-reader.ts";
import { readRecords } from "../image/records.ts";
import type { Handles } from "../journal/handles.ts";
import { type Tombstones, tombstonesOf } from "../journal/tombstones.ts";
import { revisionHandle } from "./record.ts";

export type SubjectStanding =
  { readonly status: "present"; readonly person: Reference } | { readonly status: "erased" | "unknown" };

function isOwnRecord(handles: Handles, { name: id, handle }: Entry, isTombstoned: Tombstones): boolean {
  for (let admission = 1; ; admission++) {
    const own = revisionHandle(handles, { id, admission });
    if (own === handle) return true;
    // An identifier that was erased as an alias has no tombstone for its first admission.
    if (admission > 1 && !isTombstoned(own)) return false;
  }
}

/** A live revision counts first, because a readmitted identifier keeps its old tombstones. */
export async function standingOf(image: ImageReader, id: string): Promise<SubjectStanding> {
  const { ctx, head, handles } = image;
  const [entry] = await image.revisionsOf(id);
  // A person's record follows from their id, so its loss need not stop saves about them. An alias's does not.
  if (entry?.stub && isOwnRecord(handles, entry, await tombstonesOf(ctx, head))) {
    return { status: "present", person: { id, revision: entry.digest } };
  }
  if (entry) {
    const { dependencies } = parseRevision(at(await readRecords(ctx, [entry]), 0).document);
    return { status: "present", person: dependencies[0] ?? { id, revision: entry.digest } };
  }
  const isTombstoned = await tombstonesOf(ctx, head);
  const wasErased = isTombstoned(handles("id", id)) || isTombstoned(revisionHandle(handles, { id, admission: 1 }));
  return { status: wasErased ? "erased" : "unknown" };
}

export function erasedPerson(store: string, identifier: string): ForgetgateError {
  return refused("subject_erased", `"${identifier}" was erased from store ${store}.`, {
    next: `If this person has come back: forgetgate people readmit ${store} WHO`,
  });
}

export function unknownPerson(store: string, identifier: string): ForgetgateError {
  return notFound("unknown_subject", `Store ${store} knows no person "${identifier}".`);
}
