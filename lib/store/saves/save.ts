import { at } from "../../kernel/common/collections.ts";
import type { Context } from "../../kernel/ports/context.ts";
import type { Draft } from "../../storage/catalog/drafts.ts";
import type { SaveTime } from "../../storage/catalog/save-order.ts";
import type { ImageReader } from "../../storage/image/image-reader.ts";
import type { Lease } from "../../storage/journal/lease.ts";
import { writing } from "../access/access.ts";
import { watchTail } from "../access/long-tail.ts";
import { putRevisions } from "../access/put-revisions.ts";
import { currentReference, type StoreReference } from "../access/references.ts";
import { isStoredAt, orderSaves } from "../access/save-time.ts";
import { creating } from "../access/stores.ts";
import { refuseForgotten } from "./check-saves.ts";
import { checkItems, draftSaves } from "./draft-saves.ts";
import { fitNewStore } from "./new-store.ts";
import { measureItems, type Prepared, referenceOf, type SaveItem, type SaveOptions } from "./prepare.ts";

// A save measures its payloads, checks its items against the store, creates any new people, and writes one object into
// the tail. If the image is replaced meanwhile, `writing` runs it again on the new one.

export { RESERVED_PREFIX } from "../access/reserved.ts";
export type { SaveItem } from "./prepare.ts";

interface TimedSaves {
  readonly saves: readonly Prepared[];
  readonly times: readonly SaveTime[];
}

interface Written {
  readonly saves: readonly Prepared[];
  readonly drafts: readonly Draft[];
  readonly image: ImageReader;
  readonly key: string;
}

/**
 * The save times of an earlier try, if a replacement has carried that try over. The redone save must keep them, or it
 * would overtake the saves that have followed it.
 */
async function carriedTimes(
  image: ImageReader,
  { saves, times }: TimedSaves,
): Promise<TimedSaves["times"] | undefined> {
  await refuseForgotten(image, saves);
  const last = saves.length - 1;
  return (await isStoredAt(image, referenceOf(at(saves, last)), at(times, last))) ? times : undefined;
}

/** Saves all the items or none, as one object. A store or a person that is new is created, unless the save is refused. */
export async function saveMany(
  ctx: Context,
  store: string,
  given: readonly SaveItem[],
  options?: SaveOptions,
): Promise<StoreReference[]> {
  const items = await measureItems(ctx, given, options);
  if (items.length === 0) return [];
  let earlier: TimedSaves | undefined;
  const write = async (image: ImageReader, lease: Lease): Promise<Written> => {
    const carried = earlier && (await carriedTimes(image, earlier));
    const [times, checked] = await Promise.all([carried ?? orderSaves(image, items, lease), checkItems(image, items)]);
    const { saves, drafts } = await draftSaves(image, checked, times, lease);
    earlier = { saves, times };
    return { saves, drafts, image, key: await putRevisions(image, drafts, lease) };
  };
  const { saves, drafts, image, key } = await creating(
    ctx,
    store,
    () => fitNewStore(ctx, store, items),
    () => writing(ctx, store, write),
  );
  await watchTail(image, key, drafts);
  return saves.map((save) => currentReference(image.head, referenceOf(save)));
}

export async function save(
  ctx: Context,
  store: string,
  item: SaveItem,
  options?: SaveOptions,
): Promise<StoreReference> {
  return at(await saveMany(ctx, store, [item], options), 0);
}
