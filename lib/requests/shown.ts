import { at } from "../core/collections.ts";
import type { Context } from "../core/context.ts";
import type { Inventory } from "../image/inventory.ts";
import { HandleSet } from "../journal/handles.ts";
import { holdsOf } from "../journal/holds.ts";
import { pinned } from "../journal/pins.ts";
import { Blueprint } from "../replacement/blueprint.ts";
import { claimOf, type Order, planClaim } from "../replacement/claim.ts";
import { type Effect, heldBackRows, heldStateHandle, itemHandle } from "../replacement/effect.ts";
import { heldRows } from "../replacement/held-rows.ts";
import { previewOf } from "../replacement/pass-result.ts";
import { readingAfresh } from "../store/access.ts";
import { lookInInventory } from "../store/kept-inventory.ts";
import type { Preview, Request } from "./request.ts";
import { updateRequest } from "./request-table.ts";

// A request's stored preview is what listings show and what an approval names, so it has to follow the holds.

/** The blueprint that an order would have now. It changes nothing. */
export function draftBlueprint(ctx: Context, store: string, order: Order): Promise<Blueprint> {
  return readingAfresh(ctx, store, ({ head }) => Blueprint.load(ctx, head, [order]));
}

export function replacePreview(ctx: Context, before: Request, preview: Preview): Promise<Request> {
  return updateRequest(ctx, before.id, ({ status, roots }) =>
    status === "awaiting" && roots === before.roots ? { preview } : undefined,
  );
}

/** Whether, of the items that a preview showed, just the same ones are held. What is new is judged when the pass runs. */
function holdsTheSame(inventory: Inventory, effect: Effect, { counts }: Preview, shown: HandleSet): boolean {
  const held = heldBackRows(effect).filter((row) => shown.has(itemHandle(inventory, row)));
  return held.length === 0 ? counts.held === 0 : shown.has(heldStateHandle(inventory, held));
}

/** A request that awaits approval, with a new preview if the old one is wrong about what is held. */
export async function withHeldState(ctx: Context, request: Request): Promise<Request> {
  const { store, status, preview } = request;
  if (status !== "awaiting" || !preview) return request;
  const shown = async (): Promise<HandleSet> => new HandleSet(await pinned(ctx, store, preview.effect));
  const stands = await readingAfresh(ctx, store, async (image) => {
    if (preview.counts.held === 0 && [undefined, preview.holds].includes(image.head.holds)) return true;
    const [holds, claim, handles] = await Promise.all([
      holdsOf(ctx, image.head),
      claimOf(ctx, store, request),
      shown(),
    ]);
    // The kept graph serves a whole bulk approval. Only a request that it finds changed is planned in full.
    return lookInInventory(image, (inventory) =>
      holdsTheSame(inventory, planClaim(inventory, claim, heldRows(inventory, holds)), preview, handles),
    );
  });
  if (stands) return request;
  const blueprint = await draftBlueprint(ctx, store, request);
  const claim = at(blueprint.claims, 0);
  if (holdsTheSame(blueprint.inventory, claim.effect, preview, await shown())) return request;
  return replacePreview(ctx, request, await previewOf(ctx, blueprint, claim));
}
