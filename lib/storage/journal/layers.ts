import type { Digest } from "../../kernel/common/digest.ts";
import type { Context } from "../../kernel/ports/context.ts";
import { pinJson, pinnedJson } from "./pins.ts";

// A pin is never deleted, so a list that keeps changing is pinned in layers. Each holds only the latest changes, and
// names the layer below.

interface Layer<Change> {
  readonly below?: Digest | undefined;
  readonly changes: readonly Change[];
}

/** A layer is pinned as a list of its changes, led by `{below}` if there is a layer below. */
async function readLayer<Change>(ctx: Context, store: string, pin: Digest): Promise<Layer<Change>> {
  const items = await pinnedJson<unknown[]>(ctx, store, pin);
  const { below } = (items[0] ?? {}) as { below?: Digest };
  return { below, changes: items.slice(below === undefined ? 0 : 1) as Change[] };
}

/** Oldest first. */
export async function readLayers<Change>(ctx: Context, store: string, top: Digest | undefined): Promise<Change[]> {
  const layers: Layer<Change>[] = [];
  for (let pin = top; pin !== undefined; pin = layers[0]?.below) layers.unshift(await readLayer(ctx, store, pin));
  return layers.flatMap(({ changes }) => changes);
}

export async function newestChange<Change>(ctx: Context, store: string, top: Digest): Promise<Change | undefined> {
  return (await readLayer<Change>(ctx, store, top)).changes.at(-1);
}

/**
 * Pins the list with more changes. Layers of like size are joined, so their number grows with the log of the changes.
 * `shorten` can drop those that cancel out.
 */
export async function addLayer<Change>(
  ctx: Context,
  store: string,
  base: Digest | undefined,
  added: readonly Change[],
  shorten: (changes: Change[]) => Change[] = (changes) => changes,
): Promise<Digest> {
  let top: Layer<Change> = { below: base, changes: added };
  while (top.below !== undefined) {
    const { below, changes } = await readLayer<Change>(ctx, store, top.below);
    if (changes.length >= 2 * top.changes.length) break;
    top = { below, changes: shorten([...changes, ...top.changes]) };
  }
  const { below, changes } = top;
  return pinJson(ctx, store, below === undefined ? changes : [{ below }, ...changes]);
}
