import pMap from "p-map";
import { at, groupBy } from "../core/collections.ts";
import type { Context } from "../core/context.ts";
import { failed, notFound, unknownFormat } from "../core/errors.ts";
import { PARTITIONS } from "../core/partitions.ts";
import type { TableItem } from "../core/table.ts";
import { HOUR } from "../core/time.ts";
import { hasEnded, REQUEST_FORMAT, type Request } from "./request.ts";
import { storeOfRequest } from "./request-id.ts";

const MAX_RACES = 50;
/** An index row this old with no request was left by a crash between the two writes. */
const ORPHAN_MILLISECONDS = HOUR;
/** With more open than this, one query costs less than a read of each. */
const FEW_REQUESTS = 8;

const endedKey = (id: string): string => `requests/${storeOfRequest(id)}/${id}`;

function parse(text: string): Request {
  const request = JSON.parse(text) as Request;
  if (request.format === REQUEST_FORMAT) return request;
  throw unknownFormat("Request", request.format);
}

export async function createRequest(ctx: Context, request: Request): Promise<void> {
  await ctx.work.put({ partition: PARTITIONS.openRequests, key: request.id, value: String(request.requestedAt) });
  await ctx.work.put(
    { partition: PARTITIONS.requests(request.store), key: request.id, value: JSON.stringify(request) },
    "absent",
  );
}

/** The witness's copy of a request that has ended. A rolled-back table must not bring that request back to life. */
export async function witnessedEnd(ctx: Context, id: string): Promise<Request | undefined> {
  const bytes = await ctx.witness.get(endedKey(id));
  return bytes && parse(bytes.toString());
}

export async function findRequest(ctx: Context, id: string): Promise<Request | undefined> {
  const text = await ctx.work.get(PARTITIONS.requests(storeOfRequest(id)), id);
  return text === undefined ? witnessedEnd(ctx, id) : parse(text);
}

export async function getRequest(ctx: Context, id: string): Promise<Request> {
  const request = await findRequest(ctx, id);
  if (!request) throw notFound("unknown_request", `There is no request ${id}.`);
  return request;
}

async function close(ctx: Context, request: Request): Promise<void> {
  await ctx.witness.put(endedKey(request.id), Buffer.from(JSON.stringify(request)), { ifAbsent: true });
  await ctx.work.delete(PARTITIONS.openRequests, request.id);
}

/** Applies what `change` makes of the request. It runs again after a race, and may then see its own write. */
export async function updateRequest(
  ctx: Context,
  id: string,
  change: (request: Request) => Partial<Request> | undefined | Promise<Partial<Request> | undefined>,
): Promise<Request> {
  const partition = PARTITIONS.requests(storeOfRequest(id));
  for (let race = 0; race < MAX_RACES; race++) {
    const value = await ctx.work.get(partition, id);
    const before = value === undefined ? await getRequest(ctx, id) : parse(value);
    const changes = await change(before);
    if (!changes || value === undefined || hasEnded(before)) return before;
    const request = { ...before, updatedAt: ctx.clock.now(), ...changes };
    if (!(await ctx.work.put({ partition, key: id, value: JSON.stringify(request) }, { value }))) continue;
    if (request.status !== before.status) {
      const { store, kind, blocker } = request;
      ctx.log(`request_${request.status}`, { store, request: id, kind, code: blocker?.code });
    }
    if (hasEnded(request)) await close(ctx, request);
    return request;
  }
  throw failed("busy", `Request ${id} changed too often. Try again.`);
}

async function openIndex(ctx: Context, store?: string): Promise<TableItem[]> {
  const items = await ctx.work.query(
    PARTITIONS.openRequests,
    store === undefined ? {} : { from: `${store}_`, to: `${store}_~` },
  );
  return items.filter(({ key }) => store === undefined || storeOfRequest(key) === store);
}

/** One query. It may include a request that has only just ended. */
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
      if (request) await close(ctx, request);
      else if (ctx.clock.now() - Number(value) > ORPHAN_MILLISECONDS)
        await ctx.work.delete(PARTITIONS.openRequests, key);
      return [];
    },
    { concurrency: 16 },
  );
  return requests.flat();
}

/** Newest first. `next` is the `after` of the following page. */
export async function listRequests(
  ctx: Context,
  store: string,
  { after, limit = 100 }: { readonly after?: string | undefined; readonly limit?: number | undefined } = {},
): Promise<{ items: Request[]; next?: string | undefined }> {
  const rows = await ctx.work.query(PARTITIONS.requests(store), { to: after, descending: true, limit: limit + 2 });
  const older = rows.filter(({ key }) => key !== after);
  const items = older.slice(0, limit).map(({ value }) => parse(value));
  return { items, next: older.length > limit ? items.at(-1)?.id : undefined };
}
