import type { Context } from "../../kernel/ports/context.ts";
import { handlesFor } from "../../storage/journal/handles.ts";
import { DEFAULT_LIMITS } from "../../storage/journal/limits.ts";
import { People } from "../people/about.ts";
import { checkLimits, outsideNeeds } from "./check-saves.ts";
import { vetPayloads } from "./payload.ts";
import { type MeasuredItem, prepare } from "./prepare.ts";

const EMPTY = { limits: DEFAULT_LIMITS, image: { objects: 0, bytes: 0 } };

/** Throws what an empty store would. False if the items need what it cannot hold: that is a misspelt store name. */
export async function fitNewStore(ctx: Context, store: string, items: readonly MeasuredItem[]): Promise<boolean> {
  const people = People.ofNewStore(await handlesFor(ctx, store), items);
  const saves = prepare(store, items, people.personOf);
  checkLimits(ctx, EMPTY, saves, people);
  return outsideNeeds(saves, people).length === 0 && vetPayloads(items.map(({ payload }) => payload));
}
