import type { Context } from "../core/context.ts";
import type { Digest } from "../core/digest.ts";
import type { JournalEntry } from "./entry.ts";
import type { Handle } from "./handles.ts";
import { pinJson, pinnedJson } from "./pins.ts";

/** A hold on a subject covers what derives from it too. `name` is the handle of the held id. */
export type Hold = { readonly id: string; readonly by: string; readonly at: number } & (
  | { readonly scope: "store" }
  | { readonly scope: "id" | "subject"; readonly name: Handle }
);

/** A hold that is placed, or the id of one that is released. */
type HoldChange = Hold | string;

/** A pin is never deleted, so each holds only the latest changes and names the layer below. */
interface Layer {
  readonly below?: Digest | undefined;
  readonly changes: readonly HoldChange[];
}

/** As it is pinned: a list of the changes, led by the link if there is one. */
type PinnedLayer = readonly (HoldChange | { readonly below: Digest })[];

async function readLayer(ctx: Context, store: string, pin: Digest): Promise<Layer> {
  const items = await pinnedJson<PinnedLayer>(ctx, store, pin);
  const [first] = items;
  const below = typeof first === "object" && "below" in first ? first.below : undefined;
  return { below, changes: items.slice(below === undefined ? 0 : 1) as HoldChange[] };
}

/** A hold and its release cancel out. The releases that are left are of the layers below, and so come first. */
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
export async function holdsOf(ctx: Context, { store, holds: top }: JournalEntry): Promise<Hold[]> {
  const layers: Layer[] = [];
  for (let pin = top; pin !== undefined; pin = layers[0]?.below) layers.unshift(await readLayer(ctx, store, pin));
  return netChanges(layers.flatMap(({ changes }) => changes)).filter((change) => typeof change !== "string");
}

/** Pins the holds with one more change. Layers of like size merge, so their number grows with the log of the changes. */
export async function changeHolds(ctx: Context, { store, holds }: JournalEntry, change: HoldChange): Promise<Digest> {
  let top: Layer = { below: holds, changes: [change] };
  while (top.below !== undefined) {
    const { below, changes } = await readLayer(ctx, store, top.below);
    if (changes.length >= 2 * top.changes.length) break;
    top = { below, changes: netChanges([...changes, ...top.changes]) };
  }
  const { below, changes } = top;
  return pinJson(ctx, store, below === undefined ? changes : [{ below }, ...changes]);
}
