import type { Context } from "../core/context.ts";
import { compareUtf8 } from "../graft/text.ts";
import { HandleSet } from "../journal/handles.ts";
import { pinned } from "../journal/pins.ts";
import type { Request } from "../requests/request.ts";
import { getRequest } from "../requests/request-table.ts";
import { withHeldState } from "../requests/shown.ts";
import { reading } from "../store/access.ts";
import { lookInInventory } from "../store/kept-inventory.ts";

/** What an approver needs to know of a request, without the cost of its whole explanation. */
export interface Review {
  /** Its preview says what is held now. */
  readonly request: Request;
  /** The streams in that preview's effect, held or not. */
  readonly streams: { readonly count: number; readonly names: readonly string[] };
}

async function streamNames(ctx: Context, { store, status, preview }: Request): Promise<string[]> {
  if (status !== "awaiting" || !preview || preview.counts.streams + preview.counts.held === 0) return [];
  const handles = [...new HandleSet(await pinned(ctx, store, preview.effect))];
  return reading(ctx, store, (image) =>
    lookInInventory(image, (inventory) => {
      const decisions = inventory.rowsNamed(handles).filter((row) => inventory.kind(row) === "decision");
      return [...new Set(decisions.map((row) => inventory.name(row)))].sort(compareUtf8);
    }),
  );
}

export async function reviewRequest(ctx: Context, id: string, mostNames = Infinity): Promise<Review> {
  const request = await withHeldState(ctx, await getRequest(ctx, id));
  const names = await streamNames(ctx, request);
  return { request, streams: { count: names.length, names: names.slice(0, mostNames) } };
}
