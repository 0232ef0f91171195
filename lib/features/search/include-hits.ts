import { withDraft } from "../../forget/planner/draft.ts";
import { previewOf } from "../../forget/planner/pass-result.ts";
import type { Request } from "../../forget/requests/request.ts";
import { getRequest, updateRequest } from "../../forget/requests/request-table.ts";
import type { StoredRoots } from "../../forget/requests/roots.ts";
import { at } from "../../kernel/common/collections.ts";
import { conflict, notFound } from "../../kernel/errors/errors.ts";
import type { Context } from "../../kernel/ports/context.ts";
import type { Inventory } from "../../storage/catalog/inventory.ts";
import type { Handle } from "../../storage/journal/handles.ts";
import { pinJson, pinnedJson } from "../../storage/journal/pins.ts";
import { readingAfresh } from "../../store/access/access.ts";
import { lookAround } from "../../store/access/kept-inventory.ts";
import { allHits, searchOf } from "./findings.ts";

async function assertAreHits(ctx: Context, request: Request, keys: readonly Handle[]): Promise<void> {
  const unknown = new Set(keys);
  for await (const page of allHits(ctx, request.store, searchOf(request)))
    for (const { key } of page) unknown.delete(key);
  for (const key of unknown) throw notFound("unknown_hit", `The search of request ${request.id} has no hit ${key}.`);
}

/** A decision's root is its stream. An orphan needs none, since every Forget drops those. */
function withHits(roots: StoredRoots, inventory: Inventory, keys: readonly Handle[]): StoredRoots {
  const [objects, names] = [new Set(roots.objects), new Set(roots.names)];
  for (const key of keys) {
    const row = inventory.byHandle.first(key);
    if (row !== undefined && inventory.kind(row) === "decision") names.add(inventory.nameHandle(row));
    else if (row === undefined ? inventory.lost.size > 0 : inventory.kind(row) !== "content") objects.add(key);
  }
  return { ...roots, objects: [...objects], names: [...names] };
}

/** Adds hits to the roots of a Forget that awaits approval. Its preview changes with them, so no earlier one can be approved. */
export async function includeHits(ctx: Context, id: string, keys: readonly Handle[]): Promise<Request> {
  const request = await getRequest(ctx, id);
  const { store, roots: before } = request;
  await assertAreHits(ctx, request, keys);
  // A later pass starts from what was held back, and would ignore new roots.
  const isOpen = ({ status, results }: Request): boolean => status === "awaiting" && results.length === 0;
  const tooLate = (): Error =>
    conflict("wrong_status", `Hits can be added to request ${id} only while it awaits its first approval.`);
  if (!isOpen(request) || before === undefined) throw tooLate();
  const stored = await pinnedJson<StoredRoots>(ctx, store, before);
  const widened = await readingAfresh(ctx, store, (image) =>
    lookAround(
      image,
      (around) => around.load(keys),
      (inventory) => withHits(stored, inventory, keys),
    ),
  );
  const roots = await pinJson(ctx, store, widened);
  const preview = await withDraft(ctx, store, { ...request, roots }, (blueprint) =>
    previewOf(ctx, blueprint, at(blueprint.claims, 0)),
  );
  const updated = await updateRequest(ctx, id, (current) => {
    if (current.roots !== before || roots === before) return undefined;
    if (!isOpen(current)) throw tooLate();
    // A cascade approval was for other roots.
    return { roots, preview, approval: current.approval && { ...current.approval, scope: "exact" } };
  });
  // Another approver may have added hits meanwhile. A request that has ended is refused by the repeat.
  return updated.roots === roots ? updated : includeHits(ctx, id, keys);
}
