import { at } from "../core/collections.ts";
import { type ForgetgateError, notFound, refused } from "../core/errors.ts";
import type { Reference } from "../graft/reference.ts";
import { parseRevision } from "../graft/revision.ts";
import type { Entry } from "../image/entry.ts";
import type { ImageReader } from "../image/image-reader.ts";
import { readRecords } from "../image/records.ts";
import { tombstonesOf } from "../journal/tombstones.ts";
import { lookInInventory } from "../store/kept-inventory.ts";
import { revisionHandle } from "./record.ts";

export type SubjectStanding =
  { readonly status: "present"; readonly person: Reference } | { readonly status: "erased" | "unknown" };

/** A stub's record cannot be read, but its row still says whose alias it is, if anyone's. */
function personBehindStub(image: ImageReader, { handle, name, digest }: Entry): Promise<Reference> {
  return lookInInventory(image, (inventory) => {
    const [person] = inventory.rowsOf([handle]).flatMap((row) => inventory.needs(row));
    return person === undefined
      ? { id: name, revision: digest }
      : { id: inventory.name(person), revision: inventory.digest(person) };
  });
}

/** A live revision counts first, because a readmitted identifier keeps its old tombstones. */
export async function standingOf(image: ImageReader, id: string): Promise<SubjectStanding> {
  const { ctx, head, handles } = image;
  const [entry] = await image.revisionsOf(id);
  if (entry?.stub) return { status: "present", person: await personBehindStub(image, entry) };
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
