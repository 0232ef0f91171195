import { at } from "../../kernel/common/collections.ts";
import { mapConcurrently } from "../../kernel/common/map-concurrently.ts";
import { type ForgetgateError, notFound, refused } from "../../kernel/errors/errors.ts";
import type { Reference } from "../../kernel/graft/reference.ts";
import { parseRevision } from "../../kernel/graft/revision.ts";
import type { CacheItem } from "../../storage/catalog/cache.ts";
import { cached, peek, remember } from "../../storage/catalog/cache.ts";
import type { Entry, Located } from "../../storage/catalog/entry.ts";
import { unlessDamaged } from "../../storage/catalog/entry.ts";
import { readRecords } from "../../storage/catalog/records.ts";
import type { ImageReader } from "../../storage/image/image-reader.ts";
import type { Handle, Handles } from "../../storage/journal/handles.ts";
import { type Unaliases, unaliasesOf } from "../../storage/journal/people.ts";
import { tombstonesOf } from "../../storage/journal/tombstones.ts";
import { tailRoot } from "../../storage/layout.ts";
import { lookAround } from "../access/kept-inventory.ts";
import { formerSpelling } from "../identifiers/identifier.ts";
import { type AbsentStatus, Endings } from "../person-records/endings.ts";
import { isPersonRow } from "../person-records/person-rows.ts";
import { revisionHandle, subjectIdOf } from "../person-records/record.ts";
import { type Identifier, identifierOf, recordIdsOf } from "../person-records/spellings.ts";

const CONCURRENCY = 32;

/** A record that stands for an identifier, and the person whose it is. */
export interface Match {
  readonly record: Entry;
  readonly person: Reference;
}

export type SubjectStanding = {
  /** The id that its record has under the canonical spelling, or would have. */
  readonly id: string;
} & (
  | {
      readonly status: "present";
      /** On whom a save about it depends. */
      readonly person: Reference;
      /** Several only if an earlier release stored it under several spellings. */
      readonly matches: readonly Match[];
      /** The handles of those people's records. */
      readonly people: readonly Handle[];
    }
  | { readonly status: AbsentStatus }
);

/**
 * Finds the person behind an unreadable record from its catalog row, whose edge shows whose alias it is, if anyone's.
 */
function personInCatalog(image: ImageReader, { handle, name, digest }: Entry): Promise<Reference> {
  return lookAround(
    image,
    (around) => around.loadPeople([], [handle]),
    (inventory) => {
      const aliases = inventory.rowsOf([handle]).filter((row) => !isPersonRow(inventory, row));
      const [person] = aliases.flatMap((row) => inventory.needs(row));
      return person === undefined
        ? { id: name, revision: digest }
        : { id: inventory.name(person), revision: inventory.digest(person) };
    },
  );
}

async function matchOf(image: ImageReader, record: Located): Promise<Match> {
  const { ctx, site } = image;
  const read = async (): Promise<CacheItem<Reference>> => {
    const { dependencies } = parseRevision(at(await readRecords(ctx, [record]), 0).document);
    return { value: dependencies[0] ?? { id: record.name, revision: record.digest }, bytes: 0 };
  };
  const person = await unlessDamaged(cached(ctx, `${site.prefix}people/${record.handle}`, read));
  return { record, person: person ?? (await personInCatalog(image, record)) };
}

/**
 * The records that stand for an identifier. It has one at a time, so a sound one in the base spares a look in the tail,
 * and one that was found in this image before spares any look.
 */
async function recordsFor(image: ImageReader, ids: readonly string[], unaliases: Unaliases): Promise<Located[]> {
  const { ctx, site } = image;
  const isInUse = ({ handle }: Located): boolean => !unaliases.has(handle);
  const inAll = async (): Promise<Located[]> =>
    (await Promise.all(ids.map((id) => image.revisionsOf(id)))).flat().filter(isInUse);
  if (ids.length > 1) return inAll();
  const cacheKey = `${site.prefix}person-records/${at(ids, 0)}`;
  const known = peek<Located>(ctx, cacheKey);
  if (known && isInUse(known)) {
    if (known.key.startsWith(tailRoot(site))) image.met.add(known.key);
    return [known];
  }
  const isOneAndSound = (records: Located[]): boolean => records.length === 1 && !at(records, 0).stub;
  const sealed = (await image.base.named("revision", at(ids, 0))).filter(isInUse);
  const records = isOneAndSound(sealed) ? sealed : await inAll();
  if (isOneAndSound(records)) remember(ctx, cacheKey, { value: at(records, 0), bytes: 500 });
  return records;
}

/**
 * Version 0.1 may have made a person of each spelling. New data goes to the one that is spelt as typed, as it did then,
 * so that this person's aliases and open requests still reach it.
 */
export function personAsTyped(handles: Handles, matches: readonly Match[], typed: string): Reference {
  const id = matches.length > 1 ? subjectIdOf(handles, formerSpelling(typed)) : undefined;
  return (matches.find(({ record }) => record.name === id) ?? at(matches, 0)).person;
}

export async function endingsOf({ ctx, head, handles }: ImageReader): Promise<Endings> {
  const [isTombstoned, unaliases] = await Promise.all([tombstonesOf(ctx, head), unaliasesOf(ctx, head)]);
  return new Endings(handles, isTombstoned, unaliases);
}

/** How the journal leaves the identifier with this record id, whether or not it has a record now. */
export function absentStatusOf({ handles }: ImageReader, endings: Endings, id: string): AbsentStatus {
  return endings.statusOf(handles("id", id), revisionHandle(handles, { id, admission: 1 }));
}

/**
 * What the store knows of an identifier. A live record takes precedence, since a readmitted identifier keeps its
 * tombstones.
 */
export async function standingOf(image: ImageReader, identifier: Identifier): Promise<SubjectStanding> {
  const { ctx, head, handles } = image;
  const ids = recordIdsOf(handles, identifier);
  const id = at(ids, 0);
  const unaliases = await unaliasesOf(ctx, head);
  const records = await recordsFor(image, ids, unaliases);
  if (records.length > 0) {
    const matches = await Promise.all(records.map((record) => matchOf(image, record)));
    const people = [...new Set(matches.map(({ person }) => handles("object", person.revision)))];
    return { id, status: "present", person: personAsTyped(handles, matches, identifier.typed), matches, people };
  }
  if (head.tombstones.length === 0) return { id, status: "unknown" };
  const endings = await endingsOf(image);
  // Once something has happened under the canonical spelling, that is newer than anything under the others.
  const name = handles("id", id);
  const spelt = endings.last(name).count > 0 || unaliases.of(name).length > 0 ? [id] : ids;
  const statuses = spelt.map((each) => absentStatusOf(image, endings, each));
  return { id, status: (["erased", "not-found"] as const).find((each) => statuses.includes(each)) ?? "unknown" };
}

export function resolvePeople(image: ImageReader, identifiers: readonly string[]): Promise<SubjectStanding[]> {
  return mapConcurrently(identifiers, (who) => standingOf(image, identifierOf(who)), CONCURRENCY);
}

export function barredPerson(store: string, identifier: string, status: "erased" | "not-found"): ForgetgateError {
  const link = `forgetgate people alias ${store} USER_ID WHO`;
  const readmit = `forgetgate people readmit ${store} WHO`;
  if (status === "erased") {
    return refused("subject_erased", `"${identifier}" was erased from store ${store}.`, {
      next: `If this person has signed up again: ${link} --readmit. If they have no other identifier: ${readmit}`,
    });
  }
  return refused(
    "subject_erased",
    `An erasure named "${identifier}" and found nobody in store ${store}. It is barred.`,
    {
      next: `If their data is under another identifier: ${link}. If they have signed up since, add --readmit, or run: ${readmit}`,
    },
  );
}

export function unknownPerson(store: string, identifier: string): ForgetgateError {
  return notFound("unknown_subject", `Store ${store} knows no person "${identifier}".`);
}
