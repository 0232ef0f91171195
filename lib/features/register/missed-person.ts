import pMap from "p-map";
import { subjectRoots } from "../../forget/planner/people-roots.ts";
import { ensureReconciled } from "../../forget/requests/reconcile.ts";
import type { Request } from "../../forget/requests/request.ts";
import { getRequest } from "../../forget/requests/request-table.ts";
import type { Reference } from "../../kernel/graft/reference.ts";
import type { Context } from "../../kernel/ports/context.ts";
import { clockTimeOf } from "../../storage/catalog/save-order.ts";
import type { ImageReader } from "../../storage/image/image-reader.ts";
import type { Handle } from "../../storage/journal/handles.ts";
import { mergesOf } from "../../storage/journal/people.ts";
import { lookAround } from "../../store/access/kept-inventory.ts";
import { absentStatusOf, endingsOf } from "../../store/people/standing.ts";
import { type Identifier, namesOf, recordIdsOf } from "../../store/person-records/spellings.ts";
import { submitForget } from "./file-request.ts";
import { mentionsOf } from "./handle-index.ts";
import { pinNamedPeople } from "./named-people.ts";
import { registeredPeopleOf } from "./outcomes.ts";

// An erasure can find nobody only because the identifier was never linked to its person. When that link is made, the
// person's erasure is still owed.

const FILER = "policy:follow-up";

/** An erasure that missed someone, and the request that already follows it up. */
export interface Miss {
  readonly identifier: Identifier;
  readonly request: Request;
  readonly followUp: Request | undefined;
}

/** Whether any of these people, or anyone merged with them, was in the store at that time. */
async function existedAt(image: ImageReader, people: readonly Reference[], time: number): Promise<boolean> {
  const records = await pMap(people, (person) => image.findRevision(person));
  if (records.some((record) => record && clockTimeOf(record) <= time)) return true;
  const own = people.map(({ revision }) => image.handles("object", revision));
  const merged = (await mergesOf(image.ctx, image.head)).membersWith(own).map(({ record }) => record);
  if (merged.length === 0) return false;
  return lookAround(
    image,
    (around) => around.load(merged),
    (inventory) => inventory.rowsOf(merged).some((row) => inventory.clockTime(row) <= time),
  );
}

/** The first of these that found nobody by one of the names. Another may have found their later owner. */
async function firstThatMissed(
  ctx: Context,
  erasures: readonly Request[],
  names: readonly Handle[],
): Promise<Request | undefined> {
  for (const request of erasures.filter(({ requestedBy }) => requestedBy !== FILER)) {
    const people = await registeredPeopleOf(ctx, request);
    if (people.some(({ handle, outcome }) => outcome === "nothing-found" && names.includes(handle))) return request;
  }
  return undefined;
}

/** The erasure that named the identifier and found nobody, if one of these people was in the store by then. */
export async function missOf(
  image: ImageReader,
  identifier: Identifier,
  people: readonly Reference[],
): Promise<Miss | undefined> {
  const { ctx, head, handles } = image;
  if (head.tombstones.length === 0) return undefined;
  const endings = await endingsOf(image);
  if (!recordIdsOf(handles, identifier).some((id) => absentStatusOf(image, endings, id) === "not-found"))
    return undefined;
  await ensureReconciled(ctx, head.store);
  const names = namesOf(handles, identifier);
  const mentions = await pMap(names, (name) => mentionsOf(ctx, head.store, name));
  const ids = [...new Set(mentions.flat().map(({ request }) => request))].sort().reverse();
  const erasures = (await pMap(ids, (id) => getRequest(ctx, id), { concurrency: 8 })).filter(
    ({ kind }) => kind === "forget",
  );
  const request = await firstThatMissed(ctx, erasures, names);
  const tookEffectAt = request?.results[0]?.at;
  if (!request || tookEffectAt === undefined) return undefined;
  if (!(await existedAt(image, people, tookEffectAt))) return undefined;
  const followUp = erasures.find(
    ({ requestedBy, register }) => requestedBy === FILER && register?.follows === request.id,
  );
  return { identifier, request, followUp };
}

/** Files a request for each miss that has none, with the first one's due date and ticket. Gives the requests' ids. */
export function followUp({ ctx, head, handles }: ImageReader, misses: readonly Miss[]): Promise<string[]> {
  return pMap(misses, async (miss) => (miss.followUp ?? (await file(ctx, head.store, handles, miss))).id, {
    concurrency: 8,
  });
}

async function file(
  ctx: Context,
  store: string,
  handles: ImageReader["handles"],
  { identifier, request }: Miss,
): Promise<Request> {
  const {
    regime = "gdpr",
    receivedAt = request.requestedAt,
    timeZone,
    extension,
    ticket,
    keptTicket,
  } = request.register ?? {};
  const named = await pinNamedPeople(ctx, store, [identifier.typed]);
  const register = {
    regime,
    receivedAt,
    timeZone,
    extension,
    ticket,
    keptTicket,
    hasNote: false,
    follows: request.id,
    named,
  };
  return submitForget(ctx, store, { by: FILER, roots: subjectRoots(handles, [identifier]), register }, [
    identifier.typed,
  ]);
}
