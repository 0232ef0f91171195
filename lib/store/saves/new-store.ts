import type { Context } from "../../kernel/ports/context.ts";
import { handlesFor } from "../../storage/journal/handles.ts";
import { DEFAULT_LIMITS } from "../../storage/journal/limits.ts";
import { PeopleInSaves } from "../people/about.ts";
import { checkLimits, outsideNeeds } from "./check-saves.ts";
import { notLatest } from "./conditional.ts";
import { vetPayloads } from "./payload.ts";
import { type MeasuredItem, prepare } from "./prepare.ts";

const EMPTY = { limits: DEFAULT_LIMITS, image: { objects: 0, bytes: 0 } };

/**
 * Whether a save should create its store. It throws if an empty store would refuse the items. It gives false if they
 * need an existing revision or upload, which suggests a misspelt store name.
 */
export async function fitNewStore(ctx: Context, store: string, items: readonly MeasuredItem[]): Promise<boolean> {
  for (const item of items) if (item.ifLatest) throw notLatest(item);
  if (items.some(({ peopleFrom, about }) => peopleFrom && (peopleFrom.length > 0 || about.length === 0))) return false;
  const people = PeopleInSaves.ofNewStore(await handlesFor(ctx, store), items);
  const saves = prepare(store, items, people.personOf);
  checkLimits(ctx, EMPTY, saves, people);
  return outsideNeeds(saves, people).length === 0 && vetPayloads(items.map(({ payload }) => payload));
}
