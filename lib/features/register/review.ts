import { withHeldState } from "../../forget/control/shown.ts";
import type { Request } from "../../forget/requests/request.ts";
import { getRequest } from "../../forget/requests/request-table.ts";
import type { Inferred } from "../../kernel/common/inferred.ts";
import { compareUtf8 } from "../../kernel/graft/text.ts";
import type { Context } from "../../kernel/ports/context.ts";
import { pinnedHandles } from "../../storage/journal/pins.ts";
import { reading } from "../../store/access/access.ts";
import { lookAround } from "../../store/access/kept-inventory.ts";
import type * as schemas from "./schemas.ts";

/** What an approver needs to know of a request, without the cost of its whole explanation. */
export interface Review extends Inferred<typeof schemas.review> {
  readonly request: Request;
}

async function streamNames(ctx: Context, { store, status, preview }: Request): Promise<string[]> {
  if (status !== "awaiting" || !preview || preview.counts.streams + preview.counts.held === 0) return [];
  const handles = [...(await pinnedHandles(ctx, store, preview.effect))];
  return reading(ctx, store, (image) =>
    lookAround(
      image,
      (around) => around.window.loadNames(handles),
      (inventory) => {
        const decisions = inventory.rowsNamed(handles).filter((row) => inventory.kind(row) === "decision");
        return [...new Set(decisions.map((row) => inventory.name(row)))].sort(compareUtf8);
      },
    ),
  );
}

export async function reviewRequest(ctx: Context, id: string, mostNames = Infinity): Promise<Review> {
  const request = await withHeldState(ctx, await getRequest(ctx, id));
  const names = await streamNames(ctx, request);
  return { request, streams: { count: names.length, names: names.slice(0, mostNames) } };
}
