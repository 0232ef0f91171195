import { conflict, type ForgetgateError } from "../../kernel/errors/errors.ts";
import { deletedThrough, isDeletedBy, timeAfterDelete } from "../../storage/catalog/deletions.ts";
import type { Draft } from "../../storage/catalog/drafts.ts";
import type { ConditionalPosition, Position, Save, SaveTime } from "../../storage/catalog/save-order.ts";
import { positionOf, SAVE_TIME_STEP } from "../../storage/catalog/save-order.ts";
import type { IdHistory, ImageReader } from "../../storage/image/image-reader.ts";
import { conditionalKey, readTailObjects } from "../../storage/image/tail.ts";
import { writeToTail } from "../../storage/image/write-tail.ts";
import type { Lease } from "../../storage/journal/lease.ts";
import { currentOf } from "../access/current.ts";
import type { MeasuredItem } from "./prepare.ts";

// A conditional save takes the position directly behind the save that it replaces. Its key follows from that position,
// so the storage lets one racer in. docs/architecture.md says why plain saves, batches and deletes need no lock for it.

/** The fractions of a millisecond that a save time can have. */
const FRACTIONS = 1 / SAVE_TIME_STEP;

export function notLatest({ id, ifLatest }: MeasuredItem): ForgetgateError {
  const reason = ifLatest ? `Revision ${ifLatest} is not the latest of "${id}".` : `"${id}" has a value already.`;
  return conflict("not_latest", reason, { next: "Get the current value, and save again from that." });
}

const fractionOf = (writer: string): number => (Number.parseInt(writer.slice(0, 4), 16) % FRACTIONS) / FRACTIONS;

/** The next time that has the writer's own fraction. A catalog keeps no writer, so that is how a retry knows its save. */
export function signedTime({ savedAt, clockSecond }: SaveTime, writer: string): SaveTime {
  const signed = Math.floor(savedAt) + fractionOf(writer);
  return { savedAt: signed < savedAt ? signed + 1 : signed, clockSecond };
}

/** For a save that has left the tail, or has been carried over. */
export const isSignedBy = ({ savedAt }: Save, writer: string): boolean => savedAt % 1 === fractionOf(writer);

function positionAfter({ stored, deletions }: IdHistory): Position {
  const ofWholeId = deletions.filter(({ through }) => through !== undefined);
  // Racers must meet at one position, whether or not they have seen a late repeat of something deleted.
  if (ofWholeId.length > 0 && stored.every((save) => isDeletedBy(ofWholeId, save))) {
    return { savedAt: timeAfterDelete(deletedThrough(ofWholeId)), digest: "", depth: 1 };
  }
  const last = stored.at(-1);
  const position = last ? positionOf(last) : { savedAt: 0, digest: "", depth: 0 };
  return { ...position, depth: position.depth + 1 };
}

/** The position to write, or the writer's own save if an earlier try has made it. Throws if the condition fails. */
export async function checkCondition(
  image: ImageReader,
  item: MeasuredItem,
  writer: string,
): Promise<{ position: ConditionalPosition } | { own: Save }> {
  const history = await currentOf(image, item.id);
  const own = history.saves.find(({ position }) => position?.writer === writer);
  if (own) return { own };
  if ((history.current?.digest ?? null) !== item.ifLatest) throw notLatest(item);
  const { savedAt, digest, depth } = positionAfter(history);
  return { position: { savedAt, digest, depth, writer } };
}

/** Gives the key, or nothing if another writer has taken the position. */
export async function putConditional(
  image: ImageReader,
  draft: Draft,
  position: ConditionalPosition,
  lease: Lease,
): Promise<string | undefined> {
  const { ctx, handles, site } = image;
  const key = conditionalKey(site, handles, draft.entry.nameHandle, position);
  if ((await writeToTail(image, key, [{ ...draft, entry: { ...draft.entry, position } }], lease)) === "written")
    return key;
  // A request that the storage client repeated meets its own write.
  const [winner] = await readTailObjects(ctx, handles, site, [key]);
  return winner?.position?.writer === position.writer ? key : undefined;
}
