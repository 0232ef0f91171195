import type { Context } from "../core/context.ts";
import { invalid } from "../core/errors.ts";
import type { Reference } from "../graft/reference.ts";
import { assertText } from "../graft/text.ts";
import type { Located } from "../image/entry.ts";
import type { ImageReader } from "../image/image-reader.ts";
import type { JournalEntry } from "../journal/entry.ts";
import { tombstonesOf } from "../journal/tombstones.ts";
import { reading } from "./access.ts";
import { pageOfListing } from "./long-listing.ts";
import { currentReference, type StoreReference } from "./references.ts";

const DEFAULT_PAGE = 1000;
const MAX_PAGE = 10_000;

export interface ListedRevision extends StoreReference {
  readonly size: number;
  /** Whole milliseconds since the epoch. */
  readonly savedAt: number;
}

export interface ListQuery {
  /** One id, or else every id that starts with `prefix`. */
  readonly id?: string | undefined;
  readonly prefix?: string | undefined;
  /** The `next` of the page before. */
  readonly after?: Reference | undefined;
  readonly limit?: number | undefined;
}

export interface Page<Item, Position> {
  readonly items: Item[];
  readonly next?: Position;
}

export function pageSize(limit = DEFAULT_PAGE): number {
  if (Number.isInteger(limit) && limit >= 1 && limit <= MAX_PAGE) return limit;
  throw invalid("limit", `A page holds from 1 to ${MAX_PAGE} items.`);
}

export function listed(head: JournalEntry, { name, digest, size, savedAt }: Located): ListedRevision {
  return { ...currentReference(head, { id: name, revision: digest }), size, savedAt: Math.floor(savedAt) };
}

/** Only sorting all of an id's revisions gives their order, so that is kept for the later pages. */
async function pageOfId(
  image: ImageReader,
  id: string,
  after: Reference | undefined,
  size: number,
): Promise<Page<ListedRevision, Reference>> {
  const whole = (): Promise<Located[]> => image.revisionsOf(id);
  const page = (entries: Located[]): Page<ListedRevision, Reference> => {
    const start = entries.findIndex(({ digest }) => digest === after?.revision) + 1;
    const items = entries.slice(start, start + size).map((entry) => listed(image.head, entry));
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
    const items: ListedRevision[] = [];
    for await (const group of image.groups("revision", prefix, after?.id)) {
      const start = group.findIndex(({ digest }) => digest === after?.revision) + 1;
      for (const entry of group.slice(start)) {
        const last = items[size - 1];
        if (last) return { items, next: { id: last.id, revision: last.revision } };
        items.push(listed(image.head, entry));
      }
    }
    return { items };
  });
}

/** The revision that was saved last, or `undefined` if the id has none. */
export async function latest(ctx: Context, store: string, id: string): Promise<ListedRevision | undefined> {
  assertText(id, "id");
  return reading(ctx, store, async (image) => {
    const entry = (await image.revisionsOf(id)).at(-1);
    return entry && listed(image.head, entry);
  });
}

/** Whether a Forget has taken any revision of the id. */
export function hasLostRevision(ctx: Context, store: string, id: string): Promise<boolean> {
  return reading(ctx, store, async ({ head, handles }) => (await tombstonesOf(ctx, head))(handles("id", id)));
}
