import type { Context } from "../../kernel/ports/context.ts";
import type { Draft } from "../catalog/drafts.ts";
import type { Handle } from "../journal/handles.ts";
import { type Site, tailRoot } from "../layout.ts";

const FILTER_BYTES = 64;
/** A filter with more bytes in use than this lets too many ids through. */
const CROWDED_BYTES = 32;

export const batchesRoot = (site: Site): string => `${tailRoot(site)}batches/`;

const filterBits = (id: Handle): number[] =>
  [0, 4].map((start) => Number.parseInt(id.slice(start, start + 4), 16) % (FILTER_BYTES * 8));

function filterOf(ids: readonly Handle[]): string {
  const filter = Buffer.alloc(FILTER_BYTES);
  for (const bit of ids.flatMap(filterBits)) filter[bit >> 3] = filter.readUInt8(bit >> 3) | (1 << (bit & 7));
  return filter.toString("hex");
}

/** The key holds the batch's latest save time and a Bloom filter of its ids, so a listing tells which batches to open. */
export function batchKey(ctx: Context, site: Site, drafts: readonly Draft[]): string {
  const filter = filterOf(drafts.map(({ entry }) => entry.nameHandle));
  const newest = drafts.reduce((time, { entry }) => Math.max(time, entry.savedAt), 0);
  return `${batchesRoot(site)}${ctx.random(8).toString("hex")}_${newest}-${filter}`;
}

/** The latest save time in a batch. The key of a slot, or of an earlier release's batch, does not say. */
export function batchTime(key: string): number | undefined {
  const time = /_([\d.]+)-[0-9a-f]+$/.exec(key)?.[1];
  return time === undefined ? undefined : Number(time);
}

/** Whether `slotKey` made this key. Slots hold only Forgetgate's own records, so an ordinary save can skip them. */
export const isSlot = (key: string): boolean => /\/[0-9a-f]{32}-[0-9a-f]+$/.test(key);

/** A batch key that depends only on the ids, so that only one of two racing writers can store the batch. */
export function slotKey(site: Site, ids: readonly Handle[]): string {
  return `${batchesRoot(site)}${ids[0]}-${filterOf(ids)}`;
}

const MARKER_NAME = "deleted-";

/** A delete's marker lies among the batches, so that one listing finds both. */
export function markerKey(ctx: Context, site: Site, names: readonly Handle[]): string {
  return `${batchesRoot(site)}${MARKER_NAME}${ctx.random(8).toString("hex")}-${filterOf(names)}`;
}

export const isMarkerKey = (key: string): boolean => key.includes(`/tail/batches/${MARKER_NAME}`);

const filterIn = (key: string): Buffer => Buffer.from(key.slice(-2 * FILTER_BYTES), "hex");

export function batchFilter(key: string): (id: Handle) => boolean {
  const filter = filterIn(key);
  return (id) => filterBits(id).every((bit) => ((filter[bit >> 3] ?? 0xff) & (1 << (bit & 7))) !== 0);
}

export function isCrowded(key: string): boolean {
  return filterIn(key).filter((byte) => byte !== 0).length > CROWDED_BYTES;
}
