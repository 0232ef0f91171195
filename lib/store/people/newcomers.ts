import pMap from "p-map";
import { mapConcurrently } from "../../kernel/common/map-concurrently.ts";
import { conflict } from "../../kernel/errors/errors.ts";
import type { Reference } from "../../kernel/graft/reference.ts";
import type { ImageReader } from "../../storage/image/image-reader.ts";
import type { Lease } from "../../storage/journal/lease.ts";
import { enforce } from "../../storage/journal/limits.ts";
import { unaliasesOf } from "../../storage/journal/people.ts";
import { tombstonesOf } from "../../storage/journal/tombstones.ts";
import { encodeSubject, revisionHandle, type SubjectRecord } from "../person-records/record.ts";
import type { Identifier } from "../person-records/spellings.ts";
import { reserveIdentifier, saveReserved } from "./claim.ts";
import { absentStatusOf, barredPerson, endingsOf, type SubjectStanding, standingOf } from "./standing.ts";

const CONCURRENCY = 32;

/** The person whom an identifier stands for, or the record that it would be given. */
export type PersonOrNewcomer = Reference | SubjectRecord;

export const isNewcomer = (found: PersonOrNewcomer): found is SubjectRecord => "admission" in found;

export function personBehind(found: PersonOrNewcomer): Reference {
  return isNewcomer(found) ? (found.person ?? encodeSubject(found).reference) : found;
}

export function aliasTaken(store: string, identifier: string): Error {
  return conflict("alias_taken", `"${identifier}" already stands for another person in store ${store}.`, {
    next: `If they are the same person: forgetgate people merge ${store} WHO OTHER. If it has passed on: forgetgate people unalias ${store} WHO`,
  });
}

/** A record for an identifier that has none. It differs from each that was forgotten or unaliased. */
export async function newRecord(
  { ctx, head, handles }: ImageReader,
  { id, status }: SubjectStanding,
  person?: Reference,
): Promise<SubjectRecord> {
  if (head.tombstones.length === 0 && head.unaliases === undefined) return { id, admission: 1, person };
  const [isTombstoned, unaliases] = await Promise.all([tombstonesOf(ctx, head), unaliasesOf(ctx, head)]);
  const name = handles("id", id);
  const isSpent = (admission: number): boolean => {
    const record = revisionHandle(handles, { id, admission, person });
    return isTombstoned(record) || unaliases.has(record);
  };
  const wasUsed = ["erased", "not-found"].includes(status) || isTombstoned(name) || unaliases.of(name).length > 0;
  let admission = wasUsed ? 2 : 1;
  while (isSpent(admission)) admission++;
  return { id, admission, person };
}

export function subjectStandings(image: ImageReader, identifiers: readonly Identifier[]): Promise<SubjectStanding[]> {
  enforce(image.head.limits, "maxArtifacts", identifiers.length, "The number of people");
  return mapConcurrently(identifiers, (identifier) => standingOf(image, identifier), CONCURRENCY);
}

/**
 * The person on whom data about an identifier must depend. It writes nothing, so a refused save leaves nothing behind.
 */
export async function personOrNewcomerFor(
  image: ImageReader,
  { canonical }: Identifier,
  standing: SubjectStanding,
): Promise<PersonOrNewcomer> {
  if (standing.status === "unknown") return newRecord(image, standing);
  if (standing.status !== "present") throw barredPerson(image.head.store, canonical, standing.status);
  const { id, matches, person } = standing;
  if (matches.some(({ record }) => record.name === id)) return person;
  // It is stored under a former spelling. The canonical one becomes an alias, so that any spelling finds the person.
  return absentStatusOf(image, await endingsOf(image), id) === "unknown" ? newRecord(image, standing, person) : person;
}

/**
 * Saves a record for each newcomer, and returns the person behind each identifier. A racing writer may have chosen
 * another.
 */
export async function admitNewcomers(
  image: ImageReader,
  found: readonly PersonOrNewcomer[],
  lease: Lease,
): Promise<Reference[]> {
  const settled = await pMap(found, async (each) => (isNewcomer(each) ? reserveIdentifier(image, each, lease) : each), {
    concurrency: CONCURRENCY,
  });
  await saveReserved(image, settled.filter(isNewcomer), lease);
  return settled.map(personBehind);
}
