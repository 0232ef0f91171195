import { at } from "../../kernel/common/collections.ts";
import type { Reference } from "../../kernel/graft/reference.ts";
import { unlessDamaged } from "../../storage/catalog/entry.ts";
import type { Save, SaveTime } from "../../storage/catalog/save-order.ts";
import type { ImageReader } from "../../storage/image/image-reader.ts";
import type { Handle } from "../../storage/journal/handles.ts";
import { forgotten } from "../access/references.ts";
import { PeopleInSaves } from "../people/about.ts";
import { isSignedBy, notLatest } from "./conditional.ts";
import { inheritAsBefore } from "./inherit.ts";
import { removedAmong } from "./lives.ts";
import type { MeasuredItem, Prepared } from "./prepare.ts";
import { prepare, referenceOf } from "./prepare.ts";

// A save runs again if its image was replaced meanwhile, or if its caller sends it again. An earlier try that has landed
// must not be written once more: it would overtake the saves that have followed it, or undo a delete.

/** What a try was about to write. It is kept in the work table, so it holds only numbers and handles. */
export interface EarlierTry {
  /** By the index of each item that was not in its first life. */
  readonly lives: Readonly<Record<number, number>>;
  /** The handle of each item that inherits its people, by index. */
  readonly heirs?: Readonly<Record<number, Handle>> | undefined;
  /** The earliest of the items' save times, and that of the last item. */
  readonly from: number;
  readonly last: number;
}

export function noteOfTry(
  { handles }: ImageReader,
  items: readonly MeasuredItem[],
  saves: readonly Prepared[],
  times: readonly SaveTime[],
): EarlierTry {
  const heirs = saves.flatMap(({ digest }, index) =>
    at(items, index).peopleFrom ? [[index, handles("object", digest)]] : [],
  );
  return {
    ...(heirs.length > 0 && { heirs: Object.fromEntries(heirs) }),
    lives: Object.fromEntries(saves.flatMap(({ life }, index) => (life > 0 ? [[index, life]] : []))),
    from: times.reduce((earliest, { savedAt }) => Math.min(earliest, savedAt), Infinity),
    last: at(times, times.length - 1).savedAt,
  };
}

/** Either try may be the one that lands, so a repeat must look back to the earlier of the two. */
export const noteOfBoth = (other: EarlierTry, own: EarlierTry): EarlierTry => ({
  ...own,
  from: Math.min(other.from, own.from),
});

/**
 * The revisions of an earlier try, if nothing is left to write: it has landed, or each item has been deleted or saved
 * again since. `writer` is given for a conditional save, which only its own write satisfies.
 */
export async function landedSaves(
  image: ImageReader,
  given: readonly MeasuredItem[],
  { lives, heirs, from, last }: EarlierTry,
  writer?: string,
): Promise<Reference[] | undefined> {
  const items = await inheritAsBefore(image, given, heirs);
  const [people, removed] = await Promise.all([PeopleInSaves.lookUp(image, items), removedAmong(image, items)]);
  const saves = prepare(image.head.store, items, people.personOf, (inLife, index) => inLife(lives[index] ?? 0));
  for (const save of saves) if (removed.has(save) && removed.wasForgotten(save)) throw forgotten(referenceOf(save));
  const isOwn = (save: Save): boolean =>
    writer === undefined || (save.position ? save.position.writer === writer : isSignedBy(save, writer));
  for (const save of saves.toReversed()) {
    if (removed.has(save) && writer === undefined) continue;
    const history = (await unlessDamaged(image.historyOf(save.revision.id)))?.saves ?? [];
    const stored = history.filter(({ digest, stub }) => digest === save.digest && !stub);
    const since = stored.filter(({ savedAt }) => savedAt >= from);
    if (!since.some(isOwn)) {
      if (!removed.has(save)) return undefined;
      // Someone else may have saved the deleted revision. A conditional save must neither claim it nor revive it.
      throw stored.length > 0 ? notLatest(at(items, 0)) : forgotten(referenceOf(save));
    }
    // A batch lands whole.
    if (save === saves.at(-1) && since.some(({ savedAt }) => savedAt === last)) break;
  }
  return saves.map(referenceOf);
}
