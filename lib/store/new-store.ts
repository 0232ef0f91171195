import type { Context } from "../core/context.ts";
import { hasCode } from "../core/errors.ts";
import { handlesFor } from "../journal/handles.ts";
import { DEFAULT_LIMITS } from "../journal/limits.ts";
import { ensureStore } from "../journal/stores.ts";
import { People } from "../subjects/about.ts";
import { checkLimits, outsideNeeds } from "./check-saves.ts";
import { vetPayloads } from "./payload.ts";
import { type MeasuredItem, prepare } from "./prepare.ts";

const EMPTY = { limits: DEFAULT_LIMITS, image: { objects: 0, bytes: 0 } };

/** Runs a write, and creates its store first if that is new and `wouldFit` says that it would take the write. */
export async function creating<T>(
  ctx: Context,
  store: string,
  wouldFit: () => Promise<boolean>,
  write: () => Promise<T>,
): Promise<T> {
  try {
    return await write();
  } catch (error) {
    if (!hasCode(error, "unknown_store") || !(await wouldFit())) throw error;
    await ensureStore(ctx, store);
    return write();
  }
}

/** Throws what an empty store would. False if the items need what it cannot hold: that is a misspelt store name. */
export async function fitNewStore(ctx: Context, store: string, items: readonly MeasuredItem[]): Promise<boolean> {
  const people = People.ofNewStore(await handlesFor(ctx, store), items);
  const saves = prepare(store, items, people.personOf);
  checkLimits(ctx, EMPTY, saves, people);
  return outsideNeeds(saves, people).length === 0 && vetPayloads(items.map(({ payload }) => payload));
}
