import pMap from "p-map";
import { conflict } from "../core/errors.ts";
import type { Reference } from "../graft/reference.ts";
import type { ImageReader } from "../image/image-reader.ts";
import type { Lease } from "../journal/lease.ts";
import { enforce } from "../journal/limits.ts";
import { tombstonesOf } from "../journal/tombstones.ts";
import { claim, saveClaimed } from "./claim.ts";
import { encodeSubject, revisionHandle, type SubjectRecord, subjectId } from "./record.ts";
import { erasedPerson, standingOf } from "./standing.ts";

const CONCURRENCY = 32;

export interface Terms {
  /** Whose aliases the identifiers must be. Without it, each new one is a person. */
  readonly person?: Reference | undefined;
  /** Let in identifiers that were erased. */
  readonly readmit?: boolean | undefined;
}

async function readmitted(image: ImageReader, id: string, person: Reference | undefined): Promise<SubjectRecord> {
  const isTombstoned = await tombstonesOf(image.ctx, image.head);
  let admission = 2;
  while (isTombstoned(revisionHandle(image.handles, { id, admission, person }))) admission++;
  return { id, admission, person };
}

/** The person whom an identifier stands for, or the record that it would be given. */
export type Found = Reference | SubjectRecord;

export const isNewcomer = (found: Found): found is SubjectRecord => "admission" in found;

export function personBehind(found: Found): Reference {
  return isNewcomer(found) ? (found.person ?? encodeSubject(found).reference) : found;
}

export function aliasTaken(store: string, identifier: string): Error {
  return conflict("alias_taken", `"${identifier}" already stands for another person in store ${store}.`);
}

/** Writes nothing, so that a refusal leaves nothing behind. */
export function lookUpIdentifiers(
  image: ImageReader,
  identifiers: readonly string[],
  { person, readmit }: Terms = {},
): Promise<Found[]> {
  const { store, limits } = image.head;
  enforce(limits, "maxArtifacts", identifiers.length, "The number of people");
  const lookUp = async (identifier: string): Promise<Found> => {
    const id = subjectId(image.handles, identifier);
    const standing = await standingOf(image, id);
    if (standing.status === "present") {
      if (person && person.revision !== standing.person.revision) throw aliasTaken(store, identifier);
      return standing.person;
    }
    if (standing.status === "unknown") return { id, admission: 1, person };
    if (!readmit) throw erasedPerson(store, identifier);
    return readmitted(image, id, person);
  };
  return pMap(identifiers, lookUp, { concurrency: CONCURRENCY });
}

/** Gives each newcomer a record, and says who stands behind each identifier: a rival may have decided that first. */
export async function admitFound(image: ImageReader, found: readonly Found[], lease: Lease): Promise<Reference[]> {
  const settled = await pMap(found, async (each) => (isNewcomer(each) ? claim(image, each, lease) : each), {
    concurrency: CONCURRENCY,
  });
  await saveClaimed(image, settled.filter(isNewcomer), lease);
  return settled.map(personBehind);
}
