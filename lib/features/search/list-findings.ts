import type { Order } from "../../forget/planner/claim.ts";
import { withDraft } from "../../forget/planner/draft.ts";
import { resolveRoots } from "../../forget/planner/resolve-roots.ts";
import { namedItem } from "../../forget/requests/named-item.ts";
import { hasEnded, type Request } from "../../forget/requests/request.ts";
import type { Roots } from "../../forget/requests/roots.ts";
import { at } from "../../kernel/common/collections.ts";
import type { Digest } from "../../kernel/common/digest.ts";
import type { Inferred } from "../../kernel/common/inferred.ts";
import type { Context } from "../../kernel/ports/context.ts";
import type { Inventory } from "../../storage/catalog/inventory.ts";
import type { Handle } from "../../storage/journal/handles.ts";
import { pinnedJson } from "../../storage/journal/pins.ts";
import { tombstonesOf } from "../../storage/journal/tombstones.ts";
import { readingAfresh } from "../../store/access/access.ts";
import { lookAround } from "../../store/access/kept-inventory.ts";
import type { Page } from "../../store/reads/list.ts";
import { allHits, type Finding, findingsOf, searchOf } from "./findings.ts";
import { lookAfresh } from "./fresh-inventory.ts";
import type * as schemas from "./schemas.ts";

// Findings are kept as handles. Each listing takes their names from the live image, so it shows nothing that has been
// forgotten or deleted since.

export type SearchHit = Inferred<typeof schemas.searchHit>;
export type UnreadItem = Inferred<typeof schemas.unreadItem>;
type FoundItem = Omit<UnreadItem, "cause">;

export interface FindingsQuery {
  readonly after?: number | undefined;
  /** The Forget to compare with. A Forget's own findings are compared with itself. */
  readonly roots?: Roots | undefined;
}

/** The findings that a Forget would take, now or once a hold is released. Nothing if there is no Forget to ask about. */
async function reachedAmong(
  ctx: Context,
  request: Request,
  roots: Roots | undefined,
  keys: readonly Handle[],
): Promise<Set<Handle> | undefined> {
  const { store, kind } = request;
  if (!roots && kind !== "forget") return undefined;
  if (!roots && (hasEnded(request) || request.status === "disposing")) return new Set();
  const order: Order = roots ? { id: "", kind: "forget", roots: await resolveRoots(ctx, store, roots) } : request;
  return withDraft(ctx, store, order, ({ inventory, claims, keeps }) => {
    const { reach } = at(claims, 0).effect;
    const goes = (row: number): boolean => reach.has(row) || (inventory.kind(row) === "content" && !keeps(row));
    return new Set(
      inventory
        .rowsOf(keys)
        .filter(goes)
        .map((row) => inventory.handle(row)),
    );
  });
}

function itemAt(inventory: Inventory, row: number): FoundItem {
  if (inventory.isDeleted(row)) return { key: inventory.handle(row), deleted: true };
  const sequence = inventory.kind(row) === "decision" ? inventory.entry(row).sequence : undefined;
  return { ...namedItem(inventory, row), sequence };
}

/** Those that are still stored. One that damage hides is given by its key, since it must not be taken for gone. */
function nameFindings(ctx: Context, store: string, findings: readonly Finding[]): Promise<[Finding, FoundItem][]> {
  return readingAfresh(ctx, store, async (image) => {
    const wasRemoved = await tombstonesOf(ctx, image.head);
    const present = findings.filter(({ key }) => !wasRemoved(key));
    const name = (inventory: Inventory): [Finding, FoundItem][] =>
      present.flatMap((finding): [Finding, FoundItem][] => {
        const { key, isDeleted } = finding;
        const row = inventory.byHandle.first(key);
        if (row !== undefined) return [[finding, itemAt(inventory, row)]];
        const deleted = isDeleted || inventory.deleted.has(key) || undefined;
        return inventory.lost.size > 0 ? [[finding, { key, deleted }]] : [];
      });
    // Only the whole inventory has the rows that stand for what is lost.
    if (present.some(({ unread }) => unread === "damaged")) return lookAfresh(image, name);
    return lookAround(image, (around) => around.load(present.map(({ key }) => key)), name);
  });
}

async function pageOf(
  ctx: Context,
  request: Request,
  pages: readonly Digest[],
  { after = 0, roots }: FindingsQuery,
): Promise<Page<[Finding, FoundItem], number>> {
  const page = pages[after];
  const findings = page ? await pinnedJson<Finding[]>(ctx, request.store, page) : [];
  const reached =
    page &&
    (await reachedAmong(
      ctx,
      request,
      roots,
      findings.map(({ key }) => key),
    ));
  const items = (await nameFindings(ctx, request.store, findings)).map(([finding, item]): [Finding, FoundItem] => [
    finding,
    reached ? { ...item, reached: reached.has(item.key) } : item,
  ]);
  return after + 1 < pages.length ? { items, next: after + 1 } : { items };
}

/** That a deleted item holds a term says something of its content, so only those who decide on erasures are told. */
export async function listHits(
  ctx: Context,
  request: Request,
  query: FindingsQuery & { readonly showsDeleted: boolean },
): Promise<Page<SearchHit, number>> {
  const { hits, deletedHits } = await findingsOf(ctx, request.store, searchOf(request));
  const page = await pageOf(ctx, request, query.showsDeleted ? [...hits, ...deletedHits] : hits, query);
  const shown = page.items.filter(([, { deleted }]) => query.showsDeleted || !deleted);
  return { ...page, items: shown.map(([{ places, terms }, item]) => ({ ...item, places, terms })) };
}

/** How many hits of these Forgets' searches the store has now, those in deleted items included. Each counts once. */
export async function countStoredHits(ctx: Context, store: string, forgets: readonly Request[]): Promise<number> {
  const stored = new Set<Handle>();
  for (const search of forgets.flatMap((forget) => forget.search ?? [])) {
    for await (const page of allHits(ctx, store, search)) {
      for (const [{ key }] of await nameFindings(ctx, store, page)) stored.add(key);
    }
  }
  return stored.size;
}

export async function listUnread(
  ctx: Context,
  request: Request,
  query: FindingsQuery,
): Promise<Page<UnreadItem, number>> {
  const { unread } = await findingsOf(ctx, request.store, searchOf(request));
  const page = await pageOf(ctx, request, unread, query);
  return { ...page, items: page.items.flatMap(([{ unread: cause }, item]) => (cause ? { ...item, cause } : [])) };
}
