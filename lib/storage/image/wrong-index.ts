import type { Context } from "../../kernel/ports/context.ts";
import type { JournalEntry } from "../journal/entry.ts";
import { notedObjects } from "./damaged-objects.ts";
import { indexPartsOf } from "./index-faults.ts";

/** An index that passes its digests and still disagrees with the catalog could hide what a Forget or a listing should reach. */
export async function hasWrongIndex(ctx: Context, { store, image }: JournalEntry): Promise<boolean> {
  const noted = await notedObjects(ctx, store, "content");
  if (noted.size === 0) return false;
  return (await indexPartsOf(ctx, store, "content", image)).some(({ key }) => noted.get(key) === "mismatched");
}
