import pMap from "p-map";
import { at } from "../../kernel/common/collections.ts";
import { type Draft, revisionDraft } from "../../storage/image/drafts.ts";
import type { ImageReader } from "../../storage/image/image-reader.ts";
import type { SaveTime } from "../../storage/image/save-order.ts";
import type { Lease } from "../../storage/journal/lease.ts";
import { People } from "../people/about.ts";
import { checkSaves } from "./check-saves.ts";
import { placePayload } from "./payload.ts";
import { type MeasuredItem, type Prepared, prepare } from "./prepare.ts";

export interface Checked {
  readonly items: readonly MeasuredItem[];
  readonly saves: readonly Prepared[];
  readonly people: People;
}

/** Writes nothing. */
export async function checkItems(image: ImageReader, items: readonly MeasuredItem[], known?: People): Promise<Checked> {
  const people = known ?? (await People.lookUp(image, items));
  const saves = prepare(image.head.store, items, people.personOf);
  await checkSaves(image, saves, people);
  return { items, saves, people };
}

/** Stores what the revisions need: their large payloads, which can still be refused, and only then their people. */
export async function draftSaves(
  image: ImageReader,
  checked: Checked,
  times: readonly SaveTime[],
  lease: Lease,
): Promise<{ saves: readonly Prepared[]; drafts: Draft[] }> {
  const { items, people } = checked;
  const payloads = await pMap(items, ({ payload }) => placePayload(image, payload, lease), { concurrency: 4 });
  const others = await people.admit(image, lease);
  const { saves } = others ? await checkItems(image, items, others) : checked;
  const drafts = saves.map(({ revision, document }, index) => {
    const { savedAt, clockSecond } = at(times, index);
    return revisionDraft(image.handles, revision, document, at(payloads, index), savedAt, clockSecond);
  });
  return { saves, drafts };
}
