import pMap from "p-map";
import { groupBy } from "../../kernel/common/collections.ts";
import type { Context } from "../../kernel/ports/context.ts";
import type { Inventory } from "../../storage/catalog/inventory.ts";
import { stubRows } from "../../storage/catalog/stubs.ts";
import { type Prerequisite, relink } from "../../storage/image/relink.ts";
import { measureObject, stubDamaged } from "../../storage/image/remains.ts";
import type { Strays } from "../../storage/image/stray-objects.ts";
import { structuralFaults } from "../../storage/image/structure.ts";
import { recordsLacking } from "../../storage/image/tail-notes.ts";
import { isCatalogKey, isTailKey, OPAQUE, rowAtKey } from "../../storage/image/unreadable.ts";
import { firstNamedAt, type JournalEntry } from "../../storage/journal/entry.ts";
import type { Hold } from "../../storage/journal/holds.ts";
import { endOfAttempt } from "../../storage/journal/witness.ts";
import { descriptorKey } from "../../storage/layout.ts";
import { liveSite } from "../../store/access/seen-tail.ts";
import type { Taken } from "../requests/request.ts";
import { keepWhole } from "./held-damage.ts";
import { objectHolds } from "./held-rows.ts";
import {
  type Losses,
  lostRowsWhere,
  markDamage,
  recoverFromRepeats,
  recoverTail,
  straysOf,
  stubPrerequisites,
} from "./losses.ts";

// A restore keeps whatever the store still has. It looks at the damage, merges its source, and then settles what is
// left: a record becomes a stub, and an object whose records cannot be told is deleted only by name.

/** What was known of the damage before the source was merged. */
export interface DamageSurvey {
  readonly identities: ReadonlyMap<number, Prerequisite>;
  readonly strays: Strays;
}

export interface RestoreTerms {
  readonly holds: readonly Hold[];
  readonly taken: Taken | undefined;
  readonly giveUp: ReadonlySet<string>;
  /** How many rows the source added. */
  readonly added: number;
}

export async function surveyDamage(
  ctx: Context,
  head: JournalEntry,
  live: Inventory,
  suspected: Iterable<number>,
  losses: Losses,
): Promise<DamageSurvey> {
  await markDamage(ctx, live, [...suspected, ...(await structuralFaults(live)).keys()]);
  await recoverTail(ctx, head, live, losses);
  await recoverFromRepeats(ctx, live, [...live.damaged], losses);
  const identities = await relink(ctx, live);
  return { identities, strays: live.lost.size > 0 ? await straysOf(ctx, head, live) : { sealed: [], uploads: [] } };
}

/**
 * Whether the copy must have every record of the live base: it is complete, and was taken after that image went live.
 */
async function coversBase(ctx: Context, { store, image }: JournalEntry, taken: Taken | undefined): Promise<boolean> {
  if (image.objects === 0) return true;
  if (taken?.seq === undefined || taken.partial || taken.seq < firstNamedAt(image.name)) return false;
  return taken.seq > ((await endOfAttempt(ctx, store, image.name))?.seq ?? Infinity);
}

/** Objects with bytes that nothing accounts for, under the key of what is unreadable. */
type Opaque = Map<string, string[]>;

async function settleTail(
  ctx: Context,
  head: JournalEntry,
  live: Inventory,
  { strays }: DamageSurvey,
  losses: Losses,
): Promise<Opaque> {
  const opaque: Opaque = new Map();
  if (live.lost.size === 0) return opaque;
  const lacking = await recordsLacking(ctx, liveSite(ctx, head), live);
  for (const row of lostRowsWhere(live, isTailKey).filter((each) => !losses.discarded.has(each))) {
    const key = live.name(row);
    const record = rowAtKey(live, key);
    losses.discarded.add(row);
    if (record !== undefined && !live.isStub(record)) continue;
    if (await measureObject(ctx, { bucket: "content", key })) opaque.set(key, [key, ...strays.uploads]);
    else if (lacking.get(key) !== 0) {
      if (record === undefined) losses.vanished.set(key, lacking.get(key) ?? 1);
      // A large payload is an object of its own, and outlasts the record that named it.
      if (strays.uploads.length > 0) opaque.set(key, strays.uploads);
    }
  }
  return opaque;
}

async function settleCatalog(
  ctx: Context,
  head: JournalEntry,
  live: Inventory,
  { strays }: DamageSurvey,
  { taken, added }: RestoreTerms,
  losses: Losses,
): Promise<Opaque> {
  const rows = lostRowsWhere(live, isCatalogKey);
  for (const row of rows) losses.discarded.add(row);
  if (rows.length === 0 || (await coversBase(ctx, head, taken))) return new Map();
  const site = liveSite(ctx, head);
  const keys = [...groupBy(rows, (row) => live.name(row))];
  // Which rows the source has brought back cannot be told, so this is the least that is lost.
  let explained = added + losses.stubbed.length;
  for (const [key, { length }] of keys) {
    const unread = key === descriptorKey(site) ? head.image.objects : length;
    if (unread > explained) losses.vanished.set(key, unread - explained);
    explained = Math.max(explained - unread, 0);
  }
  const external = live.rowsWhere((row) => live.isExternal(row));
  const restored = new Set(external.map((row) => live.content(row)));
  const isRestored = async (key: string): Promise<boolean> =>
    restored.size > 0 && restored.has((await measureObject(ctx, { bucket: "content", key }))?.content ?? "");
  const objects = (
    await pMap(strays.sealed, async (key) => ((await isRestored(key)) ? [] : key), { concurrency: 4 })
  ).flat();
  return new Map(objects.length > 0 ? keys.map(([key]) => [key, objects]) : []);
}

/** Drops or keeps the stubs that stand for a whole object. An earlier replacement made them because of a hold. */
function settleKeptObjects(live: Inventory, { holds, giveUp }: RestoreTerms, losses: Losses): void {
  const rows = stubRows(live).filter((row) => live.kind(row) === "lost" && !live.hasLostEdges(row));
  const holdOnObject = objectHolds(live, rows.length > 0 ? holds : []);
  for (const row of rows) {
    const key = live.name(row);
    const record = rowAtKey(live, key);
    const isRestored = record !== undefined && !live.isStub(record);
    if (isRestored || live.nameHandle(row) !== OPAQUE) {
      losses.discarded.add(row);
      if (record === undefined) losses.vanished.set(key, 1);
    } else if (giveUp.has(key) && holdOnObject(key) === undefined) {
      losses.discarded.add(row);
      losses.givenUp.push(key);
    } else losses.kept.push(row);
  }
}

/**
 * Settles all the damage that the source did not repair. Each damaged or lost row ends up as a stub, or is discarded.
 */
export async function settleDamage(
  ctx: Context,
  head: JournalEntry,
  live: Inventory,
  survey: DamageSurvey,
  terms: RestoreTerms,
  losses: Losses,
): Promise<void> {
  const damaged = [...live.damaged];
  await stubDamaged(ctx, live, damaged);
  for (const row of [...damaged, ...stubPrerequisites(ctx, head, live, survey.identities)]) losses.stubbed.push(row);
  settleKeptObjects(live, terms, losses);
  const opaque = [
    ...(await settleTail(ctx, head, live, survey, losses)),
    ...(await settleCatalog(ctx, head, live, survey, terms, losses)),
  ];
  const holdOnObject = objectHolds(live, opaque.length > 0 ? terms.holds : []);
  const held = new Set<string>();
  for (const [key, objects] of opaque) {
    if (holdOnObject(key) !== undefined) for (const object of objects) held.add(object);
    else (terms.giveUp.has(key) ? losses.givenUp : losses.unapproved).push(key);
  }
  for (const row of await keepWhole(ctx, head, live, [...held])) {
    losses.discarded.delete(row);
    losses.kept.push(row);
  }
  // What is still lost was needed only by rows that the source has since replaced.
  for (const row of live.lost) losses.discarded.add(row);
}
