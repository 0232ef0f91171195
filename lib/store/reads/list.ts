import type { Inferred } from "../../kernel/common/inferred.ts";
import { invalid } from "../../kernel/errors/errors.ts";
import type { Reference } from "../../kernel/graft/reference.ts";
import { assertText } from "../../kernel/graft/text.ts";
import type { Context } from "../../kernel/ports/context.ts";
import type { Located } from "../../storage/catalog/entry.ts";
import { clockTimeOf } from "../../storage/catalog/save-order.ts";
import type { ImageReader, Shown } from "../../storage/image/image-reader.ts";
import type { JournalEntry } from "../../storage/journal/entry.ts";
import { tombstonesOf } from "../../storage/journal/tombstones.ts";
import { reading } from "../access/access.ts";
import { currentOf, supersededTest } from "../access/current.ts";
import { pageOfListing } from "../access/long-listing.ts";
import { currentReference } from "../access/references.ts";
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

export function listed(head: JournalEntry, entry: Located): ListedRevision {
  const { name: id, digest: revision, size, stub } = entry;
  const item = { ...currentReference(head, { id, revision }), size, savedAt: Math.floor(clockTimeOf(entry)) };
  return stub ? { ...item, lost: true } : item;
}

/** Like `listed`, but marks superseded revisions. In save order, an id's last item would otherwise look current. */
export async function orderedLister(image: ImageReader): Promise<(entry: Shown) => ListedRevision> {
  const { head } = image;
  const isSuperseded = await supersededTest(image);
  return (entry) => (isSuperseded(entry) ? { ...listed(head, entry), superseded: true } : listed(head, entry));
}

/** Only sorting all of an id's revisions gives their order, so that is kept for the later pages. */
async function pageOfId(
  image: ImageReader,
  id: string,
  after: Reference | undefined,
  size: number,
): Promise<Page<ListedRevision, Reference>> {
  const list = await orderedLister(image);
  const whole = (): Promise<Located[]> => image.revisionsOf(id);
  const page = (entries: Located[]): Page<ListedRevision, Reference> => {
    const start = entries.findIndex(({ digest }) => digest === after?.revision) + 1;
    const items = entries.slice(start, start + size).map(list);
    const last = items.at(-1);
    return last && start + size < entries.length ? { items, next: { id, revision: last.revision } } : { items };
  };
  return after
    ? pageOfListing(image, { name: `revisions/${id}`, isFirstPage: false, whole, page })
    : page(await whole());
}

/** By id, and oldest first within an id. */
export async function listRevisions(
  ctx: Context,
  store: string,
  { id, prefix = "", after, limit }: ListQuery = {},
): Promise<Page<ListedRevision, Reference>> {
  if (id !== undefined) assertText(id, "id");
  const size = pageSize(limit);
  return reading(ctx, store, async (image) => {
    if (id !== undefined) return pageOfId(image, id, after, size);
    const list = await orderedLister(image);
    const items: ListedRevision[] = [];
    for await (const group of image.groups("revision", prefix, after?.id)) {
      const start = group.findIndex(({ digest }) => digest === after?.revision) + 1;
      for (const entry of group.slice(start)) {
        const last = items[size - 1];
        if (last) return { items, next: { id: last.id, revision: last.revision } };
        items.push(list(entry));
      }
    }
    return { items };
  });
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
