import { othersCaughtUp } from "../../forget/planner/people-effects.ts";
import { at, partitionPoint } from "../../kernel/common/collections.ts";
import type { Inferred } from "../../kernel/common/inferred.ts";
import type { Reference } from "../../kernel/graft/reference.ts";
import { compareUtf8 } from "../../kernel/graft/text.ts";
import type { Context } from "../../kernel/ports/context.ts";
import { damaged } from "../../storage/catalog/entry.ts";
import type { Inventory } from "../../storage/catalog/inventory.ts";
import type { ImageReader } from "../../storage/image/image-reader.ts";
import type { Handle } from "../../storage/journal/handles.ts";
import { reading, readingAfresh } from "../../store/access/access.ts";
import { answerFromPart, lookAround, lookInInventory } from "../../store/access/kept-inventory.ts";
import { pageOfListing } from "../../store/access/long-listing.ts";
import type { Neighbourhood } from "../../store/access/neighbourhood.ts";
import { isBookkeeping, unattributedRows } from "../../store/person-records/nameless.ts";
import { personRows, rowsOfPeople } from "../../store/person-records/person-rows.ts";
import { identifierOf, namesOf } from "../../store/person-records/spellings.ts";
import { type ListedRevision, listed, type Page, pageSize } from "../../store/reads/list.ts";
import { findLooseRows, looseRows } from "./loose-rows.ts";
import type * as schemas from "./schemas.ts";

export interface PageQuery {
  readonly after?: Reference | undefined;
  readonly limit?: number | undefined;
}

export type PersonalRevision = Inferred<typeof schemas.personalRevision>;

const byReference = (a: Reference, b: Reference): number =>
  compareUtf8(a.id, b.id) || compareUtf8(a.revision, b.revision);

/** Throws if any row is lost, since a list that skipped it would look complete. */
function whole(inventory: Inventory): Inventory {
  for (const row of inventory.lost) throw damaged(inventory.name(row), "cannot be read");
  return inventory;
}

function pageFrom<Item extends ListedRevision>(
  all: readonly Item[],
  start: number,
  size: number,
): Page<Item, Reference> {
  const items = all.slice(start, start + size);
  const last = items.at(-1);
  return last && start + size < all.length ? { items, next: { id: last.id, revision: last.revision } } : { items };
}

function pageOf<Item extends ListedRevision>(
  image: ImageReader,
  name: string,
  { after, limit }: PageQuery,
  select: () => Promise<Item[]>,
): Promise<Page<Item, Reference>> {
  const size = pageSize(limit);
  return pageOfListing(image, {
    name,
    isFirstPage: !after,
    whole: async () => (await select()).sort(byReference),
    page(all): Page<Item, Reference> {
      const start = after ? partitionPoint(all.length, (index) => byReference(at(all, index), after) <= 0) : 0;
      return pageFrom(all, start, size);
    },
  });
}

/** By id. The person is given by the handles of an identifier's spellings, or by those of their records. */
export function pageAbout(
  image: ImageReader,
  { names = [], records = [] }: { readonly names?: readonly Handle[]; readonly records?: readonly Handle[] },
  query: PageQuery,
): Promise<Page<PersonalRevision, Reference>> {
  const { head } = image;
  const load = async (around: Neighbourhood): Promise<void> =>
    around.ascend([...(await around.loadDataAbout(names, records)).keys()]);
  const select = (inventory: Inventory): PersonalRevision[] => {
    const reach = whole(inventory).cascade([...personRows(inventory, names), ...rowsOfPeople(inventory, records)]);
    const shared = new Set(othersCaughtUp(inventory, reach).rows);
    return [...reach.keys()]
      .filter((row) => inventory.isShownRevision(row) && !isBookkeeping(inventory, row))
      .map((row) => ({ ...listed(head, inventory.locate(row)), aboutOthers: shared.has(row) }));
  };
  const name = `about/${names}/${records}/${head.merges}/${head.unaliases}`;
  return pageOf(image, name, query, () => lookAround(image, load, select));
}

/** Every revision that is about a person or derives from one that is, by id. */
export function listAbout(
  ctx: Context,
  store: string,
  who: string,
  query: PageQuery = {},
): Promise<Page<PersonalRevision, Reference>> {
  return readingAfresh(ctx, store, (image) => {
    const names = namesOf(image.handles, identifierOf(who));
    return pageAbout(image, { names }, query);
  });
}

/**
 * Revisions that no erasure of a person reaches: those with no path to anyone, where undeclared copies hide, and
 * those whose people are unknown.
 */
export function listUnattributed(
  ctx: Context,
  store: string,
  query: PageQuery = {},
): Promise<Page<ListedRevision, Reference>> {
  const size = pageSize(query.limit);
  return reading(ctx, store, async (image) => {
    const itemsOf = (inventory: Inventory, rows: Iterable<number>): ListedRevision[] =>
      Array.from(rows, (row) => listed(image.head, inventory.locate(row)));
    const found = await answerFromPart(image, async (around) =>
      itemsOf(around.inventory, await findLooseRows(around, query.after, size + 1)),
    );
    if (found) return pageFrom(found, 0, size);
    return pageOf(image, "unattributed", query, () =>
      lookInInventory(image, (inventory) => {
        const unknown = unattributedRows(inventory).filter((row) => !inventory.isDeleted(row));
        return itemsOf(inventory, new Set([...looseRows(whole(inventory)), ...unknown]));
      }),
    );
  });
}
