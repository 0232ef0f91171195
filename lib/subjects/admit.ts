import { at } from "../core/collections.ts";
import type { Context } from "../core/context.ts";
import { forbidden } from "../core/errors.ts";
import type { Reference } from "../graft/reference.ts";
import type { ImageReader } from "../image/image-reader.ts";
import type { Lease } from "../journal/lease.ts";
import { DEFAULT_LIMITS, enforce } from "../journal/limits.ts";
import { writing } from "../store/access.ts";
import { creating } from "../store/new-store.ts";
import { distinctIdentifiers, normalizeIdentifier } from "./identifier.ts";
import { admitFound, aliasTaken, type Found, isNewcomer, lookUpIdentifiers, personBehind } from "./newcomers.ts";
import { unknownPerson } from "./standing.ts";

const isUnknown = (found: Found): boolean => isNewcomer(found) && found.admission === 1;

/** Checks that the store has room for the newcomers' records. */
function checkRoom({ head }: ImageReader, found: readonly Found[]): void {
  const records = found.filter(isNewcomer).length;
  if (records > 0) enforce(head.limits, "maxObjects", head.image.objects + records, "The number of objects");
}

/**
 * For one call, logs each bar that it is about to lift, once however often its write is redone. The entry comes
 * first, so that no crash can leave a bar lifted without one.
 */
function readmissionLog(ctx: Context, store: string, by: string | undefined): (found: readonly Found[]) => void {
  const logged = new Set<string>();
  return (found) => {
    for (const { id, admission } of found.filter(isNewcomer)) {
      if (admission === 1 || logged.has(id)) continue;
      ctx.log("person_readmitted", { store, by });
      logged.add(id);
    }
  };
}

/** Lets an erased person's data be saved again, under a new revision. What was erased stays erased. */
export function readmit(ctx: Context, store: string, who: string, by: string): Promise<Reference> {
  const log = readmissionLog(ctx, store, by);
  return writing(ctx, store, async (image, lease) => {
    const found = await lookUpIdentifiers(image, [who], { readmit: true });
    if (found.some(isUnknown)) throw unknownPerson(store, who);
    checkRoom(image, found);
    log(found);
    return at(await admitFound(image, found, lease), 0);
  });
}

export interface AliasOptions {
  /** Who lifts the bar on aliases that were erased. Without it, they are refused. */
  readonly readmitBy?: string | undefined;
  /** For a caller who may lift bars but not write: refuses any identifier that the store has never seen. */
  readonly onlyReadmit?: boolean | undefined;
}

/** Makes other identifiers stand for a person, who is created if new, like the store. Repeating it changes nothing. */
export async function addAliases(
  ctx: Context,
  store: string,
  who: string,
  aliases: readonly string[],
  { readmitBy, onlyReadmit }: AliasOptions = {},
): Promise<Reference> {
  const own = normalizeIdentifier(who);
  const identifiers = distinctIdentifiers(aliases).filter((alias) => alias !== own);
  const log = readmissionLog(ctx, store, readmitBy);
  const write = async (image: ImageReader, lease: Lease): Promise<Reference> => {
    const aliasesOf = (person: Reference): Promise<Found[]> =>
      lookUpIdentifiers(image, identifiers, { person, readmit: readmitBy !== undefined });
    const owner = at(await lookUpIdentifiers(image, [own]), 0);
    const expected = personBehind(owner);
    let found = await aliasesOf(expected);
    if (onlyReadmit && [owner, ...found].some(isUnknown)) {
      throw forbidden("role_missing", `Adding a new person or alias needs the role write in store ${store}.`);
    }
    checkRoom(image, [owner, ...found]);
    const person = at(await admitFound(image, [owner], lease), 0);
    if (person.revision !== expected.revision) found = await aliasesOf(person);
    log(found);
    const lost = (await admitFound(image, found, lease)).findIndex(({ revision }) => revision !== person.revision);
    if (lost >= 0) throw aliasTaken(store, at(identifiers, lost));
    return person;
  };
  const wouldFit = async (): Promise<boolean> => {
    enforce(DEFAULT_LIMITS, "maxArtifacts", identifiers.length, "The number of people");
    return !onlyReadmit;
  };
  return creating(ctx, store, wouldFit, () => writing(ctx, store, write));
}
