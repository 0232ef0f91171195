import type { Context } from "../core/context.ts";
import type { Inventory } from "../image/inventory.ts";
import type { Effect } from "../replacement/effect.ts";
import { openRequests } from "../requests/request-table.ts";

/** The open access requests of people whom an effect reaches. Their erasure would leave nothing to answer with. */
export async function unansweredIn(
  ctx: Context,
  store: string,
  inventory: Inventory,
  { reach }: Effect,
): Promise<string[]> {
  return (await openRequests(ctx, store))
    .filter(({ register }) => inventory.rowsOf(register?.askers ?? []).some((row) => reach.has(row)))
    .map(({ id }) => id);
}
