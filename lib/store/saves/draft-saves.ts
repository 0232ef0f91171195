import { at } from "../../kernel/common/collections.ts";
import { mapConcurrently } from "../../kernel/common/map-concurrently.ts";
import { type Draft, revisionDraft } from "../../storage/catalog/drafts.ts";
import type { SaveTime } from "../../storage/catalog/save-order.ts";
import type { ImageReader } from "../../storage/image/image-reader.ts";
import type { Lease } from "../../storage/journal/lease.ts";
import { PeopleInSaves } from "../people/about.ts";
import { checkSaves } from "./check-saves.ts";
import { inheritPeople } from "./inherit.ts";
import { nextLife, removedAmong } from "./lives.ts";
import { placePayload } from "./payload.ts";
import { type MeasuredItem, type Prepared, prepare } from "./prepare.ts";

export interface CheckedSaves {
  readonly items: readonly MeasuredItem[];
  readonly saves: readonly Prepared[];
  readonly people: PeopleInSaves;
}

/** Works out the revisions, and throws if the store would refuse them. It writes nothing. */
export async function checkItems(
  image: ImageReader,
  given: readonly MeasuredItem[],
  known?: PeopleInSaves,
): Promise<CheckedSaves> {
  const [items, people, removed] = await Promise.all([
    inheritPeople(image, given),
    known ?? PeopleInSaves.lookUp(image, given),
    removedAmong(image, given),
  ]);
  const saves = prepare(image.head.store, items, people.personOf, (inLife, index) =>
    nextLife(removed, at(items, index).revival, inLife),
  );
  await checkSaves(image, saves, people);
  return { items, saves, people };
}

/**
 * Stores the large payloads and the new people, and returns the drafts to write. The payloads go first, because they
 * can still be refused, and a refused save must create nobody.
 */
export async function draftSaves(
  image: ImageReader,
  checked: CheckedSaves,
  times: readonly SaveTime[],
  lease: Lease,
): Promise<{ saves: readonly Prepared[]; drafts: Draft[] }> {
  const { items, people } = checked;
  const payloads = await mapConcurrently(items, ({ payload }) => placePayload(image, payload, lease), 4);
  const others = await people.admit(image, lease);
  const { saves } = others ? await checkItems(image, items, others) : checked;
  const drafts = saves.map(({ revision, document, digest }, index) => {
    const { savedAt, clockSecond } = at(times, index);
    return revisionDraft(image.handles, revision, document, at(payloads, index), savedAt, clockSecond, digest);
  });
  return { saves, drafts };
}
