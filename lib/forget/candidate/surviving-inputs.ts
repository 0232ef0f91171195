import type { Digest } from "../../kernel/common/digest.ts";
import type { Context } from "../../kernel/ports/context.ts";
import { FIELD } from "../../storage/catalog/catalog.ts";
import { HANDLE_BYTES } from "../../storage/journal/handles.ts";
import { pin } from "../../storage/journal/pins.ts";
import { RESERVED_PREFIX } from "../../store/access/reserved.ts";
import type { Blueprint } from "../planner/blueprint.ts";
import type { Claim } from "../planner/claim.ts";

/**
 * Pins each edge from an artifact that a Forget removes to an input that it does not reach, as two handles. The edges of
 * one artifact lie together. It reads nothing: an input that the plan has not loaded may turn out to be a person's
 * record, which is left out when the edges are listed.
 */
export async function pinInputs(
  ctx: Context,
  { head, inventory }: Blueprint,
  { effect: { removed, reach }, roots }: Claim,
): Promise<Digest | undefined> {
  // What an application has deleted itself, it does not want back.
  if (roots.cause === "deleted") return undefined;
  const isReserved = (row: number): boolean => inventory.names.startsWith(row, RESERVED_PREFIX);
  const rows: number[] = [];
  for (const row of removed.keys()) {
    if (inventory.kind(row) !== "revision" || isReserved(row)) continue;
    // An input that is held is reached too. It stays only for now, and must not be built on.
    for (const input of inventory.needs(row)) if (!reach.has(input) && !isReserved(input)) rows.push(row, input);
  }
  if (rows.length === 0) return undefined;
  const pairs = Buffer.allocUnsafe(rows.length * HANDLE_BYTES);
  for (const [place, row] of rows.entries()) {
    for (let word = 0; word < HANDLE_BYTES; word += 4)
      pairs.writeUInt32LE(inventory.number(row, FIELD.handle + word), place * HANDLE_BYTES + word);
  }
  return pin(ctx, head.store, pairs);
}
