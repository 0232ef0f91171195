import pMap from "p-map";
import { at } from "../../kernel/common/collections.ts";
import type { Inferred } from "../../kernel/common/inferred.ts";
import { forbidden } from "../../kernel/errors/errors.ts";
import type { Reference } from "../../kernel/graft/reference.ts";
import type { Context } from "../../kernel/ports/context.ts";
import type { ImageReader } from "../../storage/image/image-reader.ts";
import type { Lease } from "../../storage/journal/lease.ts";
import { DEFAULT_LIMITS, enforce } from "../../storage/journal/limits.ts";
import { mergesOf } from "../../storage/journal/people.ts";
import { writing } from "../../store/access/access.ts";
import { creating } from "../../store/access/stores.ts";
import {
  admitNewcomers,
  aliasTaken,
  isNewcomer,
  newRecord,
  type PersonOrNewcomer,
  personBehind,
  personOrNewcomerFor,
  subjectStandings,
} from "../../store/people/newcomers.ts";
import { barredPerson, type SubjectStanding, standingOf, unknownPerson } from "../../store/people/standing.ts";
import { type Identifier, identifierOf, identifiersOf } from "../../store/person-records/spellings.ts";
import { followUp, type Miss, missOf } from "../register/missed-person.ts";
import type * as schemas from "./schemas.ts";
import { refuseIfErasureWaits } from "./waiting-erasure.ts";

/** A person, and the erasures that are filed because an earlier one missed them. */
export type Linked = Inferred<typeof schemas.linked>;

const isBarred = ({ status }: SubjectStanding): boolean => status === "erased" || status === "not-found";

/** Checks that the store has room for the newcomers' records. */
function checkRoom({ head }: ImageReader, found: readonly PersonOrNewcomer[]): void {
  const records = found.filter(isNewcomer).length;
  if (records > 0) enforce(head.limits, "maxObjects", head.image.objects + records, "The number of objects");
}

/**
 * For one call, logs each bar that it is about to lift, once however often its write is redone. The entry comes
 * first, so that no crash can leave a bar lifted without one.
 */
function readmissionLog(ctx: Context, store: string, by: string | undefined): (standings: SubjectStanding[]) => void {
  const logged = new Set<string>();
  return (standings) => {
    for (const { id } of standings.filter(isBarred)) {
      if (!logged.has(id)) ctx.log("person_readmitted", { store, by });
      logged.add(id);
    }
  };
}

/** Lets data about a barred identifier be saved again, as a new person. What was erased stays erased. */
export function readmit(ctx: Context, store: string, who: string, by: string): Promise<Reference> {
  const log = readmissionLog(ctx, store, by);
  return writing(ctx, store, async (image, lease) => {
    const standing = await standingOf(image, identifierOf(who));
    if (standing.status === "unknown") throw unknownPerson(store, who);
    if (standing.status === "present") return standing.person;
    await refuseIfErasureWaits(image, identifierOf(who));
    const record = await newRecord(image, standing);
    checkRoom(image, [record]);
    log([standing]);
    return at(await admitNewcomers(image, [record], lease), 0);
  });
}

export interface AliasOptions {
  /** Who lifts the bar on aliases that were erased. Without it, they are refused. */
  readonly readmitBy?: string | undefined;
  /** Who is calling, for the log. */
  readonly by?: string | undefined;
  /** For a caller who may lift bars but not write: refuses any identifier that the store has never seen. */
  readonly onlyReadmit?: boolean | undefined;
}

async function areOnePerson({ ctx, head, handles }: ImageReader, a: Reference, b: Reference): Promise<boolean> {
  if (a.revision === b.revision) return true;
  return (await mergesOf(ctx, head)).areOne(handles("object", a.revision), handles("object", b.revision));
}

interface Alias {
  readonly standing: SubjectStanding;
  readonly found: PersonOrNewcomer;
  readonly miss: Miss | undefined;
}

/**
 * Works out what one alias needs, and writes nothing. An identifier that is barred because an erasure missed this
 * person needs no readmission, since linking it leads to that person's erasure.
 */
async function planAlias(
  image: ImageReader,
  identifier: Identifier,
  standing: SubjectStanding,
  { person, mayReadmit }: { person: Reference; mayReadmit: boolean },
): Promise<Alias> {
  const { store } = image.head;
  const miss = await missOf(image, identifier, [person]);
  if (standing.status === "present") {
    const same = await pMap(standing.matches, (match) => areOnePerson(image, match.person, person));
    if (same.includes(false)) throw aliasTaken(store, identifier.canonical);
    return { standing, miss, found: await personOrNewcomerFor(image, identifier, standing) };
  }
  if (standing.status !== "unknown" && !mayReadmit && !(miss && standing.status === "not-found")) {
    throw barredPerson(store, identifier.canonical, standing.status);
  }
  if (mayReadmit && !miss && isBarred(standing)) await refuseIfErasureWaits(image, identifier);
  return { standing, miss, found: await newRecord(image, standing, person) };
}

/** Makes other identifiers stand for a person, who is created if new, like the store. Repeating it changes nothing. */
export async function addAliases(
  ctx: Context,
  store: string,
  who: string,
  aliases: readonly string[],
  { readmitBy, by, onlyReadmit }: AliasOptions = {},
): Promise<Linked> {
  const [own = identifierOf(who), ...others] = identifiersOf([who, ...aliases]);
  const log = readmissionLog(ctx, store, readmitBy ?? by);
  const write = async (
    image: ImageReader,
    lease: Lease,
  ): Promise<{ image: ImageReader; person: Reference; misses: Miss[] }> => {
    const [ownStanding, standings] = await Promise.all([standingOf(image, own), subjectStandings(image, others)]);
    const aliasesOf = (person: Reference): Promise<Alias[]> =>
      pMap(
        others,
        (other, index) =>
          planAlias(image, other, at(standings, index), { person, mayReadmit: readmitBy !== undefined }),
        { concurrency: 32 },
      );
    const owner = await personOrNewcomerFor(image, own, ownStanding);
    const expected = personBehind(owner);
    let planned = await aliasesOf(expected);
    if (onlyReadmit && [ownStanding, ...standings].some(({ status }) => status === "unknown")) {
      throw forbidden("role_missing", `Adding a new person or alias needs the role write in store ${store}.`);
    }
    checkRoom(image, [owner, ...planned.map(({ found }) => found)]);
    const person = at(await admitNewcomers(image, [owner], lease), 0);
    if (person.revision !== expected.revision) planned = await aliasesOf(person);
    log(standings);
    const settled = await admitNewcomers(
      image,
      planned.map(({ found }) => found),
      lease,
    );
    const lost = (await pMap(settled, (each) => areOnePerson(image, each, person))).indexOf(false);
    if (lost >= 0) throw aliasTaken(store, at(others, lost).canonical);
    return { image, person, misses: planned.flatMap(({ miss }) => miss ?? []) };
  };
  const wouldFit = async (): Promise<boolean> => {
    enforce(DEFAULT_LIMITS, "maxArtifacts", others.length, "The number of people");
    return !onlyReadmit;
  };
  const { image, person, misses } = await creating(ctx, store, wouldFit, () => writing(ctx, store, write));
  return { person, followUps: await followUp(image, misses) };
}
