import { inputPairsOf } from "../../forget/requests/add-pass.ts";
import { hasEnded } from "../../forget/requests/request.ts";
import { getRequest } from "../../forget/requests/request-table.ts";
import type { Inferred } from "../../kernel/common/inferred.ts";
import { conflict } from "../../kernel/errors/errors.ts";
import type { Context } from "../../kernel/ports/context.ts";
import { assertWhole, type Inventory } from "../../storage/catalog/inventory.ts";
import { HANDLE_BYTES, type Handle } from "../../storage/journal/handles.ts";
import { readingAfresh } from "../../store/access/access.ts";
import { lookAround } from "../../store/access/kept-inventory.ts";
import { currentReference, type StoreReference } from "../../store/access/references.ts";
import { RESERVED_PREFIX } from "../../store/access/reserved.ts";
import { type Page, pageSize } from "../../store/reads/list.ts";
import type * as schemas from "./schemas.ts";

const PAIR_BYTES = 2 * HANDLE_BYTES;
/** A page takes no further artifact once it has this many inputs, which a large store can look up by its indexes. */
const INPUTS_PER_PAGE = 2000;

export type Rebuildable = Inferred<typeof schemas.rebuildable>;

/** The inputs of some removed artifacts, from the pair at `start` on, and the place of the next pair. */
function artifactsAt(pairs: Buffer, start: number, size: number): { inputsOf: Map<Handle, Handle[]>; end: number } {
  const handleAt = (offset: number): Handle => pairs.toString("hex", offset, offset + HANDLE_BYTES);
  const inputsOf = new Map<Handle, Handle[]>();
  let end = start;
  for (; end * PAIR_BYTES < pairs.length; end++) {
    const [key, input] = [handleAt(end * PAIR_BYTES), handleAt(end * PAIR_BYTES + HANDLE_BYTES)];
    if (inputsOf.get(key)?.push(input)) continue;
    if (inputsOf.size === size || end - start >= INPUTS_PER_PAGE) break;
    inputsOf.set(key, [input]);
  }
  return { inputsOf, end };
}

const isReadable = (inventory: Inventory, row: number): boolean =>
  inventory.isShownRevision(row) && !inventory.isStub(row) && !inventory.names.startsWith(row, RESERVED_PREFIX);

/**
 * The artifacts that a Forget removed and that also had inputs which are still there. Only handles were kept, so the
 * inputs are looked up now, and any that has since been forgotten, deleted or lost drops out.
 */
export async function listRebuildable(
  ctx: Context,
  id: string,
  { after = 0, limit }: { readonly after?: number | undefined; readonly limit?: number | undefined },
): Promise<Page<Rebuildable, number>> {
  const request = await getRequest(ctx, id);
  const { store, kind, status, results } = request;
  if (kind !== "forget") throw conflict("wrong_kind", `Request ${id} is a ${kind}, which removes nothing.`);
  if (results.length === 0 && !hasEnded(request)) {
    throw conflict("wrong_status", `Request ${id} is ${status}, and has removed nothing yet.`);
  }
  const pairs = await inputPairsOf(ctx, store, results);
  const { inputsOf, end } = artifactsAt(pairs, after, pageSize(limit));
  const items = await readingAfresh(ctx, store, async (image) => {
    const list = (inventory: Inventory): Rebuildable[] => {
      const referenceAt = (row: number): StoreReference =>
        currentReference(image.head, { id: inventory.name(row), revision: inventory.digest(row) });
      return [...inputsOf].flatMap(([key, handles]) => {
        const rows = inventory.rowsOf(handles);
        // An input that damage hides must not be taken for one that was removed.
        if (rows.length < handles.length || rows.some((row) => inventory.lost.has(row))) assertWhole(inventory);
        const inputs = rows.filter((row) => isReadable(inventory, row)).map(referenceAt);
        return inputs.length > 0 ? [{ key, inputs }] : [];
      });
    };
    return inputsOf.size > 0 ? lookAround(image, (around) => around.load([...inputsOf.values()].flat()), list) : [];
  });
  return end * PAIR_BYTES < pairs.length ? { items, next: end } : { items };
}
