import { at } from "../../kernel/common/collections.ts";
import type { Context } from "../../kernel/ports/context.ts";
import type { Inventory } from "../../storage/catalog/inventory.ts";
import { enter } from "../../storage/journal/gate.ts";
import type { HandleSet } from "../../storage/journal/handles.ts";
import { holdsOf } from "../../storage/journal/holds.ts";
import { pinnedHandles } from "../../storage/journal/pins.ts";
import { readingAfresh } from "../../store/access/access.ts";
import { lookAround } from "../../store/access/kept-inventory.ts";
import { claimOf, planClaim } from "../planner/claim.ts";
import { withDraft } from "../planner/draft.ts";
import { type Effect, heldBackRows, heldStateHandle, itemHandle } from "../planner/effect.ts";
import { heldRows } from "../planner/held-rows.ts";
import { loadReach } from "../planner/load-reach.ts";
import { previewOf } from "../planner/pass-result.ts";
import type { Preview, Request } from "../requests/request.ts";
import { updateRequest } from "../requests/request-table.ts";

// A request's stored preview is what listings show and what an approval names, so it has to follow the holds.

export function replacePreview(ctx: Context, before: Request, preview: Preview): Promise<Request> {
  return updateRequest(ctx, before.id, ({ status, roots }) =>
    status === "awaiting" && roots === before.roots ? { preview } : undefined,
  );
}

/** Whether the same items are held as when the preview was made. Items added since are checked when the pass runs. */
function holdsTheSame(inventory: Inventory, effect: Effect, { counts }: Preview, shown: HandleSet): boolean {
  const held = heldBackRows(effect).filter((row) => shown.has(itemHandle(effect.rule, inventory, row)));
  return held.length === 0 ? counts.held === 0 : shown.has(heldStateHandle(effect.rule, inventory, held));
}

/** A request that awaits approval, with a new preview if the old one is wrong about what is held. */
export async function withHeldState(ctx: Context, request: Request): Promise<Request> {
  const { store, status, preview } = request;
  if (status !== "awaiting" || !preview) return request;
  const shown = (): Promise<HandleSet> => pinnedHandles(ctx, store, preview.effect);
  if (preview.counts.held === 0 && [undefined, preview.holds].includes((await enter(ctx, store)).holds)) return request;
  const stands = await readingAfresh(ctx, store, async (image) => {
    const [holds, claim, handles] = await Promise.all([
      holdsOf(ctx, image.head),
      claimOf(ctx, store, request),
      shown(),
    ]);
    // Check against the cached inventory, which a bulk approval loads once. Only a request that has changed is planned
    // afresh.
    return lookAround(
      image,
      (around) => loadReach(around, ctx.hooks.planning, [claim], holds),
      (inventory) => holdsTheSame(inventory, planClaim(inventory, claim, heldRows(inventory, holds)), preview, handles),
    );
  });
  if (stands) return request;
  return withDraft(ctx, store, request, async (blueprint) => {
    const claim = at(blueprint.claims, 0);
    if (holdsTheSame(blueprint.inventory, claim.effect, preview, await shown())) return request;
    return replacePreview(ctx, request, await previewOf(ctx, blueprint, claim));
  });
}
