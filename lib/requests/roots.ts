import pMap from "p-map";
import type { Context } from "../core/context.ts";
import { invalid, notFound } from "../core/errors.ts";
import type { RedactionReason } from "../evidence/vocabulary.ts";
import type { Reference } from "../graft/reference.ts";
import { assertText } from "../graft/text.ts";
import type { ImageReader } from "../image/image-reader.ts";
import { loadLive, unlessDamaged } from "../image/load-inventory.ts";
import type { Handle } from "../journal/handles.ts";
import { enforce } from "../journal/limits.ts";
import { tombstonesOf } from "../journal/tombstones.ts";
import { objectRoots } from "../replacement/object-roots.ts";
import { readingAfresh } from "../store/access.ts";
import { lookInInventory } from "../store/kept-inventory.ts";
import { bareReferences, type LooseReference, missing, standingsOf } from "../store/references.ts";
import { addressFault } from "../subjects/identifier.ts";
import { subjectRoots } from "../subjects/roots.ts";
import { type Identifier, identifiersOf } from "../subjects/spellings.ts";
import { standingOf } from "../subjects/standing.ts";

const FEW_ROOTS = 64;

/** Save times in milliseconds since the epoch: `from` is included, `before` is not. */
interface TimeRange {
  readonly from?: number | undefined;
  readonly before?: number | undefined;
}

/** Where a Forget starts, by name. */
export interface Roots {
  readonly revisions?: readonly LooseReference[] | undefined;
  /** Every revision of each. */
  readonly ids?: readonly string[] | undefined;
  readonly streams?: readonly string[] | undefined;
  /** A person, by any of their identifiers. One that the store does not know is barred, not refused. */
  readonly subject?: string | undefined;
  readonly subjects?: readonly string[] | undefined;
  readonly saved?: TimeRange | undefined;
  readonly everything?: boolean | undefined;
}

/** The same as handles, which may be kept. */
export interface StoredRoots {
  readonly objects: readonly Handle[];
  /** Of ids and stream names. */
  readonly names: readonly Handle[];
  /** Roots if the store holds them, and tombstoned even if it does not. */
  readonly barred: readonly Handle[];
  /** For the redaction records of documents and messages, by their opaque ids. */
  readonly reasons?: Readonly<Record<string, RedactionReason>> | undefined;
  /** A document that has no entry in `reasons` counts as held, so that another's period cannot cut its own short. */
  readonly sparesDocuments?: boolean | undefined;
  /** Of people's identifiers, in the order given. An alias brings its person. */
  readonly subjects?: readonly Handle[] | undefined;
  /** For each of those, the handles under which an earlier release may have stored it. */
  readonly spellings?: readonly (readonly Handle[])[] | undefined;
  readonly saved?: TimeRange | undefined;
  readonly everything?: boolean | undefined;
}

export const NO_ROOTS: StoredRoots = { objects: [], names: [], barred: [] };

function checkRange({ from, before }: TimeRange): TimeRange {
  const given = [from, before].filter((time) => time !== undefined);
  if (given.length === 0 || !given.every(Number.isFinite) || (from ?? -Infinity) >= (before ?? Infinity)) {
    throw invalid("invalid_roots", "A range of save times needs a start, an end, or a start before its end.");
  }
  return { from, before };
}

/** A root that no record has is still known, if an unreadable object that was kept may hold it. */
async function mayLieInObject(image: ImageReader, roots: Partial<StoredRoots>): Promise<boolean> {
  const look = lookInInventory(image, (inventory) => objectRoots(inventory, { ...NO_ROOTS, ...roots }).length > 0);
  return (await unlessDamaged(look)) ?? false;
}

async function resolveNames(image: ImageReader, domain: "id" | "stream", given: readonly string[]): Promise<Handle[]> {
  const wasForgotten = await tombstonesOf(image.ctx, image.head);
  const resolve = async (name: string): Promise<Handle> => {
    assertText(name, domain);
    const handle = image.handles(domain, name);
    if (wasForgotten(handle)) return handle;
    const records = await unlessDamaged(domain === "id" ? image.revisionsOf(name) : image.decisionsOf(name));
    if (records?.length !== 0 || (await mayLieInObject(image, { names: [handle] }))) return handle;
    throw notFound("unknown_root", `Store ${image.head.store} has no ${domain} "${name}".`);
  };
  return pMap(new Set(given), resolve, { concurrency: 16 });
}

async function firstUnknown(image: ImageReader, revisions: readonly Reference[]): Promise<Reference | undefined> {
  const { ctx, head, handles } = image;
  // Roots that would touch a quarter of the catalog's blocks cost more one by one than the whole catalog does.
  if (revisions.length <= Math.max(FEW_ROOTS, head.image.objects / ctx.tuning.catalogBlockRows / 4)) {
    return revisions[(await unlessDamaged(standingsOf(image, revisions)))?.indexOf("unknown") ?? -1];
  }
  const [inventory, wasForgotten] = await Promise.all([loadLive(ctx, head), tombstonesOf(ctx, head)]);
  if (inventory.lost.size > 0) return undefined;
  return revisions.find(({ id, revision }) => {
    const handle = handles("object", revision);
    const row = inventory.byHandle.first(handle);
    return row === undefined ? !wasForgotten(handle) : inventory.kind(row) !== "revision" || inventory.name(row) !== id;
  });
}

/** A request for it would find nobody and report success, and miss the person whom it was meant for. */
export async function refuseBrokenAddress(image: ImageReader, person: Identifier): Promise<void> {
  const fault = addressFault(person.typed);
  if (fault === undefined || ["present", "erased"].includes((await standingOf(image, person)).status)) return;
  throw invalid("invalid_identifier", `Store ${image.head.store} knows nobody as "${person.typed}", which ${fault}.`, {
    next: "Correct it, and give each person by themselves.",
  });
}

/** Refuses by name a root that is unknown and was never forgotten. Damage is left for the preview to report. */
export async function resolveRoots(ctx: Context, store: string, roots: Roots): Promise<StoredRoots> {
  const { ids = [], streams = [], everything } = roots;
  const revisions = bareReferences(store, roots.revisions ?? []);
  const people = identifiersOf([...(roots.subject === undefined ? [] : [roots.subject]), ...(roots.subjects ?? [])]);
  const saved = roots.saved && checkRange(roots.saved);
  return readingAfresh(ctx, store, async (image) => {
    enforce(image.head.limits, "maxArtifacts", revisions.length + ids.length + streams.length, "The number of roots");
    const unknown = await firstUnknown(image, revisions);
    if (unknown && !(await mayLieInObject(image, { objects: [image.handles("object", unknown.revision)] }))) {
      throw notFound("unknown_root", missing(store, unknown).message);
    }
    await pMap(people, (person) => refuseBrokenAddress(image, person), { concurrency: 16 });
    return {
      ...subjectRoots(image.handles, people),
      objects: revisions.map(({ revision }) => image.handles("object", revision)),
      names: [...(await resolveNames(image, "id", ids)), ...(await resolveNames(image, "stream", streams))],
      saved,
      everything: everything === true,
    };
  });
}
