import pMap from "p-map";
import { DAY, MINUTE, sortableTime } from "../../kernel/common/time.ts";
import { codeOf } from "../../kernel/errors/errors.ts";
import type { Context } from "../../kernel/ports/context.ts";
import { PARTITIONS } from "../../kernel/ports/partitions.ts";
import { sharedRun } from "../../kernel/ports/shared-run.ts";
import type { TableItem } from "../../kernel/ports/table.ts";
import { isHandStarted } from "./hand-started.ts";
import type { Request } from "./request.ts";
import { newRun, storeOfRequest, timeInId } from "./request-id.ts";
import { currentRow, noteAsOpen, type RequestRow, readRow, rowOf, writeRow } from "./request-rows.ts";
import { listRequestVersions, offerVersion, periodOf, storesWithRequests } from "./request-versions.ts";
import { hasEnded, isActive } from "./status.ts";

// The witness holds the lasting state of each request, and the work table holds a copy that can be listed. This file
// repairs the table after it has been lost or rolled back.

/** For this long, listings trust a table that was found whole. A single request is always checked. */
const TRUSTED_MILLISECONDS = 5 * MINUTE;
/** Allows for ids that were made by a slow clock. */
const SKEW_MILLISECONDS = DAY;
/** No store has this name. */
const ALL_STORES = "*";

/**
 * A row which says that the table agreed with the witness at this time. It is lost or rolled back along with the table.
 */
interface Marker {
  readonly at: number;
  readonly owner?: string | undefined;
}

const markerKey = (store: string): string => `reconciled#${store}`;

async function markerOf(ctx: Context, store: string): Promise<Marker | undefined> {
  const text = await ctx.work.get(PARTITIONS.schedule, markerKey(store));
  return text === undefined ? undefined : JSON.parse(text);
}

async function writeMarker(ctx: Context, store: string, at: number): Promise<void> {
  const marker: Marker = { at, owner: ctx.processName };
  // A full disk must not keep anyone from looking at the requests. Without the marker, the next call checks again.
  await ctx.work
    .put({ partition: PARTITIONS.schedule, key: markerKey(store), value: JSON.stringify(marker) })
    .catch((error: unknown) => ctx.log("reconcile_failed", { store, code: codeOf(error) }));
}

/**
 * Whether the marker is recent and this process's own. A data folder's files may be replaced while no process has it
 * open.
 */
function isTrusted(ctx: Context, marker: Marker | undefined): boolean {
  return !!marker && marker.owner === ctx.processName && Math.abs(ctx.clock.now() - marker.at) < TRUSTED_MILLISECONDS;
}

/** The index of open requests as it stands, in one store or in all. */
export async function readOpenIndex(ctx: Context, store?: string): Promise<TableItem[]> {
  const range = store === undefined ? {} : { from: `${store}_`, to: `${store}_~` };
  const items = await ctx.work.query(PARTITIONS.openRequests, range);
  return items.filter(({ key }) => store === undefined || storeOfRequest(key) === store);
}

/** Restores a request, and gives it an execution if it needs one. */
async function restoreRequest(ctx: Context, id: string, listedVersion: number): Promise<void> {
  const stale = await readRow(ctx, id);
  if (stale && listedVersion > 0 && stale.version >= listedVersion) return;
  const row = await currentRow(ctx, id);
  if (!row || !isActive(row.request) || row.request.blocker) return;
  if (isHandStarted(row.request.run) || (await ctx.workflow.isAlive(row.request.run))) return;
  const run = newRun(ctx, id);
  if (await writeRow(ctx, { ...row, request: { ...row.request, run } }, row)) await ctx.workflow.start(id, run);
}

/** Gives a request of format 1, which only the table holds, its first version in the witness. */
async function witnessRow(ctx: Context, id: string): Promise<void> {
  const row = await currentRow(ctx, id);
  if (row?.version !== 0) return;
  await offerVersion(ctx, { ...row, version: 1 });
  if (!hasEnded(row.request)) await currentRow(ctx, id);
}

/**
 * Puts open requests back in the index. If the table was lost between the writes of a request's index entries and its
 * row, nothing else would ever resume it.
 */
async function relistOpen(ctx: Context, store: string, rows: readonly RequestRow[]): Promise<void> {
  const open = rows.map(({ request }) => request).filter((request) => !hasEnded(request));
  if (open.length === 0) return;
  const listed = new Set((await readOpenIndex(ctx, store)).map(({ key }) => key));
  const unlisted = open.filter(({ id }) => !listed.has(id));
  const relist = async (request: Request): Promise<void> => {
    await ctx.hooks.indexRequest(ctx, request, { named: true, aliases: true });
    await noteAsOpen(ctx, request);
  };
  await pMap(unlisted, relist, { concurrency: 16 });
}

async function mendRows(
  ctx: Context,
  store: string,
  versions: Map<string, number>,
  rows: readonly RequestRow[],
): Promise<void> {
  const stored = new Map(rows.map((row) => [row.request.id, row]));
  const isBehind = ([id, version]: [string, number]): boolean => {
    const row = stored.get(id);
    return !row || (!hasEnded(row.request) && (row.version < version || version === 0));
  };
  const behind = [...versions].filter(isBehind);
  await pMap(behind, ([id, version]) => restoreRequest(ctx, id, version), { concurrency: 16 });
  if (behind.length > 0) ctx.log("requests_restored", { store, count: behind.length });
  const unwitnessed = rows.filter(({ request, version }) => version === 0 && !versions.has(request.id));
  await pMap(unwitnessed, ({ request }) => witnessRow(ctx, request.id), { concurrency: 16 });
  await relistOpen(ctx, store, rows);
}

async function rowsFrom(ctx: Context, store: string, from?: string): Promise<RequestRow[]> {
  return (await ctx.work.query(PARTITIONS.requests(store), { from })).map(({ value }) => rowOf(value));
}

/**
 * Reconciles the requests that were open at `since` or made later. No other can have changed, so old ones cost nothing.
 */
async function reconcileSince(ctx: Context, store: string, since: number): Promise<void> {
  const earliest = sortableTime(Math.max(Math.min(since, ctx.clock.now()) - SKEW_MILLISECONDS, 0));
  const isRecent = (id: string): boolean => timeInId(id) >= earliest;
  const older = new Set((await readOpenIndex(ctx, store)).map(({ key }) => key).filter((id) => !isRecent(id)));
  const periods = new Set([...older].map((id) => periodOf(timeInId(id))));
  const listed = await listRequestVersions(ctx, store, (period) => period >= periodOf(earliest) || periods.has(period));
  const versions = new Map([...listed].filter(([id]) => isRecent(id) || older.has(id)));
  const [recentRows, olderRows] = await Promise.all([
    rowsFrom(ctx, store, `${store}_${earliest}`),
    pMap(older, async (id) => (await readRow(ctx, id)) ?? [], { concurrency: 16 }),
  ]);
  await mendRows(ctx, store, versions, [...recentRows, ...olderRows.flat()]);
}

/** Puts back every request of a store that the table has lost, or holds in an older state than the witness does. */
export async function reconcileRequests(ctx: Context, store: string): Promise<void> {
  const startedAt = ctx.clock.now();
  await mendRows(ctx, store, await listRequestVersions(ctx, store), await rowsFrom(ctx, store));
  await writeMarker(ctx, store, startedAt);
}

async function reconcileUnlessTrusted(ctx: Context, store: string): Promise<void> {
  const startedAt = ctx.clock.now();
  const marker = await markerOf(ctx, store);
  if (!marker) return reconcileRequests(ctx, store);
  if (isTrusted(ctx, marker)) return;
  await reconcileSince(ctx, store, marker.at);
  await writeMarker(ctx, store, startedAt);
}

/** One store's failure holds up no other, and leaves the whole to be tried again. */
async function rebuildAllStores(ctx: Context): Promise<void> {
  const open = (await readOpenIndex(ctx)).map(({ key }) => storeOfRequest(key));
  const rebuild = async (store: string): Promise<boolean> => {
    try {
      if (!(await markerOf(ctx, store))) await reconcileRequests(ctx, store);
      return true;
    } catch (error) {
      ctx.log("reconcile_failed", { store, code: codeOf(error) });
      return false;
    }
  };
  const rebuilt = await pMap(new Set([...open, ...(await storesWithRequests(ctx))]), rebuild, { concurrency: 4 });
  if (rebuilt.every(Boolean)) await writeMarker(ctx, ALL_STORES, ctx.clock.now());
}

/**
 * Call before listing requests. It usually costs one read. Given a store, it repairs a table that was lost or rolled
 * back. Without one it notices only a lost table, and leaves rollbacks to the daily pass.
 */
export async function ensureReconciled(ctx: Context, store?: string): Promise<void> {
  const marker = await markerOf(ctx, store ?? ALL_STORES);
  if (store === undefined ? marker : isTrusted(ctx, marker)) return;
  await sharedRun(ctx, `reconcile/${store ?? ALL_STORES}`, () =>
    store === undefined ? rebuildAllStores(ctx) : reconcileUnlessTrusted(ctx, store),
  );
}
