import type { Context } from "../core/context.ts";
import { enter } from "../journal/gate.ts";
import type { Handle } from "../journal/handles.ts";
import { type Hold, holdsOf } from "../journal/holds.ts";
import { reading } from "../store/access.ts";
import { lookInInventory } from "../store/kept-inventory.ts";
import { personRows, subjectHandle } from "../subjects/record.ts";

export type NamedHold = Pick<Hold, "id" | "scope" | "by" | "at"> & {
  /** The held id. For a person, the id of their record: no identifier is kept. */
  readonly target?: string | undefined;
};

/** Oldest first. With `subject`, only the holds placed on that person, under any of their identifiers. */
export async function listHolds(ctx: Context, store: string, subject?: string): Promise<NamedHold[]> {
  const holds = await holdsOf(ctx, await enter(ctx, store));
  if (holds.every(({ scope }) => scope === "store")) return subject === undefined ? holds : [];
  return reading(ctx, store, (image) =>
    lookInInventory(image, (inventory) => {
      const wanted = subject === undefined ? undefined : personRows(inventory, [subjectHandle(image.handles, subject)]);
      const isWanted = (name: Handle): boolean => wanted?.some((row) => inventory.nameHandle(row) === name) ?? true;
      return holds.flatMap((hold): NamedHold[] => {
        if (hold.scope === "store") return wanted ? [] : [hold];
        const { name, ...rest } = hold;
        const row = inventory.byName.first(name);
        return isWanted(name) ? [{ ...rest, target: row === undefined ? undefined : inventory.name(row) }] : [];
      });
    }),
  );
}
