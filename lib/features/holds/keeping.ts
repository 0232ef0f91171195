import { withDraft } from "../../forget/planner/draft.ts";
import { coveredRows } from "../../forget/planner/held-rows.ts";
import { resolveRoots } from "../../forget/planner/resolve-roots.ts";
import { at } from "../../kernel/common/collections.ts";
import type { Context } from "../../kernel/ports/context.ts";
import { listHolds, type NamedHold } from "./list.ts";

/** The holds that an erasure of the person would meet. A plan names one hold for each item, so each is tried too. */
async function holdsMet(ctx: Context, store: string, subject: string): Promise<Set<string | undefined>> {
  const roots = await resolveRoots(ctx, store, { subject });
  return withDraft(ctx, store, { id: "", kind: "forget", roots }, ({ inventory, holds, claims }) => {
    const { reach, heldBy } = at(claims, 0).effect;
    const met = holds.filter(
      (hold) =>
        hold.scope !== "store" && [...inventory.closure(coveredRows(inventory, hold))].some((row) => reach.has(row)),
    );
    return new Set([...met.map(({ id }) => id), ...Array.from(reach.keys(), (row) => heldBy(row))]);
  });
}

/**
 * Every hold that keeps any of a person's data, oldest first: those on the person, on the whole store, on an id that is
 * theirs or derives from their data, and on someone with whom they share an item.
 */
export async function holdsKeeping(ctx: Context, store: string, subject: string): Promise<NamedHold[]> {
  const all = await listHolds(ctx, store);
  if (all.every(({ scope }) => scope === "store")) return all;
  const [met, onThem] = await Promise.all([holdsMet(ctx, store, subject), listHolds(ctx, store, subject)]);
  const own = new Set(onThem.map(({ id }) => id));
  return all.flatMap((hold) => {
    if (own.has(hold.id)) return { ...hold, onThisPerson: true as const };
    return hold.scope === "store" || met.has(hold.id) ? hold : [];
  });
}
