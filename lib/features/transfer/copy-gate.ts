import pMap from "p-map";
import { isOutdated, outdatedCopy } from "../../forget/planner/origin.ts";
import type { Origin, Taken } from "../../forget/requests/request.ts";
import type { Inferred } from "../../kernel/common/inferred.ts";
import { type ForgetgateError, invalid, refused } from "../../kernel/errors/errors.ts";
import { buildManifest } from "../../kernel/graft/manifest.ts";
import type { Context } from "../../kernel/ports/context.ts";
import type { JournalEntry } from "../../storage/journal/entry.ts";
import { assertCurrent } from "../../storage/journal/gate.ts";
import { findHead, isStoreName } from "../../storage/journal/journal.ts";
import { FIRST_EPOCH } from "../../storage/journal/tombstones.ts";
import { type Writer, writersOf } from "./copy-notes.ts";
import { exportersOf } from "./provenance.ts";
import type * as schemas from "./schemas.ts";
import { labelledWriter, unlabelledWriters } from "./untimed-bundles.ts";

/** What a client found in a folder. The witness then says which store wrote that copy, and when. */
export type CopyDescription = Inferred<typeof schemas.copyDescription>;

export type Intent = Inferred<typeof schemas.transferIntent>;

/** How a copy is taken in. */
export interface IntakeTerms {
  readonly taken?: Taken | undefined;
  readonly origin?: Origin | undefined;
  readonly withoutPeople?: boolean | undefined;
}

interface CopyIdentity {
  readonly writers: readonly Writer[];
  /** The store that `bundle.json` names wrote it, just as it is. */
  readonly isAsLabelled: boolean;
}

const EMPTY_MANIFEST = buildManifest([]).id;

async function writerAsLabelled(ctx: Context, { manifest, labels }: CopyDescription): Promise<Writer | undefined> {
  if (!labels || !isStoreName(labels.scope)) return undefined;
  const { scope, generation } = labels;
  const writers = await writersOf(ctx, { bundle: manifest, generation });
  return writers.find(({ store }) => store === scope) ?? labelledWriter(ctx, scope, manifest, generation);
}

/**
 * Finds which stores wrote a copy. Two stores can hold the same objects, so the most specific marks are tried first.
 */
async function identify(ctx: Context, store: string, copy: CopyDescription | undefined): Promise<CopyIdentity> {
  if (!copy) return { writers: [], isAsLabelled: false };
  const { manifest, times } = copy;
  const labelled = await writerAsLabelled(ctx, copy);
  if (labelled) return { writers: [labelled], isAsLabelled: true };
  if (times) return { writers: await writersOf(ctx, { times }), isAsLabelled: false };
  const [exporters, bundlers] = await Promise.all([
    writersOf(ctx, { objects: manifest }),
    unlabelledWriters(ctx, manifest),
  ]);
  // A bundle that gets here was written by Graft. Another store that exported the same objects may have been filled
  // from this very bundle, so it does not count as the writer.
  const counted = copy.labels ? exporters.filter((writer) => writer.store === store) : exporters;
  return { writers: [...counted, ...bundlers], isAsLabelled: false };
}

export function otherStore(store: string, owner: string): ForgetgateError {
  return refused("other_store", `The backup is of store ${JSON.stringify(owner)}, and not of ${store}.`, {
    next: `Restore it into its own store. To list the backups of this one: forgetgate backups ${store}`,
  });
}

/** Why a restore, which takes only a bundle that this store wrote, does not take this. */
function notRestorable(
  store: string,
  exists: boolean,
  copy: CopyDescription | undefined,
  identity: CopyIdentity,
): Error {
  const { writers, isAsLabelled } = identity;
  const scope = copy?.labels?.scope ?? store;
  const owner = isAsLabelled
    ? scope
    : ((writers.find((writer) => writer.store === store) ?? writers[0])?.store ?? scope);
  if (owner !== store) return otherStore(store, owner);
  const command = `forgetgate import ${store} DIR${copy?.reserved?.length && writers.length === 0 ? " --without-people" : ""}`;
  if (!exists) {
    return refused("unknown_store", `There is no store ${store} here, so nothing says what it has forgotten.`, {
      next: `Put its witness and keys back. Or start a new store from the bundle: ${command}`,
    });
  }
  return invalid("invalid_bundle", `"bundle.json": It was changed, or store ${store} did not write it.`, {
    next: `Restore an unchanged copy. For a bundle that was written elsewhere: ${command}`,
  });
}

/**
 * A store that wrote these objects and has forgotten nothing since. One is enough. Throws if every writer is outdated.
 */
async function currentOrigin(ctx: Context, writers: readonly Origin[]): Promise<Origin | undefined> {
  for (const { store, epoch } of writers) if (!(await isOutdated(ctx, { store, epoch }))) return { store, epoch };
  if (writers[0]) throw outdatedCopy(writers[0].store);
  return undefined;
}

function peopleAreKnown(store: string): ForgetgateError {
  return invalid("own_copy", `Store ${store} wrote this copy, so it takes it back with its people.`, {
    next: "Run the command again, and leave out --without-people.",
  });
}

/**
 * Admits a copy without its people only if neither this store nor its origin has forgotten anything since. Its data
 * could otherwise be that of someone who was erased.
 */
async function admitWithoutPeople(
  ctx: Context,
  store: string,
  head: JournalEntry | undefined,
  copy: CopyDescription | undefined,
  origin: Origin | undefined,
): Promise<IntakeTerms> {
  if (head && head.tombstones.length > 0) {
    throw refused("forgotten", `Store ${store} has forgotten something, and cannot tell whose data this copy holds.`, {
      next: "Import it into a new store, and repeat the Forgets there.",
    });
  }
  // An edited copy's origin is still found by its people's records. Its age is unknown, so any Forget there refuses it.
  const exporters = origin ? [] : await exportersOf(ctx, copy?.reserved ?? []);
  const origins = await pMap(exporters, (exporter) => currentOrigin(ctx, [{ store: exporter, epoch: FIRST_EPOCH }]));
  return { origin: origin ?? origins[0], withoutPeople: true };
}

/**
 * Decides whether a copy may be taken in, before any of it is sent. The client describes the copy, so this guards
 * against mistakes only: a writer who meant to bring data back could as well save it again. Tombstones apply whatever
 * the client says.
 */
export async function admitCopy(ctx: Context, store: string, intent: Intent): Promise<IntakeTerms> {
  const { copy, purpose, salvage, withoutPeople } = intent;
  const head = await findHead(ctx, store);
  const identity = await identify(ctx, store, copy);
  const own = identity.writers.find((writer) => writer.store === store);
  if (purpose === "restore" && !(own && identity.isAsLabelled)) {
    throw notRestorable(store, head !== undefined, copy, identity);
  }
  if (own) {
    if (withoutPeople) throw peopleAreKnown(store);
    if (head && identity.isAsLabelled && !salvage) assertCurrent(head, own.taken.generation, purpose);
    return { taken: own.taken };
  }
  const origin = copy?.manifest === EMPTY_MANIFEST ? undefined : await currentOrigin(ctx, identity.writers);
  return withoutPeople ? admitWithoutPeople(ctx, store, head, copy, origin) : { origin };
}
