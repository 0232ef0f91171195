import pMap from "p-map";
import { at, groupBy } from "../../kernel/common/collections.ts";
import { HOUR } from "../../kernel/common/time.ts";
import { failed, notFound } from "../../kernel/errors/errors.ts";
import type { Context } from "../../kernel/ports/context.ts";
import { PARTITIONS } from "../../kernel/ports/partitions.ts";
import type { TableItem } from "../../kernel/ports/table.ts";
import { ensureReconciled, readOpenIndex, reconcileRequests } from "./reconcile.ts";
import type { Request } from "./request.ts";
import { storeOfRequest } from "./request-id.ts";
import { currentRow, despiteRaces, noteAsOpen, type RequestRow, readRow, rowOf, writeRow } from "./request-rows.ts";
import { offerVersion, type Versioned } from "./request-versions.ts";
import { hasEnded, mayBecome } from "./status.ts";

/** An index row this old with no request was left by a crash before the request was witnessed. */
const ORPHAN_MILLISECONDS = HOUR;
/** With more open than this, one query costs less than a read of each. */
const FEW_REQUESTS = 8;

const parse = (text: string): Request => rowOf(text).request;

export async function createRequest(ctx: Context, request: Request): Promise<void> {
  const first = { request, version: 1 };
  await noteAsOpen(ctx, request);
  // A repeated step can make the same id again, and then the first request stands.
  if (!(await offerVersion(ctx, first))) return;
  await ctx.hooks.indexRequest(ctx, request, { named: true });
  await writeRow(ctx, first, undefined);
}

export async function findRequest(ctx: Context, id: string): Promise<Request | undefined> {
  return (await currentRow(ctx, id))?.request;
}

async function getRow(ctx: Context, id: string): Promise<RequestRow> {
  const row = await currentRow(ctx, id);
  if (!row) throw notFound("unknown_request", `There is no request ${id}.`);
  return row;
}

export async function getRequest(ctx: Context, id: string): Promise<Request> {
  return (await getRow(ctx, id)).request;
}

/**
 * Whether a change must be written to the witness. One that would be rediscovered after losing the table need not be.
 */
function mustLast(before: Request, after: Request): boolean {
  const terms = ({ roots, approval, hasRested, register }: Request): string =>
    JSON.stringify([roots, approval, hasRested, register?.extension, register?.keptTicket]);
  if (terms(after) !== terms(before)) return true;
  const isInJournal = before.attempt !== undefined && after.results.at(-1)?.verified?.image === before.attempt;
  if (after.status === "blocked" || (after.status === "disposing" && isInJournal)) return false;
  return after.status !== before.status || after.results !== before.results;
}

/**
 * Writes the request's next version to the witness, and then to the table. Gives `undefined` if another writer took
 * that version first. In this order, a row never shows a change that losing the table could undo, and a change based on
 * a rolled-back row always loses.
 */
async function writeVersion(ctx: Context, request: Request, seen: RequestRow): Promise<RequestRow | undefined> {
  const version = seen.version + 1;
  if (!(await offerVersion(ctx, { request, version }))) return undefined;
  const isHandedOver = request.run !== seen.request.run;
  const over = (row: RequestRow | undefined): Versioned => {
    // Meanwhile an execution may have left its token or taken over, and a reader may have copied this version in.
    const { run, token } = row?.request ?? request;
    const base = row?.version === version ? row.request : request;
    return { request: { ...base, token, run: isHandedOver ? request.run : run }, version };
  };
  return (
    (await writeRow(ctx, { request, version }, seen)) ??
    despiteRaces(request.id, async () => {
      // A row that has gone with its table must get its indexes back too.
      const row = (await readRow(ctx, request.id)) ?? (await currentRow(ctx, request.id));
      if (!row || row.version <= version) return writeRow(ctx, over(row), row);
      // A later version reached the table first and kept the old execution, so the handover still has to be written.
      const lacksRun = isHandedOver && row.request.run === seen.request.run && !hasEnded(row.request);
      return lacksRun ? writeRow(ctx, { ...row, request: { ...row.request, run: request.run } }, row) : row;
    })
  );
}

/** Applies what `change` makes of the request. It runs again after a race, and may then see its own write. */
export function updateRequest(
  ctx: Context,
  id: string,
  change: (request: Request) => Partial<Request> | undefined | Promise<Partial<Request> | undefined>,
): Promise<Request> {
  return despiteRaces(id, async () => {
    const row = await getRow(ctx, id);
    const before = row.request;
    const changes = await change(before);
    if (!changes || hasEnded(before)) return before;
    const request = { ...before, updatedAt: ctx.clock.now(), ...changes };
    const { store, kind, status, blocker } = request;
    if (status !== before.status && !mayBecome(before, status)) {
      throw failed("illegal_status", `Request ${id} is ${before.status}, and cannot become ${status}.`);
    }
    const written = mustLast(before, request)
      ? await writeVersion(ctx, request, row)
      : await writeRow(ctx, { request, version: row.version }, row);
    if (written && status !== before.status) {
      ctx.log(`request_${status}`, { store, request: id, kind, code: blocker?.code });
    }
    return written?.request;
  });
}

async function openIndex(ctx: Context, store?: string): Promise<TableItem[]> {
  await ensureReconciled(ctx, store);
  return readOpenIndex(ctx, store);
}

/** It may include a request that has only just ended. */
export async function openRequestIds(ctx: Context, store: string): Promise<string[]> {
  return (await openIndex(ctx, store)).map(({ key }) => key);
}

/** Open requests tend to be the newest, so a query from the last of them backwards finds most. */
async function newestRows(ctx: Context, index: readonly TableItem[]): Promise<Map<string, string>> {
  const query = ([store, open]: [string, TableItem[]]): Promise<TableItem[]> | TableItem[] => {
    if (open.length <= FEW_REQUESTS) return [];
    const [from, to] = [at(open, 0).key, at(open, open.length - 1).key];
    return ctx.work.query(PARTITIONS.requests(store), { from, to, descending: true, limit: 2 * open.length });
  };
  const rows = await pMap(
    groupBy(index, ({ key }) => storeOfRequest(key)),
    query,
    { concurrency: 16 },
  );
  return new Map(rows.flat().map(({ key, value }) => [key, value]));
}

/** Requests that have not ended, in one store or in all. The cost follows their number, not the stores'. */
export async function openRequests(ctx: Context, store?: string): Promise<Request[]> {
  const index = await openIndex(ctx, store);
  const rows = await newestRows(ctx, index);
  const requests = await pMap(
    index,
    async ({ key, value }) => {
      const row = rows.get(key);
      const request = row === undefined ? await findRequest(ctx, key) : parse(row);
      if (request && !hasEnded(request)) return [request];
      const isSpent = request !== undefined || ctx.clock.now() - Number(value) > ORPHAN_MILLISECONDS;
      if (isSpent) await ctx.work.delete(PARTITIONS.openRequests, key);
      return [];
    },
    { concurrency: 16 },
  );
  return requests.flat();
}

interface RequestPageQuery {
  readonly after?: string | undefined;
  readonly limit?: number | undefined;
  readonly oldestFirst?: boolean | undefined;
}

/** Newest first by default. `next` is the `after` of the following page. */
export async function listRequests(
  ctx: Context,
  store: string,
  { after, limit = 100, oldestFirst }: RequestPageQuery = {},
): Promise<{ items: Request[]; next?: string | undefined }> {
  await ensureReconciled(ctx, store);
  const range = oldestFirst ? { from: after } : { to: after, descending: true };
  const rows = await ctx.work.query(PARTITIONS.requests(store), { ...range, limit: limit + 2 });
  const further = rows.filter(({ key }) => key !== after);
  const items = further.slice(0, limit).map(({ value }) => parse(value));
  return { items, next: further.length > limit ? items.at(-1)?.id : undefined };
}

/** All of a store's requests, oldest first, checked against the witness. A `running` one may have retired already. */
export async function everyRequest(ctx: Context, store: string): Promise<Request[]> {
  await reconcileRequests(ctx, store);
  return (await ctx.work.query(PARTITIONS.requests(store))).map(({ value }) => parse(value));
}
