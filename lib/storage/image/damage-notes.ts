import { at, groupBy } from "../../kernel/common/collections.ts";
import type { Context } from "../../kernel/ports/context.ts";
import { raiseFlag } from "../attention-flags.ts";
import type { Inventory } from "../catalog/inventory.ts";
import { isBlobIntact } from "../catalog/records.ts";
import type { Handle } from "../journal/handles.ts";
import { IMAGES_ROOT, type Site } from "../layout.ts";
import { notedObjects, noteObjects, type ObjectFault } from "./damaged-objects.ts";
import { dropNote, notesUnder, putNote } from "./image-notes.ts";
import { objectsOf } from "./verify-rows.ts";

// When a deep check or a copy finds damaged bytes, it notes them here. Quick checks, which read no payloads, can then
// report that damage too.

/** Enough to tell whether the damage is still there. A deep check lists the rest. */
const MAX_NOTED = 100;

const damageRoot = (site: Site): string => `${site.prefix}damage/`;

const storeOf = ({ prefix }: Site): string => prefix.slice(IMAGES_ROOT.length).split("/")[0] ?? "";

async function putDamageNote(ctx: Context, site: Site, key: string, handles: readonly Handle[]): Promise<void> {
  await raiseFlag(ctx, storeOf(site), "damage");
  await putNote(ctx, key, handles);
}

export interface NotedDamage {
  /** Records whose bytes did not match when they were last read. */
  readonly changed: readonly Handle[];
  /** Whether objects were missing at the last look. */
  readonly isIncomplete: boolean;
}

export async function notedDamage(ctx: Context, site: Site): Promise<NotedDamage> {
  const notes = await notesUnder<Handle[]>(ctx, damageRoot(site));
  return {
    changed: notes.get(`${damageRoot(site)}changed`) ?? [],
    isIncomplete: notes.has(`${damageRoot(site)}incomplete`),
  };
}

export function noteIncomplete(ctx: Context, site: Site, isIncomplete: boolean): Promise<void> {
  const key = `${damageRoot(site)}incomplete`;
  return isIncomplete ? putDamageNote(ctx, site, key, []) : dropNote(ctx, key);
}

/** Notes the packs and large payloads that hold damaged rows, and withdraws the note of any that is whole again. */
async function noteObjectsRead(
  ctx: Context,
  site: Site,
  inventory: Inventory,
  read: readonly number[],
  damaged: readonly number[],
): Promise<void> {
  const [store, bucket] = [storeOf(site), site.bucket];
  const noted = await notedObjects(ctx, store, bucket);
  const objects = [
    ...objectsOf(inventory, damaged).slice(0, MAX_NOTED),
    ...objectsOf(inventory, noted.size > 0 ? read : []).filter(({ key }) => noted.has(key)),
  ];
  const findings = new Map<string, ObjectFault | undefined>();
  for (const object of objects) {
    if (!findings.has(object.key)) findings.set(object.key, (await isBlobIntact(ctx, object)) ? undefined : "changed");
  }
  if (findings.size > 0) await noteObjects(ctx, store, bucket, findings);
}

/** Notes which of the rows that were just read are damaged, and withdraws the note of any that is whole again. */
export async function noteReading(
  ctx: Context,
  site: Site,
  inventory: Inventory,
  read: readonly number[],
  damaged: readonly number[],
): Promise<void> {
  await noteObjectsRead(ctx, site, inventory, read, damaged);
  const { changed } = await notedDamage(ctx, site);
  if (changed.length + damaged.length === 0) return;
  const wasRead = new Set(read);
  const rows = [...inventory.rowsOf(changed).filter((row) => !wasRead.has(row)), ...damaged];
  const handles = rows.slice(0, MAX_NOTED).map((row) => inventory.handle(row));
  const key = `${damageRoot(site)}changed`;
  await (handles.length > 0 ? putDamageNote(ctx, site, key, handles) : dropNote(ctx, key));
}

/** Notes damaged rows that a copy met, each with the live image or the backup in which it lies. */
export async function noteMetDamage(ctx: Context, inventory: Inventory, damaged: readonly number[]): Promise<void> {
  const siteOf = (row: number): Site => inventory.container(row).site;
  for (const [prefix, rows] of groupBy(damaged, (row) => siteOf(row).prefix)) {
    if (prefix.startsWith(IMAGES_ROOT)) await noteReading(ctx, siteOf(at(rows, 0)), inventory, rows, rows);
  }
}
