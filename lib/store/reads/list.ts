import type { Inferred } from "../../kernel/common/inferred.ts";
import { ignoring, invalid } from "../../kernel/errors/errors.ts";
import type { Reference } from "../../kernel/graft/reference.ts";
import { assertText } from "../../kernel/graft/text.ts";
import type { Context } from "../../kernel/ports/context.ts";
import type { Entry, Located } from "../../storage/catalog/entry.ts";
import type { SaveEntry } from "../../storage/catalog/save-order.ts";
import { clockTimeOf } from "../../storage/catalog/save-order.ts";
import type { ImageReader, Shown } from "../../storage/image/image-reader.ts";
import type { JournalEntry } from "../../storage/journal/entry.ts";
import { tombstonesOf } from "../../storage/journal/tombstones.ts";
import { reading } from "../access/access.ts";
import { currentOf, supersededTest } from "../access/current.ts";
import { pageOfListing } from "../access/long-listing.ts";
import { currentReference } from "../access/references.ts";
import { IdScan } from "./id-scan.ts";
import type * as schemas from "./schemas.ts";

const DEFAULT_PAGE = 1000;
const MAX_PAGE = 10_000;

export type ListedRevision = Inferred<typeof schemas.listedRevision>;

export type ListQuery = Inferred<typeof schemas.listQuery>;

export interface Page<Item, Position> {
  readonly items: Item[];
  readonly next?: Position;
}

export function pageSize(limit = DEFAULT_PAGE): number {
  if (Number.isInteger(limit) && limit >= 1 && limit <= MAX_PAGE) return limit;
  throw invalid("limit", `A page holds from 1 to ${MAX_PAGE} items.`);
}

export function listed(head: JournalEntry, entry: Entry): ListedRevision {
  const { name: id, digest: revision, size, stub } = entry;
  const item = { ...currentReference(head, { id, revision }), size, savedAt: Math.floor(clockTimeOf(entry)) };
  return stub ? { ...item, lost: true } : item;
}

/** Like `listed`, but marks superseded revisions. In save order, an id's last item would otherwise look current. */
export async function orderedLister(image: ImageReader): Promise<(entry: Shown<SaveEntry>) => ListedRevision> {
  const { head } = image;
  const isSuperseded = await supersededTest(image);
  return (entry) => (isSuperseded(entry) ? { ...listed(head, entry), superseded: true } : listed(head, entry));
}

/** Takes the last of an id's revisions too, which is the current one unless it is superseded. */
async function markingLister(
  image: ImageReader,
  { markCurrent }: ListQuery,
): Promise<(entry: Shown<SaveEntry>, last: SaveEntry | undefined) => ListedRevision> {
  const list = await orderedLister(image);
  return (entry, last) => {
    const item = list(entry);
    return markCurrent && entry === last && !item.superseded ? { ...item, current: true } : item;
  };
}

/** Only sorting all of an id's revisions gives their order, so that is kept for the later pages. */
async function pageOfId(
  image: ImageReader,
  id: string,
  query: ListQuery,
  size: number,
): Promise<Page<ListedRevision, Reference>> {
  const { after, reverse } = query;
  const list = await markingLister(image, query);
  const whole = (): Promise<Located[]> => image.revisionsOf(id);
  const page = (oldestFirst: Located[]): Page<ListedRevision, Reference> => {
    const entries = reverse ? oldestFirst.toReversed() : oldestFirst;
    const start = entries.findIndex(({ digest }) => digest === after?.revision) + 1;
    const items = entries.slice(start, start + size).map((entry) => list(entry, oldestFirst.at(-1)));
    const last = items.at(-1);
    return last && start + size < entries.length ? { items, next: { id, revision: last.revision } } : { items };
  };
  return after
    ? pageOfListing(image, { name: `revisions/${id}`, isFirstPage: false, whole, page })
    : page(await whole());
}

async function pageOfPrefix(
  image: ImageReader,
  query: ListQuery,
  size: number,
): Promise<Page<ListedRevision, Reference>> {
  const { prefix = "", after, reverse } = query;
  const list = await markingLister(image, query);
  const scan = new IdScan(image, query);
  const items: ListedRevision[] = [];
  for await (const { shown } of scan.histories({ prefix, from: after?.id, reverse })) {
    const group = reverse ? shown.toReversed() : shown;
    const start = group.findIndex(({ digest }) => digest === after?.revision) + 1;
    for (const entry of group.slice(start)) {
      const last = items[size - 1];
      if (last) return { items, next: { id: last.id, revision: last.revision } };
      items.push(list(entry, shown.at(-1)));
    }
  }
  return scan.stoppedAt ? { items, next: scan.stoppedAt } : { items };
}

/** A full page ends without a look at what follows, since any number of ids with no value could come first. */
async function pageOfLatest(
  image: ImageReader,
  query: ListQuery,
  size: number,
): Promise<Page<ListedRevision, Reference>> {
  const { id, prefix = "", after, reverse, markCurrent } = query;
  const scan = new IdScan(image, query);
  const isSuperseded = await supersededTest(image);
  // An id is the first name that has itself as a prefix, so going backwards from it finds nothing else.
  const range = id === undefined ? { prefix, from: after?.id, reverse } : { prefix: id, from: id, reverse: true };
  const items: ListedRevision[] = [];
  for await (const { shown } of scan.histories({ ...range, newestOnly: true })) {
    const last = shown.at(-1);
    if (!last || last.name === after?.id || isSuperseded(last)) continue;
    const item = listed(image.head, last);
    items.push(markCurrent ? { ...item, current: true } : item);
    if (items.length === size && id === undefined) return { items, next: { id: last.name, revision: last.digest } };
  }
  return scan.stoppedAt ? { items, next: scan.stoppedAt } : { items };
}

/** By id, and oldest first within an id, or all in reverse. */
export async function listRevisions(
  ctx: Context,
  store: string,
  query: ListQuery = {},
): Promise<Page<ListedRevision, Reference>> {
  const { id } = query;
  if (id !== undefined) assertText(id, "id");
  if (id !== undefined && (query.contains || query.internal === false)) {
    throw invalid("invalid_input", "A listing of one id takes no filter on ids.");
  }
  const size = pageSize(query.limit);
  if (query.latest) {
    // As for `get`, a store that does not exist yet has no current values.
    const page = reading(ctx, store, (image) => pageOfLatest(image, query, size));
    return (await page.catch(ignoring("unknown_store"))) ?? { items: [] };
  }
  return reading(ctx, store, (image) =>
    id === undefined ? pageOfPrefix(image, query, size) : pageOfId(image, id, query, size),
  );
}

export type CurrentValue = Inferred<typeof schemas.currentValue>;

/** The revision that was saved last. If that was forgotten, no older one takes its place. */
export async function currentValue(ctx: Context, store: string, id: string): Promise<CurrentValue> {
  assertText(id, "id");
  return reading(ctx, store, async (image): Promise<CurrentValue> => {
    const { head, handles } = image;
    const { current, shown, stored } = await currentOf(image, id);
    if (current) return { latest: listed(head, current) };
    if (shown.length > 0) {
      const reason = `The latest revision of "${id}" was forgotten, deleted or lost, so it has no current value until it is saved again. Older revisions can still be read by reference.`;
      return { latest: null, forgotten: true, reason };
    }
    return stored.length > 0 || (await tombstonesOf(ctx, head))(handles("id", id))
      ? { latest: null, forgotten: true, reason: `Every revision of "${id}" was forgotten or deleted.` }
      : { latest: null, reason: `Store ${store} has no revision of "${id}".` };
  });
}

/** The current value, or `undefined` if the id has none. */
export async function latest(ctx: Context, store: string, id: string): Promise<ListedRevision | undefined> {
  return (await currentValue(ctx, store, id)).latest ?? undefined;
}
