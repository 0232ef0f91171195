import type { Effect } from "../../forget/planner/effect.ts";
import { openRequests } from "../../forget/requests/request-table.ts";
import type { Context } from "../../kernel/ports/context.ts";
import type { Inventory } from "../../storage/catalog/inventory.ts";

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
