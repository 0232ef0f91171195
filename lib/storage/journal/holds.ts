import type { Digest } from "../../kernel/common/digest.ts";
import type { Inferred } from "../../kernel/common/inferred.ts";
import type { Context } from "../../kernel/ports/context.ts";
import type { JournalEntry } from "./entry.ts";
import type { Handle } from "./handles.ts";
import { addLayer, readLayers } from "./layers.ts";
import type * as schemas from "./schemas.ts";

/**
 * A hold on a subject covers what derives from it too. `name` is the handle of the held id. A stored hold has its
 * `reference` only if that may be kept for good. Any other is free text, and `hasNote` says that there is some.
 */
export type Hold = Omit<Inferred<typeof schemas.hold>, "scope"> & { readonly hasNote?: true | undefined } & (
    | { readonly scope: "store" }
    | {
        readonly scope: "id" | "subject";
        readonly name: Handle;
        /** The records of the people whom it was placed on. A hold of journal format 2 has only the `name`. */
        readonly people?: readonly Handle[] | undefined;
      }
  );

/** A hold that is placed, or the id of one that is released. */
type HoldChange = Hold | string;

/** Drops each hold that is also released here. The remaining releases are of holds in older layers, and come first. */
function netChanges(changes: readonly HoldChange[]): HoldChange[] {
  const released = new Set<string>();
  const placed = new Map<string, Hold>();
  for (const change of changes) {
    if (typeof change !== "string") placed.set(change.id, change);
    else if (!placed.delete(change)) released.add(change);
  }
  return [...released, ...placed.values()];
}

/** Oldest first. */
export async function holdsOf(ctx: Context, { store, holds }: JournalEntry): Promise<Hold[]> {
  return netChanges(await readLayers<HoldChange>(ctx, store, holds)).filter((change) => typeof change !== "string");
}

/** Pins the holds with one more change. */
export function changeHolds(ctx: Context, { store, holds }: JournalEntry, change: HoldChange): Promise<Digest> {
  return addLayer(ctx, store, holds, [change], netChanges);
}
