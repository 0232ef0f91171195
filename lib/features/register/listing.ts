import pMap from "p-map";
import { ensureReconciled } from "../../forget/requests/reconcile.ts";
import { ticketHandle } from "../../forget/requests/register-terms.ts";
import { hasEnded, isDeletionPass, type Request } from "../../forget/requests/request.ts";
import { getRequest, listRequests, openRequests } from "../../forget/requests/request-table.ts";
import type { Inferred } from "../../kernel/common/inferred.ts";
import type { Context } from "../../kernel/ports/context.ts";
import { enter } from "../../storage/journal/gate.ts";
import { handlesFor } from "../../storage/journal/handles.ts";
import { type OpenTasks, openTasksByRequest, openTasksFor } from "../outside/open-tasks.ts";
import { dueAt } from "./deadline.ts";
import { entryOf, type RegisterEntry } from "./entries.ts";
import { mentionsOf } from "./handle-index.ts";
import { isDueSoon, isOverdue } from "./overdue.ts";
import type * as schemas from "./schemas.ts";
import { REGISTERED_KINDS } from "./vocabulary.ts";

const PAGE_REQUESTS = 200;
/** With one more list of the largest size, a page still fits in a Lambda's answer. */
const PAGE_PEOPLE = 2000;
/** One call looks through at most this many pages of a store's requests for those that match. */
const SCANNED_PAGES = 10;

// In the order `due`, the cursor of an open request is its due time and its id. Any other cursor is an id.
const DUE_CURSOR = "due:";
const FIRST_ENDED = "ended:";
const NEVER_DUE = Number.MAX_SAFE_INTEGER;

export type RegisterQuery = Inferred<typeof schemas.registerQuery>;

interface Page<Item> {
  readonly items: Item[];
  readonly next?: string | undefined;
}

function cursorOf(request: Request, { order }: RegisterQuery): string {
  if (order !== "due" || hasEnded(request)) return request.id;
  const due = (request.register && dueAt(request.register)) ?? NEVER_DUE;
  return `${DUE_CURSOR}${String(due).padStart(16, "0")}:${request.id}`;
}

function matches(request: Request, query: RegisterQuery, now: number, tasks: OpenTasks | undefined): boolean {
  return (
    (query.kind ? [query.kind] : REGISTERED_KINDS).some((kind) => kind === request.kind) &&
    !isDeletionPass(request) &&
    !(query.open && hasEnded(request)) &&
    (!query.status || query.status === request.status) &&
    (!query.overdue || isOverdue(request, now)) &&
    (!query.dueSoon || isDueSoon(request, now)) &&
    (!tasks || tasks.has(request.id))
  );
}

/** Every request that can match, if an index names them. */
async function indexed(
  ctx: Context,
  store: string,
  { ticket, open, dueSoon, status }: RegisterQuery,
  tasks: OpenTasks | undefined,
): Promise<Request[] | undefined> {
  const load = (ids: Iterable<string>): Promise<Request[]> =>
    pMap(ids, (id) => getRequest(ctx, id), { concurrency: 16 });
  if (ticket !== undefined) {
    await ensureReconciled(ctx, store);
    const mentions = await mentionsOf(ctx, store, ticketHandle(await handlesFor(ctx, store), ticket));
    return load(mentions.map(({ request }) => request));
  }
  if (tasks) return load(tasks.keys());
  return open || dueSoon || (status && !hasEnded({ status })) ? openRequests(ctx, store) : undefined;
}

/** Those that follow the query's cursor, in its order. */
function following(requests: readonly Request[], query: RegisterQuery): Request[] {
  const { order, after } = query;
  const isDue = (cursor: string): boolean => cursor.startsWith(DUE_CURSOR);
  const precedes = (a: string, b: string): boolean => {
    if (isDue(a) !== isDue(b)) return isDue(a);
    return isDue(a) || order === "oldest" ? a < b : a === FIRST_ENDED || a > b;
  };
  return requests
    .map((request) => ({ request, cursor: cursorOf(request, query) }))
    .filter(({ cursor }) => after === undefined || precedes(after, cursor))
    .sort((a, b) => (precedes(a.cursor, b.cursor) ? -1 : 1))
    .map(({ request }) => request);
}

/** Looks through the store's requests until a page is full, or this call has looked enough. */
async function scan(
  ctx: Context,
  store: string,
  query: RegisterQuery,
  isWanted: (request: Request) => boolean,
): Promise<Page<Request>> {
  const { order, after } = query;
  const isAmongOpen = order === "due" && (after === undefined || after.startsWith(DUE_CURSOR));
  const items = isAmongOpen ? following((await openRequests(ctx, store)).filter(isWanted), query) : [];
  const listed = new Set(items.map(({ id }) => id));
  const isNew = (request: Request): boolean => (order !== "due" || hasEnded(request)) && !listed.has(request.id);
  let next = isAmongOpen || after === FIRST_ENDED ? undefined : after;
  if (items.length >= PAGE_REQUESTS) return { items, next: FIRST_ENDED };
  for (let pages = 0; pages < SCANNED_PAGES && items.length < PAGE_REQUESTS; pages++) {
    const page = await listRequests(ctx, store, { after: next, limit: PAGE_REQUESTS, oldestFirst: order === "oldest" });
    items.push(...page.items.filter((request) => isNew(request) && isWanted(request)));
    next = page.next;
    if (next === undefined) break;
  }
  return { items, next };
}

/** A store's Forgets and access requests, without deletion passes. A page can be empty and still have a `next`. */
export async function listRegister(
  ctx: Context,
  store: string,
  query: RegisterQuery = {},
): Promise<Page<RegisterEntry>> {
  await enter(ctx, store);
  const withTasks = query.outstanding ? await openTasksByRequest(ctx, store) : undefined;
  const isWanted = (request: Request): boolean => matches(request, query, ctx.clock.now(), withTasks);
  const all = await indexed(ctx, store, query, withTasks);
  const found: Page<Request> = all
    ? { items: following(all.filter(isWanted), query) }
    : await scan(ctx, store, query, isWanted);
  const requests = found.items.slice(0, PAGE_REQUESTS);
  const tasks = withTasks ?? (await openTasksFor(ctx, store, requests));
  const entries = await pMap(requests, (request) => entryOf(ctx, request, tasks), { concurrency: 16 });
  let people = 0;
  for (const [index, entry] of entries.entries()) {
    people += entry.people.length;
    const isFull = people > PAGE_PEOPLE || index + 1 === PAGE_REQUESTS;
    if (isFull && index + 1 < found.items.length) {
      return { items: entries.slice(0, index + 1), next: cursorOf(entry.request, query) };
    }
  }
  return { items: entries, next: found.next };
}
