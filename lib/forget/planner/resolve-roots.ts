import pMap from "p-map";
import { at } from "../../kernel/common/collections.ts";
import { invalid, notFound } from "../../kernel/errors/errors.ts";
import type { Reference } from "../../kernel/graft/reference.ts";
import { assertText } from "../../kernel/graft/text.ts";
import type { Context } from "../../kernel/ports/context.ts";
import type { Entry, Located } from "../../storage/catalog/entry.ts";
import { unlessDamaged } from "../../storage/catalog/entry.ts";
import type { Inventory } from "../../storage/catalog/inventory.ts";
import type { ImageReader } from "../../storage/image/image-reader.ts";
import { loadLive } from "../../storage/image/load-inventory.ts";
import { FEW_IDS } from "../../storage/image/newest-single.ts";
import type { Handle } from "../../storage/journal/handles.ts";
import { enforce } from "../../storage/journal/limits.ts";
import { tombstonesOf } from "../../storage/journal/tombstones.ts";
import { readingAfresh } from "../../store/access/access.ts";
import { lookForIrregular } from "../../store/access/kept-inventory.ts";
import { loadAround, type Neighbourhood } from "../../store/access/neighbourhood.ts";
import { bareReferences, missing, referenceStandings } from "../../store/access/references.ts";
import { AFTER_RESERVED, RESERVED_PREFIX } from "../../store/access/reserved.ts";
import { addressFault } from "../../store/identifiers/identifier.ts";
import { standingOf } from "../../store/people/standing.ts";
import type { Identifier } from "../../store/person-records/spellings.ts";
import { identifiersOf } from "../../store/person-records/spellings.ts";
import { checkPrefix } from "../requests/check-prefix.ts";
import type { PrefixRoot, Roots, StoredRoots, TimeRange } from "../requests/roots.ts";
import { NO_ROOTS } from "../requests/roots.ts";
import { objectRoots } from "./object-roots.ts";
import { subjectRoots } from "./people-roots.ts";
import { prefixRootHandle } from "./prefix-roots.ts";

const FEW_ROOTS = 64;

function checkRange({ from, before }: TimeRange): TimeRange {
  const given = [from, before].filter((time) => time !== undefined);
  if (given.length === 0 || !given.every(Number.isFinite) || (from ?? -Infinity) >= (before ?? Infinity)) {
    throw invalid("invalid_roots", "A range of save times needs a start, an end, or a start before its end.");
  }
  return { from, before };
}

/** Whether a root that matches no record may lie in an unreadable object that was kept. It then counts as known. */
async function mayLieInObject(image: ImageReader, roots: Partial<StoredRoots>): Promise<boolean> {
  const look = lookForIrregular(image, (inventory) => objectRoots(inventory, { ...NO_ROOTS, ...roots }).length > 0);
  return (await unlessDamaged(look)) ?? false;
}

async function resolveNames(image: ImageReader, domain: "id" | "stream", given: readonly string[]): Promise<Handle[]> {
  const wasForgotten = await tombstonesOf(image.ctx, image.head);
  const resolve = async (name: string): Promise<Handle> => {
    assertText(name, domain);
    const handle = image.handles(domain, name);
    if (wasForgotten(handle)) return handle;
    const records = await unlessDamaged<readonly Located[]>(
      domain === "id" ? image.historyOf(name).then(({ stored }) => stored) : image.decisionsOf(name),
    );
    if (records?.length !== 0 || (await mayLieInObject(image, { names: [handle] }))) return handle;
    throw notFound("unknown_root", `Store ${image.head.store} has no ${domain} "${name}".`);
  };
  if (domain === "id" && given.length > FEW_IDS) await image.tail.listAll();
  return pMap(new Set(given), resolve, { concurrency: 16 });
}

/** The handle of the first id of a listing that is not reserved. A prefix such as "f" has those in its range. */
async function firstOrdinaryId(list: (from?: string) => AsyncIterable<readonly Entry[]>): Promise<Handle | undefined> {
  for await (const group of list()) {
    if (!at(group, 0).name.startsWith(RESERVED_PREFIX)) return at(group, 0).nameHandle;
    return firstOrdinaryId(() => list(AFTER_RESERVED));
  }
  return undefined;
}

async function findPrefix(image: ImageReader, prefix: string): Promise<Pick<PrefixRoot, "example" | "absentFrom">> {
  const sealed = await firstOrdinaryId((from) => image.base.entriesByName("revision", { prefix, from }));
  if (sealed) return { example: sealed };
  // What is deleted counts until its bytes are removed.
  async function* stored(from?: string): AsyncGenerator<readonly Entry[]> {
    for await (const history of image.listHistories({ prefix, from })) yield history.stored;
  }
  return {
    example: await firstOrdinaryId(stored),
    absentFrom: (await image.base.descriptor()).runs.map(({ name }) => name),
  };
}

async function resolvePrefix(image: ImageReader, prefix: string): Promise<PrefixRoot> {
  const { ctx, head, handles } = image;
  const found = await unlessDamaged(findPrefix(image, prefix));
  const root = { handle: prefixRootHandle(handles, prefix), length: prefix.length, ...found };
  if (!found || found.example) return root;
  const wasForgotten = await tombstonesOf(ctx, head);
  // A Forget of a shorter prefix has covered this one too.
  const starts = Array.from({ length: prefix.length }, (_, index) => prefix.slice(0, index + 1));
  const earlier = [handles("id", prefix), ...starts.map((start) => prefixRootHandle(handles, start))];
  if (earlier.some(wasForgotten) || (await mayLieInObject(image, { prefixes: [root] }))) return root;
  throw notFound("unknown_root", `Store ${head.store} has no id that starts with "${prefix}".`);
}

async function firstUnknown(image: ImageReader, revisions: readonly Reference[]): Promise<Reference | undefined> {
  const { ctx, head, handles } = image;
  // Roots that would touch a quarter of the catalog's blocks cost less together than one by one.
  if (revisions.length <= Math.max(FEW_ROOTS, head.image.objects / ctx.tuning.catalogBlockRows / 4)) {
    return revisions[(await unlessDamaged(referenceStandings(image, revisions)))?.indexOf("unknown") ?? -1];
  }
  const loadRoots = async ({ window }: Neighbourhood): Promise<Inventory> => {
    await window.loadHandles(revisions.map(({ revision }) => handles("object", revision)));
    return window.inventory;
  };
  const inventory = (await unlessDamaged(loadAround(ctx, head, { load: loadRoots }))) ?? (await loadLive(ctx, head));
  const wasForgotten = await tombstonesOf(ctx, head);
  if (inventory.lost.size > 0) return undefined;
  return revisions.find(({ id, revision }) => {
    const handle = handles("object", revision);
    const row = inventory.byHandle.first(handle);
    return row === undefined ? !wasForgotten(handle) : inventory.kind(row) !== "revision" || inventory.name(row) !== id;
  });
}

/**
 * Refuses a malformed address that the store does not know. A request for it would succeed, and miss the person meant.
 */
export async function refuseBrokenAddress(image: ImageReader, person: Identifier): Promise<void> {
  const fault = addressFault(person.typed);
  if (fault === undefined || ["present", "erased"].includes((await standingOf(image, person)).status)) return;
  throw invalid("invalid_identifier", `Store ${image.head.store} knows nobody as "${person.typed}", which ${fault}.`, {
    next: "Correct it, and give each person by themselves.",
  });
}

/**
 * Turns named roots into handles. It refuses a root that is unknown and was never forgotten. Damage is left for the
 * preview to report.
 */
export async function resolveRoots(ctx: Context, store: string, roots: Roots): Promise<StoredRoots> {
  const { ids = [], streams = [], everything } = roots;
  const revisions = bareReferences(store, roots.revisions ?? []);
  const people = identifiersOf([...(roots.subject === undefined ? [] : [roots.subject]), ...(roots.subjects ?? [])]);
  const prefixes = [...new Set([...(roots.prefix === undefined ? [] : [roots.prefix]), ...(roots.prefixes ?? [])])];
  for (const prefix of prefixes) checkPrefix(prefix);
  const saved = roots.saved && checkRange(roots.saved);
  return readingAfresh(ctx, store, async (image) => {
    const count = revisions.length + ids.length + prefixes.length + streams.length;
    enforce(image.head.limits, "maxArtifacts", count, "The number of roots");
    const unknown = await firstUnknown(image, revisions);
    if (unknown && !(await mayLieInObject(image, { objects: [image.handles("object", unknown.revision)] }))) {
      throw notFound("unknown_root", missing(store, unknown).message);
    }
    await pMap(people, (person) => refuseBrokenAddress(image, person), { concurrency: 16 });
    return {
      ...subjectRoots(image.handles, people),
      objects: revisions.map(({ revision }) => image.handles("object", revision)),
      names: [...(await resolveNames(image, "id", ids)), ...(await resolveNames(image, "stream", streams))],
      prefixes:
        prefixes.length > 0
          ? await pMap(prefixes, (prefix) => resolvePrefix(image, prefix), { concurrency: 16 })
          : undefined,
      saved,
      everything: everything === true,
    };
  });
}
